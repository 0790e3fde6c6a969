package tests

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/scoria/scoria/internal/testkit/apirecord"
	"github.com/scoria/scoria/internal/testkit/gputest"
)

func TestAPIOfGo(t *testing.T) { apirecord.CheckGo(t, "../api/go.txt", "..") }

func TestAPIOfC(t *testing.T) {
	header, err := os.ReadFile("../cmd/libscoria/scoria.h")
	gputest.Check(t, err)
	text := regexp.MustCompile(`(?s)/\*.*?\*/`).ReplaceAllString(string(header), "")
	text = strings.Join(strings.Fields(text), " ")
	facts := regexp.MustCompile(`scoria_status scoria_\w+\(.*?\)|SCORIA_API [^;#]*\(void\)|typedef [\w ,]+;|SCORIA_\w+ = \d+`).FindAllString(text, -1)
	for _, match := range regexp.MustCompile(`typedef struct (\w+) \{ (.*?); \}`).FindAllStringSubmatch(text, -1) {
		for i, field := range strings.Split(match[2], "; ") {
			facts = append(facts, fmt.Sprintf("struct %s, declaration %02d: %s", match[1], i, field))
		}
	}
	apirecord.Check(t, "../api/c.txt", facts)
}

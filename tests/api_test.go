package tests

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/scoria/scoria/internal/catalog"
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
	apirecord.Check(t, "../api/c.txt", append(facts, factsOfOps()...))
}

// factsOfOps says what scoria_call accepts.
func factsOfOps() (facts []string) {
	for _, op := range catalog.Public() {
		var required []string
		for _, argument := range op.Arguments() {
			for _, element := range argument.AllowedTypes() {
				facts = append(facts, fmt.Sprintf("op %s: tensor %s may be %v", op.Name, argument.Name, element))
			}
			if !argument.Optional {
				required = append(required, argument.Name)
			}
		}
		facts = append(facts, fmt.Sprintf("op %s needs only %s", op.Name, strings.Join(required, ", ")))
		for _, option := range op.OptionFields() {
			facts = append(facts, fmt.Sprintf("op %s: option %s is a %v", op.Name, option.Tag.Get("json"), option.Type.Kind()))
		}
	}
	return facts
}

func TestTheCManualListsEveryOp(t *testing.T) {
	page, err := os.ReadFile("../docs/c-api.md")
	gputest.Check(t, err)
	for _, op := range catalog.Public() {
		row := string(regexp.MustCompile("(?m)^\\| \\[`" + op.Name + "`.*").Find(page))
		var names []string
		for _, argument := range op.Arguments() {
			names = append(names, argument.Name)
		}
		for _, option := range op.OptionFields() {
			names = append(names, option.Tag.Get("json"))
		}
		for _, name := range names {
			if !strings.Contains(row, "`"+name+"`") {
				t.Errorf("the row of %s lacks %s", op.Name, name)
			}
		}
	}
}

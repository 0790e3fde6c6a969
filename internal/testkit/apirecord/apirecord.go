// Package apirecord compares a public interface with its record in the folder api, which has one fact to a line.
package apirecord

import (
	"os"
	"slices"
	"strings"
	"testing"
)

// Check fails if a recorded fact no longer holds, or if one is not recorded. With SCORIA_RECORD_API set it adds
// the new ones to the file. It never takes one away.
func Check(t *testing.T, path string, facts []string) {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	recorded := strings.FieldsFunc(string(text), func(r rune) bool { return r == '\n' })
	for _, fact := range recorded {
		if !slices.Contains(facts, fact) {
			t.Errorf("programs rely on this, but it was removed or changed: %s", fact)
		}
	}
	all := slices.Compact(slices.Sorted(slices.Values(slices.Concat(recorded, facts))))
	if os.Getenv("SCORIA_RECORD_API") != "" {
		if err := os.WriteFile(path, []byte(strings.Join(all, "\n")+"\n"), 0o666); err != nil {
			t.Fatal(err)
		}
		return
	}
	for _, fact := range all {
		if !slices.Contains(recorded, fact) {
			t.Errorf("this is new; if it is to be kept for good, run make record-api: %s", fact)
		}
	}
}

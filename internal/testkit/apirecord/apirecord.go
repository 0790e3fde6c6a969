// Package apirecord compares a public interface with its record in the folder api.
package apirecord

import (
	"os"
	"slices"
	"strings"
	"testing"
)

// Check fails if a recorded fact no longer holds, or if one is not recorded. The record has one fact to a line.
// With SCORIA_RECORD_API set it adds the new ones, unless an old one is missing. The implied facts hold too, but
// follow from the others and so need no record.
func Check(t testing.TB, path string, facts []string, implied ...string) {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	recorded := strings.FieldsFunc(string(text), func(r rune) bool { return r == '\n' })
	all := slices.Compact(slices.Sorted(slices.Values(slices.Concat(recorded, facts))))
	broken := without(recorded, slices.Concat(facts, implied))
	settle(t, path, []byte(strings.Join(all, "\n")+"\n"), broken, without(all, recorded))
}

func without(all, unwanted []string) []string {
	return slices.DeleteFunc(slices.Clone(all), func(fact string) bool { return slices.Contains(unwanted, fact) })
}

// settle reports the changes to an interface, or records its current state if that is asked for and breaks nothing.
func settle(t testing.TB, path string, current []byte, broken, added []string) {
	t.Helper()
	for _, change := range broken {
		t.Errorf("programs rely on this, but it was removed or changed: %s", change)
	}
	if os.Getenv("SCORIA_RECORD_API") == "" {
		for _, change := range added {
			t.Errorf("this is new; if it is to be kept for good, run make record-api: %s", change)
		}
		return
	}
	if len(broken) > 0 {
		return
	}
	if err := os.WriteFile(path, current, 0o666); err != nil {
		t.Fatal(err)
	}
}

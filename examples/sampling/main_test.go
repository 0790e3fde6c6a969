package main

import (
	"strings"
	"testing"

	"github.com/scoria/scoria/internal/testkit/gputest"
)

func TestMain(m *testing.M) { gputest.Main(m) }

func TestRun(t *testing.T) {
	var out strings.Builder
	gputest.Check(t, run(t.Context(), &out))
	if want := "batch 40: holding 16% of the edges and serving 61% of those wanted"; !strings.Contains(out.String(), want) {
		t.Errorf("the output lacks %q:\n%s", want, &out)
	}
}

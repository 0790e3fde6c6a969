package main

import (
	"testing"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/internal/testkit/gputest"
)

func TestTuneShowsAndResets(t *testing.T) {
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	t.Setenv("HOME", t.TempDir())
	t.Setenv("LocalAppData", t.TempDir())
	t.Setenv("SCORIA_TUNING", "")
	device, kept := gputest.Drivers[0], engine.Tuning{FFTRadix: 16}
	gputest.Check(t, gputest.Open(t, engine.Options{Device: device}).SaveTuning(kept))
	for i, flag := range []string{"--show", "--show", "--reset", "--show"} {
		if flag == "--reset" {
			kept = engine.Tuning{}
		}
		if got := summaryOf[tuneSummary](t, "tune", flag, "--device", device); got.Tuning != kept {
			t.Errorf("call %d, with %s, gives %+v, want %+v", i, flag, got.Tuning, kept)
		}
	}
	wantRefusal(t, exitUsage, []string{"tune", "--show", "--reset"}, "--show", "--reset")
	wantRefusal(t, exitUsage, []string{"tune", "--variant", "hardware"}, "chooses the family itself")
}

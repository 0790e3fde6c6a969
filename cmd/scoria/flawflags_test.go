package main

import (
	"slices"
	"strings"
	"testing"
)

func TestProjectionFlags(t *testing.T) {
	for text, want := range map[string]rangeFlag{"2:9": {2, 9, 1}, ":9:3": {0, 9, 3}, "5::2": {5, 0, 2}} {
		var got rangeFlag
		if err := got.UnmarshalText([]byte(text)); err != nil || got != want {
			t.Errorf("--projections %s: %v, %v; want %v", text, got, err, want)
		}
	}
	var skip skipFlag
	if err := skip.UnmarshalText([]byte("7, 40:43")); err != nil || !slices.Equal(skip, []int{7, 40, 41, 42}) {
		t.Errorf("--skip: %v, %v", skip, err)
	}
	for _, text := range []string{"", "x", "4:4", "-1:3", "1:2:0", "1:2:3:4", "0:99999999999999999999"} {
		for _, err := range []error{new(rangeFlag).UnmarshalText([]byte(text)), new(skipFlag).UnmarshalText([]byte(text))} {
			if err == nil || !strings.Contains(err.Error(), text+`", want`) {
				t.Errorf("%q: %v", text, err)
			}
		}
	}
}

func TestTheSummaryTellsWhichProjectionsWereUsed(t *testing.T) {
	inNewFolder(t)
	saveScan(t, "scan.npy", 60, 1, 32)
	got := summaryOf[struct{ Projections, Skip []int }](t, "recon", "scan.npy", "-o", "v.npy", "--projections", "1::2", "--skip", "4:8")
	if !slices.Equal(got.Projections, []int{1, 60, 2}) || !slices.Equal(got.Skip, []int{5, 7}) {
		t.Errorf("%+v", got)
	}
}

package main

import (
	"strings"
	"testing"

	"github.com/scoria/scoria/internal/reference"
	"github.com/scoria/scoria/internal/reference/scansim"
)

func TestThePageOnBeamsRunsAndGivesItsObjects(t *testing.T) {
	page := readPage(t, "docs/beams.md")
	inNewFolder(t)
	if printed := strings.Join(runSessions(t, page), ""); strings.Contains(printed, "Warning") {
		t.Errorf("a run warns:\n%s", printed)
	}
	for _, c := range []struct {
		path      string
		object    scansim.Object
		z, voxels float64 // the first slice's height, and the voxels in the output's unit
	}{
		{"slice.tif", scansim.Fan().Object, 0, 1},
		{"volume.h5", scansim.Cone().Object, 70 - 47.5, 20},
	} {
		got, shape := loadArray[float32](t, c.path)
		side := shape[len(shape)-1]
		want := c.object.Slice(side, c.z)
		for i := range want {
			want[i] *= c.voxels
		}
		if e := reference.RelativeL2(got[:side*side], want); !(e < 0.1) { // the photons' noise, and the grains' edges
			t.Errorf("%s is off by %.3g", c.path, e)
		}
	}
}

func TestBeamFlagsAreRefusedWithTheirMend(t *testing.T) {
	inNewFolder(t)
	scoria(t, 0, "simulate", "--beam", "fan", "-o", "fan.h5")
	recon := func(flags string) []string { return strings.Fields("recon fan.h5 -o out.npy " + flags) }
	wantRefusal(t, exitUsage, recon("--centre-row 3"), "goes with --source-distance")
	wantRefusal(t, exitUsage, recon("--source-distance 20"), "with its unit")
	wantRefusal(t, exitFailure, recon("--source-distance 20mm --pixel-size 1mm"), "--detector-distance")
	wantRefusal(t, exitFailure, recon("--source-distance 20mm --detector-distance 20mm --pixel-size 1mm"), "inside the volume", "0.5mm")
}

package main

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/scoria/scoria/internal/reference"
	"github.com/scoria/scoria/internal/reference/phantom"
	"github.com/scoria/scoria/ops/tomo"
)

func TestProjectFlagsReachTheResult(t *testing.T) {
	inNewFolder(t)
	defer func(bytes int) { projectionSlabBytes = bytes }(projectionSlabBytes)
	projectionSlabBytes = 6000 // three rows
	const count, height, width = 14, 15, 18
	volume := reference.Uniform(1, count*height*width)
	saveArray(t, "volume.npy", volume, count, height, width)
	saveArray(t, "slice.npy", volume[:height*width], height, width)
	saveText(t, "angles.txt", "0\n72\n144\n216\n288\n")

	half, full := tomo.HalfTurn(5), []float64{0, 0.4 * math.Pi, 0.8 * math.Pi, 1.2 * math.Pi, 1.6 * math.Pi}
	const beam = " --source-distance 2mm --detector-distance 4mm --pixel-size 0.2mm"
	for flags, p := range map[string]reference.Projector{
		"volume.npy": {Scan: reference.CentredScan(18, half, 8.5, height, width), Slices: count, Rows: count},
		"slice.npy --bins 25 --axis 11.2 --angles angles.txt --angle-unit deg" + beam: {
			Scan: reference.CentredScan(25, full, 11.2, height, width), SourceDistance: 30, Slices: 1, Rows: 1,
		},
		"volume.npy --angle-range 0:360 --centre-row 2.5" + beam: {
			Scan: reference.CentredScan(18, full, 8.5, height, width), SourceDistance: 30, Slices: count, Rows: count,
			Cone: true, FirstZ: -2.5, FirstV: -2.5,
		},
	} {
		_, notes := scoria(t, 0, strings.Fields("project --views 5 -o out.npy --force "+flags)...)
		if strings.Contains(notes, "use --frames") != p.Cone {
			t.Errorf("%s: the messages are %q", flags, notes)
		}
		got, shape := loadArray[float32](t, "out.npy")
		e := reference.RelativeL2(got, p.Project(reference.Widen(volume[:p.Slices*height*width])))
		if want := slices.DeleteFunc([]int{p.Rows, 5, p.Bins}, func(n int) bool { return n == 1 }); e > 1e-5 || !slices.Equal(shape, want) {
			t.Errorf("%s: shape %v, and an error of %.3g", flags, shape, e)
		}
	}
}

func TestReconSolvesWhatProjectMakes(t *testing.T) {
	inNewFolder(t)
	slice := phantom.Disc(0.6).Image(32)
	volume := slices.Concat(slice, make([]float32, len(slice)), slice)
	saveArray(t, "volume.npy", volume, 3, 32, 32)
	scoria(t, 0, strings.Fields("project volume.npy --views 9 --frames -o frames.tif --preview frames.png")...)

	args := strings.Fields("recon frames.tif --no-log --axis 15.5 --solver tv --iterations 150 --tv-weight 0.1 --nonnegative -o v.npy")
	summary := summaryOf[map[string]any](t, args...)
	got, _ := loadArray[float32](t, "v.npy")
	if e := reference.RelativeL2(got, volume); e > 0.08 || slices.Min(got) < 0 {
		t.Errorf("an error of %.3g, and values from %v", e, slices.Min(got))
	}
	if residual, _ := summary["residual"].(float64); summary["iterations"] != 150.0 || summary["tv_weight"] != 0.1 || !(residual > 0 && residual < 0.02) {
		t.Errorf("the summary is %v", summary)
	}
	_, notes := scoria(t, 0, append(args, "--force")...)
	for _, want := range []string{"iteration 1 of 150, residual", "After 150 iterations of tv, the residual is"} {
		if !strings.Contains(notes, want) {
			t.Errorf("the messages %q lack %q", notes, want)
		}
	}
}

func TestTheSolversPageRuns(t *testing.T) {
	page := readPage(t, "docs/solvers.md")
	inNewFolder(t)
	runSessions(t, page)
	scoria(t, 0, strings.Fields("recon few.npy --no-log --axis 47.5 -o fbp.tif")...)
	truth, _ := loadArray[float32](t, "slice.tif")
	worse := math.Inf(1)
	for _, name := range []string{"fbp", "cgls", "sirt", "tv"} {
		got, _ := loadArray[float32](t, name+".tif")
		e := reference.RelativeL2(got, truth)
		if !(e < worse) {
			t.Errorf("%s has an error of %.3g, and the one before it %.3g", name, e, worse)
		}
		worse = e
	}
}

func TestProjectAndSolverRefusals(t *testing.T) {
	inNewFolder(t)
	saveArray(t, "v.npy", make([]float32, 64), 8, 8)
	saveArray(t, "taken.npy", make([]float32, 64), 8, 8)
	saveArray(t, "line.npy", make([]float32, 8), 8)
	saveArray(t, "nan.npy", []float32{0, 0, float32(math.NaN()), 0}, 2, 2)
	saveArray(t, "huge.npy", slices.Repeat([]float32{3e38}, 4), 2, 2)
	saveArray(t, "cone.npy", make([]float32, 4*40*256), 4, 40, 256)
	const beam = " --source-distance 1mm --detector-distance 1mm --pixel-size "
	for _, c := range []struct {
		status     int
		line, want string
	}{
		{1, "project v.npy --views 4 -o v.npy --force", "choose another name"},
		{1, "project v.npy --views 8 --angles line.npy -o line.npy --force", "choose another name"},
		{1, "project v.npy --views 4 -o taken.npy", "--force"},
		{1, "project line.npy --views 4 -o o.npy", "want (rows, columns)"},
		{1, "project nan.npy --views 4 -o o.npy", "NaN at index (1, 0)"},
		{1, "project huge.npy --views 4 -o o.npy", "overflows"},
		{1, "project v.npy --views 4 -o o.npy --bins 70000", "70000 bins"},
		{1, "project v.npy --views 4 -o o.npy --axis NaN", "axis position NaN"},
		{1, "project v.npy --views 4 -o o.npy" + beam + "1mm", "the source is inside the volume"},
		{1, "project v.npy --views 4 -o o.npy --centre-row 3" + beam + "1um", "one slice is a fan beam"},
		{2, "project v.npy --views 0 -o o.npy", "--views 0"},
		{2, "project v.npy --views 4 -o o.npy --source-distance 1m", "needs --detector-distance"},
		{2, "project v.npy --views 4 -o o.npy --pixel-size 1um", "go with --source-distance"},
		{2, "recon v.npy -o o.npy --iterations 5", "goes with --solver"},
		{2, "recon v.npy -o o.npy --solver sirt --iterations 0", "--iterations 0"},
		{2, "recon v.npy -o o.npy --solver cgls --nonnegative", "--solver sirt or tv"},
		{2, "recon v.npy -o o.npy --solver sirt --tv-weight 1", "goes with --solver tv"},
		{1, "recon cone.npy -o o.npy --no-log --solver sirt --memory 8M" + beam + "1um", "MiB; raise --memory"},
	} {
		wantRefusal(t, c.status, strings.Fields(c.line), c.want)
	}
}

package main

import (
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/scoria/scoria/internal/reference"
	"github.com/scoria/scoria/internal/reference/phantom"
	"github.com/scoria/scoria/internal/testkit/gputest"
	"github.com/scoria/scoria/internal/testkit/shareddata"
	"github.com/scoria/scoria/ops/tomo"
)

type reconSummary struct {
	Axis          float64
	AxisDoubt     string `json:"axis_doubt"`
	Repaired      int    `json:"repaired_pixels"`
	Written, Kept int
}

// saveScan writes the counts of a phantom that is denser in each row, with its axis 2.5 bins off the middle.
func saveScan(t testing.TB, path string, angles, rows, bins int) string {
	t.Helper()
	counts := make([]uint16, 0, angles*rows*bins)
	for line := range slices.Chunk(phantom.Head.Sinogram(tomo.HalfTurn(angles), bins, float64(bins)/2+2), bins) {
		for row := range rows {
			for _, depth := range line {
				counts = append(counts, uint16(50000*math.Exp(-float64(depth)*(1+float64(row)/float64(rows))/float64(bins))))
			}
		}
	}
	return saveArray(t, path, counts, angles, rows, bins)
}

func wantSameVolume(t *testing.T, path, wantPath string) {
	t.Helper()
	got, _ := loadArray[float32](t, path)
	if want, _ := loadArray[float32](t, wantPath); !slices.Equal(got, want) {
		t.Errorf("%s differs from %s", path, wantPath)
	}
}

func TestReconOfRealScans(t *testing.T) {
	data := shareddata.Dir(t, "data/tomo")
	in := func(name string) string { return filepath.Join(data, name) }
	inNewFolder(t)
	text, err := os.ReadFile(in("pin_tiff_stack/angles.txt"))
	gputest.Check(t, err)
	gputest.Check(t, os.WriteFile("angles.txt", []byte(strings.Join(strings.Fields(string(text))[10:101], "\n")), 0o666))
	stack := []string{in("pin_tiff_stack/tiffs"), "--flats", in("pin_tiff_stack/flat_00001.tiff"), "--darks", in("pin_tiff_stack/dark_00001.tiff")}
	wantRefusal(t, 1, slices.Concat([]string{"recon", "-o", "v.npy", "--angles", in("pin_tiff_stack/angles.txt")}, stack), "111 angles", "91 projections")

	// The check is the mean of a square of silx's slice.
	for name, c := range map[string]struct {
		args                 []string
		axis                 float64
		row, top, left, side int
		check                float64
		repaired             int
	}{
		"tooth":             {[]string{in("tooth.h5")}, 296, 0, 340, 430, 8, 0.007705, 0},
		"tooth as on a GPU": {[]string{in("tooth.h5"), "--variant", "hardware", "--staging"}, 296, 0, 340, 430, 8, 0.007705, 0},
		"tooth EDF":         {[]string{in("tooth_row0_repacked.edf"), "--no-log"}, 296, 0, 340, 430, 8, 0.007705, 0},
		"tooth NPY":         {[]string{in("tooth_row0_repacked.npy"), "--no-log", "--method", "fourier"}, 296, 0, 340, 430, 8, 0.007705, 0},
		"neutron":           {[]string{in("sinogram_360_neutron_image.tif"), "--angle-range", "0:360", "--endpoint"}, 245, 0, 140, 245, 12, 0.03342, 214},
		"pin stack":         {append(stack, "--angles", "angles.txt", "--air-bins", "20"), 85.85, 90, 67, 66, 4, 0.08969, 91},
		"pin NeXus":         {[]string{in("pin_repacked.nx"), "--air-bins", "20"}, 85.85, 6, 67, 66, 4, 0.08969, 0},
	} {
		t.Run(name, func(t *testing.T) {
			got := summaryOf[reconSummary](t, slices.Concat([]string{"recon", "-o", "v.npy", "--force"}, c.args)...)
			if math.Abs(got.Axis-c.axis) > 0.5 || got.AxisDoubt != "" || got.Repaired != c.repaired {
				t.Errorf("%+v, want the axis %v and %d repairs", got, c.axis, c.repaired)
			}
			volume, shape := loadArray[float32](t, "v.npy")
			bins, mean := shape[len(shape)-1], 0.0
			for i := range c.side * c.side {
				mean += float64(volume[(c.row*bins+c.top+i/c.side)*bins+c.left+i%c.side]) / float64(c.side*c.side)
			}
			if t.Logf("axis %v, check %.4f of silx's", got.Axis, mean/c.check); math.Abs(mean/c.check-1) > 0.01 || firstNonFinite(volume) >= 0 {
				t.Errorf("the check value is %.5g, want %v, and all finite", mean, c.check)
			}
		})
	}
}

func TestTheMethodsAgreeOnTheTooth(t *testing.T) {
	tooth := filepath.Join(shareddata.Dir(t, "data/tomo"), "tooth_row0_repacked.npy")
	inNewFolder(t)
	for filter, most := range map[string]float64{"ram-lak": 0.02, "hann": 0.01} {
		var results [2][]float32
		for i, method := range []string{"direct", "fourier"} {
			scoria(t, 0, "fbp", tooth, "--axis", "296", "--circle", "--filter", filter, "--method", method, "-o", "slice.npy", "--force")
			results[i], _ = loadArray[float32](t, "slice.npy")
		}
		e := reference.RelativeL2(results[1], results[0])
		if t.Logf("%s: %.2g", filter, e); e > most {
			t.Errorf("%s: the methods differ by %.3g", filter, e)
		}
	}
}

func TestReconInShardsRowsAndSweeps(t *testing.T) {
	inNewFolder(t)
	saveScan(t, "scan.npy", 90, 7, 64)
	_, notes := scoria(t, 0, "recon", "scan.npy", "-o", "whole.h5", "--preview", "cuts.png")
	for _, want := range []string{"records no angles", "no flats, so the scan is normalised by 50000", "Found the rotation axis at column 3"} {
		if !strings.Contains(notes, want) {
			t.Errorf("the messages %q lack %q", notes, want)
		}
	}
	for _, shard := range []string{"2/3", "0/3", "0/3"} {
		scoria(t, 0, "recon", "scan.npy", "-o", "parts/", "--shard", shard)
	}
	wantRefusal(t, 1, []string{"recon-check", "parts"}, "lacks 2 of its 7 slices", "slice_00003.tif")
	wantRefusal(t, 1, []string{"recon", "scan.npy", "-o", "parts/"}, "--resume", "--force")
	wantRefusal(t, 1, []string{"recon", "scan.npy", "-o", "parts/", "--resume", "--rings"}, "ring_window was 0 and is now 21")
	if got := summaryOf[reconSummary](t, "recon", "scan.npy", "-o", "parts/", "--resume"); got.Written != 2 || got.Kept != 5 {
		t.Errorf("resumed: %+v", got)
	}
	scoria(t, 0, "recon-check", "parts")
	wantSameVolume(t, "parts", "whole.h5")

	scoria(t, 0, "recon", "scan.npy", "-o", "one/", "--rows", "4:5")
	wantSameVolume(t, "one/slice_00004.tif", "parts/slice_00004.tif")
	scoria(t, 0, "recon", "scan.npy", "-o", "sweep/", "--sweep", "33:34:0.5")
	if names, _ := filepath.Glob("sweep/*.tif"); len(names) != 3 || filepath.Base(names[1]) != "centre_00033.50.tif" {
		t.Errorf("the sweep wrote %v", names)
	}
}

func TestReconRefusals(t *testing.T) {
	inNewFolder(t)
	saveScan(t, "scan.npy", 30, 2, 32)
	saveArray(t, "flat.npy", make([]float32, 3*32), 3, 32)
	for flags, c := range map[string]struct {
		status int
		want   string
	}{
		"--axis nan": {2, "finite number or auto"}, "--rows 3:3": {2, "below B"}, "--rows 1:3": {1, "0:2"},
		"--sweep 1:2": {2, "A:B:STEP"}, "--sweep 0:1e9:1": {2, "at most 10000"}, "--sweep 0:40:20": {1, "0 to 31"},
		"--memory 4": {2, "from 1M"}, "--memory lots": {2, "such as 512M"}, "--shard 3/3": {2, "0 to N-1"},
		"--resume": {1, "need a folder"}, "--resume --force": {2, "cannot go with --force"},
		"--ring-window 5": {2, "goes with --rings"}, "--flats flat.npy": {1, "2 rows of 32"}, "--air-bins 17": {1, "0 to 16"},
	} {
		wantRefusal(t, c.status, append([]string{"recon", "scan.npy", "-o", "v.npy"}, strings.Fields(flags)...), c.want)
	}
	wantRefusal(t, 1, []string{"recon-check", "."}, "no reconstruction was started")
}

func TestTheSummaryTellsWhichProjectionsWereUsed(t *testing.T) {
	inNewFolder(t)
	saveScan(t, "scan.npy", 60, 1, 32)
	got := summaryOf[struct{ Projections, Skip []int }](t, "recon", "scan.npy", "-o", "v.npy", "--projections", "1::2", "--skip", "4:8")
	if !slices.Equal(got.Projections, []int{1, 60, 2}) || !slices.Equal(got.Skip, []int{5, 7}) {
		t.Errorf("%+v", got)
	}
}

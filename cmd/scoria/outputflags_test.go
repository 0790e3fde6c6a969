package main

import (
	"bytes"
	"math"
	"os"
	"slices"
	"testing"

	"github.com/scoria/scoria/internal/files/arrayfile"
	"github.com/scoria/scoria/internal/testkit/gputest"
)

func reconTo(output string, flags ...string) []string {
	return append([]string{"recon", "scan.npy", "-o", output}, flags...)
}

func wantScaled(t *testing.T, path, wantPath string, factor float64) {
	t.Helper()
	got, _ := loadArray[float32](t, path)
	want, _ := loadArray[float32](t, wantPath)
	if len(got) != len(want) {
		t.Fatalf("%s has %d values, want %d", path, len(got), len(want))
	}
	for i := range got {
		if math.Abs(float64(got[i])/factor-float64(want[i])) > 1e-4*float64(slices.Max(want)) {
			t.Fatalf("%s: value %d is %v, want %v times %v", path, i, got[i], factor, want[i])
		}
	}
}

func TestUnitsAndVoxelSizes(t *testing.T) {
	inNewFolder(t)
	saveScan(t, "scan.npy", 30, 2, 33)
	scoria(t, 0, reconTo("plain.npy")...)
	for _, output := range []string{"v.tif", "v.h5", "slices/"} {
		scoria(t, 0, reconTo(output, "--pixel-size", "2.5um", "--unit", "mm")...)
		wantScaled(t, output, "plain.npy", 400)
	}
	scoria(t, 0, "recon-check", "slices")
	if file, _ := os.ReadFile("v.tif"); !bytes.Contains(file, []byte("\nunit=micron\nspacing=2.5\n")) {
		t.Error("the TIFF has no voxel size for ImageJ")
	}
	if z, _ := loadArray[float64](t, "v.h5::/entry/data/z"); !slices.Equal(z, []float64{0, 2.5}) {
		t.Errorf("the NeXus axis is %v", z)
	}
	wantRefusal(t, 1, reconTo("w.npy", "--unit", "cm"), "--pixel-size")
	wantRefusal(t, 1, reconTo("w.npy", "--unit", "inch"), "inch", "cm, mm or um")
}

func TestIntegerVolumesHaveOneRange(t *testing.T) {
	type summary struct {
		Range   []float64
		Clipped int `json:"clipped_voxels"`
	}
	inNewFolder(t)
	saveScan(t, "scan.npy", 30, 3, 33)
	scoria(t, 0, reconTo("plain.npy")...)
	want, _ := loadArray[float32](t, "plain.npy")
	for dtype, top := range map[string]float64{"uint8": 255, "uint16": 65535} {
		whole := summaryOf[summary](t, reconTo(dtype+".h5", "--dtype", dtype)...)
		got, _ := loadArray[float32](t, dtype+".h5")
		for i, value := range want {
			if level := (float64(value) - whole.Range[0]) / (whole.Range[1] - whole.Range[0]) * top; math.Abs(float64(got[i])-level) > 0.52 {
				t.Fatalf("%s: %v is %v, want %v", dtype, value, got[i], level)
			}
		}
		if part := summaryOf[summary](t, reconTo(dtype+".tif", "--dtype", dtype, "--rows", "2:3")...); !slices.Equal(part.Range, whole.Range) {
			t.Errorf("one row has the range %v, and all have %v", part.Range, whole.Range)
		}
		for _, shard := range []string{"1/2", "0/2"} {
			scoria(t, 0, reconTo(dtype+"/", "--dtype", dtype, "--shard", shard, "--preview", dtype+".png")...)
		}
		scoria(t, 0, "recon-check", dtype)
		wantSameVolume(t, dtype, dtype+".h5")
	}
	if narrow := summaryOf[summary](t, reconTo("n.npy", "--dtype", "uint8", "--range=-1:0.001")...); narrow.Clipped == 0 {
		t.Errorf("nothing is clipped: %+v", narrow)
	}
	wantRefusal(t, 1, reconTo("uint8/", "--dtype", "uint8", "--range", "0:1", "--resume"), "range was")
}

func TestBinningIsThatOfACoarserDetector(t *testing.T) {
	const angles, rows, bins, first, binned = 60, 7, 69, 3, 32
	inNewFolder(t)
	counts, _ := loadArray[float32](t, saveScan(t, "scan.npy", angles, rows, bins))
	coarse := make([]float32, angles*(rows/2)*binned)
	for i := range coarse {
		at := (i/binned/(rows/2)*rows+i/binned%(rows/2)*2)*bins + first + i%binned*2
		coarse[i] = (counts[at] + counts[at+1] + counts[at+bins] + counts[at+bins+1]) / 4
	}
	saveArray(t, "coarse.npy", coarse, angles, rows/2, binned)
	want := summaryOf[reconSummary](t, "recon", "coarse.npy", "-o", "want.npy", "--rows", "1:3")
	got := summaryOf[reconSummary](t, reconTo("slices/", "--bin", "2", "--columns", "3:68", "--rows", "3:7", "--pixel-size", "1um")...)
	if got.Axis != first+0.5+2*want.Axis || math.Abs(got.Axis-36.5) > 0.5 {
		t.Errorf("the axis is %v, and %v in binned pixels, want 36.5", got.Axis, want.Axis)
	}
	wantScaled(t, "slices", "want.npy", 0.5)
	slice, err := arrayfile.Open("slices/slice_00004.tif")
	gputest.Check(t, err)
	defer slice.Close()
	if size := slice.Metadata()[arrayfile.VoxelSizeKey]; size != 2.0 {
		t.Errorf("the voxel size is %v, want 2", size)
	}
	wantRefusal(t, 1, reconTo("w.npy", "--bin", "8"), "8", "1 to 7")
	wantRefusal(t, 1, reconTo("w.npy", "--columns", "5:70"), "5:70", "0:69")
}

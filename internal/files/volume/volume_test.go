package volume_test

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"image"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/image/tiff"

	"github.com/scoria/scoria/internal/files/arrayfile"
	"github.com/scoria/scoria/internal/files/atomicfile"
	"github.com/scoria/scoria/internal/files/volume"
)

const height, width = 2, 3

// A job makes slices that are filled with 100 times its gain, plus their row.
type job struct {
	gain, rows int
	sweep      bool
	version    int // 0 for the latest
}

func (j job) open(path string, opts volume.Options) (volume.Writer[float32], error) {
	record := volume.Record{
		FormatVersion: cmp.Or(j.version, volume.FormatVersion), RunID: rand.Text(),
		Parameters: map[string]any{"rows": []int{0, j.rows}, "slice_shape": []int{height, width}, "gain": j.gain},
	}
	if j.sweep {
		record.Parameters["sweep"] = []float64{1, 2, 3, 4}[:j.rows]
	}
	w, _, err := volume.Open[float32](path, []int{j.rows, height, width}, record, opts)
	return w, err
}

func (j job) stack(rows ...int) (values []float32) {
	for _, row := range rows {
		values = append(values, slices.Repeat([]float32{float32(100*j.gain + row)}, height*width)...)
	}
	return values
}

func (j job) run(t *testing.T, path string, opts volume.Options) error {
	w, err := j.open(path, opts)
	if err != nil {
		return err
	}
	defer w.Abort()
	if err := w.Put(t.Context(), j.stack(w.Missing()...)); err != nil {
		return err
	}
	_, err = w.Commit(t.Context())
	return err
}

func (j job) wantWhole(t *testing.T, path string) {
	t.Helper()
	var want []float32
	for row := range j.rows {
		want = append(want, j.stack(row)...)
	}
	if got, _, err := arrayfile.ReadFile[float32](path); err != nil || !slices.Equal(got, want) {
		t.Errorf("%s holds %v (%v), want %v", path, got, err, want)
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantMissing(t *testing.T, dir string, want ...string) {
	t.Helper()
	if _, _, missing, err := volume.Status(dir); err != nil || !slices.Equal(missing, want) {
		t.Errorf("%s lacks %v (%v), want %v", dir, missing, err, want)
	}
}

func contents(dir string) map[string]string {
	files := map[string]string{}
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		text, _ := os.ReadFile(filepath.Join(dir, entry.Name()))
		files[entry.Name()] = string(text)
	}
	return files
}

// writeImage writes a TIFF of a slice's shape, as another program would.
func writeImage(t *testing.T, path string) {
	t.Helper()
	check(t, os.MkdirAll(filepath.Dir(path), 0o777))
	check(t, arrayfile.Write(path, make([]float32, height*width), []int{height, width}, arrayfile.CreateOptions{Force: true}))
}

func wantRefusedUnchanged(t *testing.T, j job, dir string, opts volume.Options, reason string) {
	t.Helper()
	before := contents(dir)
	if err := j.run(t, dir, opts); err == nil || !strings.Contains(err.Error(), reason) {
		t.Errorf("got %v, want an error with %q", err, reason)
	}
	if !maps.Equal(contents(dir), before) {
		t.Errorf("%s was changed", dir)
	}
}

var force, resume = volume.Options{Force: true}, volume.Options{Resume: true}

func TestEveryOutputHoldsItsSlicesInOrder(t *testing.T) {
	t.Chdir(t.TempDir())
	j := job{gain: 1, rows: 37} // more than are written at once
	for _, path := range []string{"v.npy", "v.tif", "v.h5", "slices/"} {
		var told []int
		check(t, j.run(t, path, volume.Options{Progress: func(done, _ int) { told = append(told, done) }}))
		j.wantWhole(t, path)
		if len(told) != j.rows+1 || !slices.IsSorted(told) {
			t.Errorf("%s: the progress was %v", path, told)
		}
	}
}

func TestASliceCountsOnlyIfItBelongsToTheRecord(t *testing.T) {
	for version := 1; version <= volume.FormatVersion; version++ {
		t.Chdir(t.TempDir())
		j := job{gain: 1, rows: 6, version: version}
		check(t, j.run(t, "k/", volume.Options{}))
		check(t, j.run(t, "twin/", volume.Options{}))
		check(t, job{gain: 2, rows: 6, version: version}.run(t, "other/", volume.Options{}))
		check(t, os.Rename("twin/slice_00000.tif", "k/slice_00000.tif"))
		check(t, os.Rename("other/slice_00001.tif", "k/slice_00001.tif"))
		check(t, os.Rename("twin/slice_00005.tif", "k/slice_00002.tif"))
		check(t, os.Truncate("k/slice_00003.tif", 100))
		wantMissing(t, "k", "slice_00001.tif", "slice_00002.tif", "slice_00003.tif")
		check(t, j.run(t, "k/", resume))
		j.wantWhole(t, "k")
	}
}

func TestAnImageWithNoMarkCountsInVersion1AndIsSetAsideLater(t *testing.T) {
	t.Chdir(t.TempDir())
	check(t, job{gain: 1, rows: 2, version: 1}.run(t, "old/", volume.Options{}))
	writeImage(t, "old/slice_00001.tif")
	wantMissing(t, "old")

	j := job{gain: 1, rows: 2}
	check(t, j.run(t, "k/", volume.Options{}))
	writeImage(t, "k/slice_00001.tif")
	wantMissing(t, "k", "slice_00001.tif")
	picture, aside := contents("k")["slice_00001.tif"], ""
	check(t, j.run(t, "k/", volume.Options{Resume: true, SetAside: func(path string) { aside = path }}))
	j.wantWhole(t, "k")
	if contents("k")[filepath.Base(aside)] != picture {
		t.Errorf("the image is not kept as %q", aside)
	}
}

func TestAnImageThatCannotBeReadIsNeverLost(t *testing.T) {
	t.Chdir(t.TempDir())
	j := job{gain: 1, rows: 2}
	check(t, j.run(t, "k/", volume.Options{}))
	var coloured bytes.Buffer
	check(t, tiff.Encode(&coloured, image.NewRGBA(image.Rect(0, 0, 4, 4)), nil))
	check(t, os.WriteFile("k/slice_00001.tif", coloured.Bytes(), 0o666))

	if err := j.run(t, "k/", volume.Options{Force: true}); err == nil {
		t.Error("it was replaced by force")
	}
	aside := ""
	check(t, j.run(t, "k/", volume.Options{Resume: true, SetAside: func(path string) { aside = path }}))
	if contents("k")[filepath.Base(aside)] != coloured.String() {
		t.Errorf("it is not kept as %q", aside)
	}
}

func TestARunStopsOnceItsRecordIsReplaced(t *testing.T) {
	for _, second := range []job{{gain: 2, rows: 3}, {gain: 1, rows: 4}} {
		for _, done := range [][]int{{0}, {0, 1, 2, 3}} {
			dir, first := t.TempDir(), job{gain: 1, rows: 4}
			w, err := first.open(dir, volume.Options{})
			check(t, err)
			check(t, w.Put(t.Context(), first.stack(done...)))
			check(t, second.run(t, dir, force))

			if len(done) < first.rows {
				err = w.Put(t.Context(), first.stack(1, 2, 3))
			} else {
				_, err = w.Commit(t.Context())
			}
			if !errors.Is(err, volume.ErrReplaced) || len(contents(dir)) != second.rows+1 {
				t.Errorf("after %v: got %v, and the files %v", done, err, slices.Sorted(maps.Keys(contents(dir))))
			}
			second.wantWhole(t, dir)
		}
	}
}

func TestARunFailsIfWhatItWroteIsTakenAway(t *testing.T) {
	for name, want := range map[string]string{"slice_00000.tif": "removed or replaced", "scoria-recon.json": "record was removed"} {
		dir, j := t.TempDir(), job{gain: 1, rows: 2}
		err := j.run(t, dir, volume.Options{Progress: func(done, _ int) {
			if done == 1 {
				check(t, os.Remove(filepath.Join(dir, name)))
			}
		}})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("without %s: %v", name, err)
		}
	}
}

func TestForceRemovesOnlyTheEarlierJobsSlices(t *testing.T) {
	for _, damaged := range []bool{false, true} {
		t.Chdir(t.TempDir())
		check(t, job{gain: 1, rows: 4}.run(t, "k/", volume.Options{}))
		if damaged {
			check(t, os.Truncate("k/scoria-recon.json", 30))
		} else {
			check(t, os.Truncate("k/slice_00002.tif", 100))
		}
		for _, name := range []string{"mine.tif", "slice_00003.tif", "slice_00500.tif", "centre_00001.00.tif"} {
			writeImage(t, "k/"+name)
		}
		check(t, os.WriteFile("k/slice_00600.tif", []byte("notes"), 0o666))
		check(t, job{gain: 2, rows: 1}.run(t, "k/", force))
		got := fmt.Sprint(slices.Sorted(maps.Keys(contents("k"))))
		want := "[centre_00001.00.tif mine.tif scoria-recon.json slice_00000.tif slice_00003.tif slice_00500.tif slice_00600.tif]"
		if got != want {
			t.Errorf("left %s, want %s", got, want)
		}
		wantMissing(t, "k")
	}
}

func TestForceRefusesWhatTheSameKindOfJobDidNotWrite(t *testing.T) {
	t.Chdir(t.TempDir())
	j, sweep := job{gain: 1, rows: 3}, job{gain: 1, rows: 3, sweep: true}
	writeImage(t, "unrecorded/slice_00001.tif")
	wantRefusedUnchanged(t, j, "unrecorded", force, "slice_00001.tif is in the way")
	wantRefusedUnchanged(t, j, "unrecorded", volume.Options{}, "holds other images")

	check(t, j.run(t, "volume/", volume.Options{}))
	wantRefusedUnchanged(t, sweep, "volume", force, "holds a volume")
	check(t, sweep.run(t, "sweep/", volume.Options{}))
	wantRefusedUnchanged(t, j, "sweep", force, "holds a sweep")
	check(t, sweep.run(t, "sweep/", force))

	writeImage(t, "volume/slice_00002.tif")
	wantRefusedUnchanged(t, j, "volume", force, "slice_00002.tif is in the way")
	check(t, os.Remove("volume/scoria-recon.json"))
	wantRefusedUnchanged(t, j, "volume", force, "slice_00000.tif is in the way")
	check(t, os.WriteFile("volume/scoria-recon.json", []byte(`{"format_version": 99}`), 0o666))
	wantRefusedUnchanged(t, j, "volume", force, "format version 99")
}

func TestOnlyARecordIsReplacedBesideAnArrayWithoutForce(t *testing.T) {
	t.Chdir(t.TempDir())
	j := job{gain: 1, rows: 2}
	check(t, j.run(t, "v.npy", volume.Options{}))
	check(t, os.Remove("v.npy"))
	check(t, j.run(t, "v.npy", volume.Options{}))

	check(t, os.WriteFile("w.npy.json", []byte(`{"sample": "tooth"}`), 0o666))
	if err := j.run(t, "w.npy", volume.Options{}); !errors.Is(err, fs.ErrExist) {
		t.Errorf("beside someone's own file: %v", err)
	}
}

func TestTwoOutputsAreNeverOneFile(t *testing.T) {
	t.Chdir(t.TempDir())
	j := job{gain: 1, rows: 2}
	check(t, j.run(t, "old.npy", volume.Options{}))
	check(t, j.run(t, "k/", volume.Options{}))
	check(t, os.Link("old.npy", "hard.png"))
	check(t, os.Link("k/slice_00001.tif", "slice.png"))
	check(t, os.Symlink("v.npy", "dangling.png"))
	check(t, os.Symlink("k/slice_00007.tif", "later.png"))
	for _, c := range [][2]string{
		{"v.npy", "./v.npy"}, {"v.npy", "k/../v.npy.json"}, {"v.npy", "dangling.png"}, {"old.npy", "hard.png"},
		{"k", "k/scoria-recon.json"}, {"k", "slice.png"}, {"k", "later.png"}, {"new/", "new/slice_00000.tif"}, {"new/", "new"},
	} {
		err := volume.Options{Preview: c[1], Force: true}.Check(c[0])
		if err == nil || !strings.Contains(err.Error(), "are the same file") {
			t.Errorf("%s with the preview %s: %v", c[0], c[1], err)
		}
	}
	check(t, j.run(t, "new/", volume.Options{Preview: "new/cuts.png"}))
}

func TestAFolderIsNotFilledFromItself(t *testing.T) {
	t.Chdir(t.TempDir())
	j := job{gain: 1, rows: 2}
	check(t, j.run(t, "k/", volume.Options{}))
	check(t, os.Symlink("k/slice_00001.tif", "flat.tif"))
	before := contents("k")
	for _, input := range []string{"k", "k/slice_*.tif", "k/slice_00001.tif", "flat.tif", "k/scoria-recon.json"} {
		for _, dir := range []string{"k/", rand.Text() + "/../k/"} {
			if err := j.run(t, dir, volume.Options{Force: true, Inputs: []string{input}}); !errors.Is(err, atomicfile.ErrIsInput) {
				t.Errorf("from %s to %s: %v", input, dir, err)
			}
		}
	}
	if !maps.Equal(contents("k"), before) {
		t.Error("the folder was changed")
	}
}

package recon_test

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/internal/files/arrayfile"
	"github.com/scoria/scoria/internal/files/volume"
	"github.com/scoria/scoria/internal/reference"
	"github.com/scoria/scoria/internal/testkit/gputest"
	"github.com/scoria/scoria/ops/tomo"
	"github.com/scoria/scoria/recon"
)

func wantVolume(t *testing.T, path string, want []float32) {
	t.Helper()
	if got, shape, err := arrayfile.ReadFile[float32](path); err != nil || !slices.Equal(got, want) {
		t.Errorf("%s has another volume, of shape %v (%v)", path, shape, err)
	}
}

func TestEveryOutputHoldsTheSameVolume(t *testing.T) {
	t.Chdir(t.TempDir())
	plan := newPlan(t, gputest.Open(t, engine.Options{}), rawData(), recon.Options{})
	want, _ := volumeOf(t.Context(), t, plan, 0, rawRows)
	for _, path := range []string{"v.npy", "v.tif", "v.h5", "slices/"} {
		saved, err := plan.Save(t.Context(), path, recon.SaveOptions{Preview: filepath.Clean(path) + ".png"})
		gputest.Check(t, err)
		wantVolume(t, path, want)
		if saved.Written != rawRows || saved.Record["run_id"] == "" || saved.Record["axis"] != plan.Info().Axis {
			t.Errorf("%s: saved %+v", path, saved)
		}
		if _, err := plan.Save(t.Context(), path, recon.SaveOptions{}); !errors.Is(err, fs.ErrExist) {
			t.Errorf("%s again: %v", path, err)
		}
		_, err = plan.Save(t.Context(), path, recon.SaveOptions{FirstRow: 3, EndRow: 5, Force: true})
		gputest.Check(t, err)
		wantVolume(t, path, want[3*rawBins*rawBins:5*rawBins*rawBins])
	}
}

func TestShardsShareAFolderAndMayRunTwice(t *testing.T) {
	dir := t.TempDir() + "/slices/"
	plan := newPlan(t, gputest.Open(t, engine.Options{}), rawData(), recon.Options{})
	var all sync.WaitGroup
	for _, shard := range []int{0, 2, 2} {
		all.Go(func() {
			if _, err := plan.Save(t.Context(), dir, recon.SaveOptions{Shard: shard, Shards: 3}); err != nil {
				t.Error(err)
			}
		})
	}
	all.Wait()
	if status := must(recon.CheckFolder(dir)); len(status.Missing) != 6 || status.Missing[0] != "slice_00007.tif" {
		t.Errorf("without shard 1: %+v", status)
	}
	if saved := must(plan.Save(t.Context(), dir, recon.SaveOptions{Shard: 1, Shards: 3})); saved.Written != 6 || saved.Missing != 0 {
		t.Errorf("shard 1: %+v", saved)
	}
	want, _ := volumeOf(t.Context(), t, plan, 0, rawRows)
	wantVolume(t, dir, want)
}

func TestAnInterruptedJobLeavesNoFileAndResumesInAFolder(t *testing.T) {
	t.Chdir(t.TempDir())
	dev, data := gputest.Open(t, engine.Options{}), rawData()
	plan := newPlan(t, dev, data, recon.Options{})
	for _, path := range []string{"v.npy", "v.tif", "v.h5", "slices/"} {
		ctx, cancel := context.WithCancel(t.Context())
		_, err := plan.Save(ctx, path, recon.SaveOptions{Preview: "cuts.png", Progress: func(done, _ int) {
			if done == 5 {
				cancel()
			}
		}})
		if cancel(); !errors.Is(err, context.Canceled) {
			t.Errorf("%s: %v", path, err)
		}
	}
	if left := must(os.ReadDir(".")); len(left) != 1 {
		t.Errorf("left %v, want only the folder", left)
	}

	resume := recon.SaveOptions{Resume: true}
	_, err := newPlan(t, dev, data, recon.Options{Axis: new(30.0), Filter: tomo.FilterOptions{Window: tomo.Hann}}).Save(t.Context(), "slices/", resume)
	gputest.WantError(t, err, "filter was ram-lak and is now hann", "is now 30")
	other := rawData()
	other.Flats[rawBins]++
	_, err = newPlan(t, dev, other, recon.Options{}).Save(t.Context(), "slices/", resume)
	gputest.WantError(t, err, "flats or darks are not the same")

	gputest.Check(t, os.Truncate("slices/slice_00001.tif", 1000))
	if saved := must(plan.Save(t.Context(), "slices/", resume)); saved.Kept != 4 || saved.Written != rawRows-4 {
		t.Errorf("resumed: %+v", saved)
	}
	want, _ := volumeOf(t.Context(), t, plan, 0, rawRows)
	wantVolume(t, "slices/", want)
}

// The folders in testdata are a stored format: they stay as they are, and every release must continue their jobs.
func TestAFolderOfEachFormatVersionResumes(t *testing.T) {
	plan := newPlan(t, gputest.Open(t, engine.Options{}), rawData(), recon.Options{Height: 4, Width: 4})
	want, _ := volumeOf(t.Context(), t, plan, 0, rawRows)
	for version := 1; version <= volume.FormatVersion; version++ {
		dir := t.TempDir()
		gputest.Check(t, os.CopyFS(dir, os.DirFS(fmt.Sprint("testdata/folder-v", version))))
		saved := must(plan.Save(t.Context(), dir, recon.SaveOptions{Resume: true}))
		status := must(recon.CheckFolder(dir))
		if saved.Kept != 1 || len(status.Missing) != 0 || status.RunID != saved.Record["run_id"] || saved.Record["format_version"] != version {
			t.Errorf("version %d: saved %+v, with the status %+v", version, saved, status)
		}
		got, _, err := arrayfile.ReadFile[float32](dir)
		gputest.Check(t, err)
		if e := reference.RelativeL2(got, want); e > 1e-5 {
			t.Errorf("version %d: relative difference %.3g", version, e)
		}
	}
}

func TestAResumedFolderKeepsTheAxisThatWasFoundFirst(t *testing.T) {
	dev, dir := gputest.Open(t, engine.Options{}), t.TempDir()
	first := newPlan(t, dev, rawData(), recon.Options{Axis: new(31.0)})
	must(first.Save(t.Context(), dir, recon.SaveOptions{Shards: 2}))
	path := filepath.Join(dir, "scoria-recon.json")
	asIfFound := strings.Replace(string(must(os.ReadFile(path))), `"axis_found": false`, `"axis_found": true`, 1)
	gputest.Check(t, os.WriteFile(path, []byte(asIfFound), 0o666))

	second := newPlan(t, dev, rawData(), recon.Options{})
	if saved := must(second.Save(t.Context(), dir, recon.SaveOptions{Resume: true})); saved.Axis != 31 || second.Info().Axis == 31 {
		t.Errorf("saved with the axis %v, by a plan whose own is %v", saved.Axis, second.Info().Axis)
	}
	want, _ := volumeOf(t.Context(), t, first, 0, rawRows)
	wantVolume(t, dir, want)
}

func TestSaveNeverWritesOverTheScan(t *testing.T) {
	dir, data := t.TempDir(), rawData()
	t.Chdir(dir)
	files := map[string][]float32{"scan.npy": data.Projections, "flats.npy": data.Flats, "after.npy": data.Flats, "darks.npy": data.Darks}
	for name, frames := range files {
		shape := []int{len(frames) / (rawRows * rawBins), rawRows, rawBins}
		gputest.Check(t, arrayfile.Write(name, frames, shape, arrayfile.CreateOptions{}))
	}
	scan := must(recon.OpenScan("scan.npy", recon.ScanOptions{Flats: "flats.npy", FlatsAfter: "after.npy", Darks: "darks.npy"}))
	defer scan.Close()
	plan := must(recon.NewPlan(t.Context(), gputest.Open(t, engine.Options{}), scan, recon.Options{Angles: tomo.HalfTurn(rawAngles)}))

	t.Chdir(t.TempDir())
	for name, frames := range files {
		input := filepath.Join(dir, name)
		for output, preview := range map[string]string{input: "", "v.npy": input, "slices/": input} {
			_, err := plan.Save(t.Context(), output, recon.SaveOptions{Preview: preview, Force: true})
			if !errors.Is(err, recon.ErrOutputIsInput) {
				t.Errorf("to %s with the preview %q: %v", output, preview, err)
			}
		}
		wantVolume(t, input, frames)
	}
}

func TestFoldersThatCannotBeContinued(t *testing.T) {
	plan := newPlan(t, gputest.Open(t, engine.Options{}), rawData(), recon.Options{})
	for want, file := range map[string][2]string{
		"format version 99":    {"scoria-recon.json", `{"format_version": 99}`},
		"is damaged":           {"scoria-recon.json", `{"format_version": 1, "para`},
		"no scoria-recon.json": {"mine.tif", "someone's own"},
	} {
		dir := t.TempDir()
		gputest.Check(t, os.WriteFile(filepath.Join(dir, file[0]), []byte(file[1]), 0o666))
		_, err := plan.Save(t.Context(), dir, recon.SaveOptions{Resume: true})
		if gputest.WantError(t, err, want); len(must(os.ReadDir(dir))) != 1 {
			t.Errorf("%s: the folder was changed", want)
		}
	}
}

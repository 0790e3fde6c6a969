package recon_test

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/internal/files/arrayfile"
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

// The record in testdata is a stored format: it stays as it is, and every release must continue its job.
func TestAFolderOfFormatVersion1Resumes(t *testing.T) {
	dir := t.TempDir()
	gputest.Check(t, os.CopyFS(dir, os.DirFS("testdata/folder-v1")))
	plan := newPlan(t, gputest.Open(t, engine.Options{}), rawData(), recon.Options{Height: 4, Width: 4})
	saved := must(plan.Save(t.Context(), dir, recon.SaveOptions{Resume: true}))
	if status := must(recon.CheckFolder(dir)); saved.Kept != 1 || len(status.Missing) != 0 || status.RunID != saved.Record["run_id"] {
		t.Errorf("saved %+v, with the status %+v", saved, status)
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

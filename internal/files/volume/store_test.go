package volume_test

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/scoria/scoria/internal/files/volume"
)

// storeRows gives a pyramid of two levels.
const storeRows = 33

func TestAStoreResumesAndShards(t *testing.T) {
	t.Chdir(t.TempDir())
	j := job{gain: 1, rows: storeRows}
	for _, shard := range []int{2, 0} {
		check(t, j.run(t, "v.zarr", volume.Options{Shard: shard, Shards: 3}))
	}
	if _, err := os.Stat("v.zarr/.zgroup"); err == nil {
		t.Error("readers would open a store with holes")
	}
	check(t, j.run(t, "v.zarr", volume.Options{Shard: 1, Shards: 3, Preview: "v.png"}))
	wantMissing(t, "v.zarr")

	check(t, job{gain: 2, rows: storeRows}.run(t, "other.zarr", volume.Options{}))
	check(t, os.Rename("other.zarr/0/3/0/0", "v.zarr/0/3/0/0"))
	check(t, os.Truncate("v.zarr/0/5/0/0", 45))
	check(t, os.WriteFile("v.zarr/0/7/0/0", []byte("someone's own"), 0o666))
	check(t, os.Remove("v.zarr/1/16/0/0"))
	wantMissing(t, "v.zarr", "0/3", "0/5", "0/7")
	check(t, j.run(t, "v.zarr", volume.Options{Resume: true}))
	wantMissing(t, "v.zarr")
	if aside, _ := filepath.Glob("v.zarr/0/7/0/0.other-*"); len(aside) != 1 {
		t.Errorf("the foreign file is kept as %v", aside)
	}
	if err := (job{gain: 2, rows: storeRows}).run(t, "v.zarr", volume.Options{Resume: true}); !errors.Is(err, volume.ErrOtherJob) {
		t.Errorf("another job resumed: %v", err)
	}
}

func TestForceRemovesOnlyAStoresOwnFiles(t *testing.T) {
	t.Chdir(t.TempDir())
	force, short := volume.Options{Force: true}, job{gain: 2, rows: 2}
	check(t, job{gain: 1, rows: storeRows}.run(t, "v.zarr", volume.Options{}))
	check(t, os.WriteFile("v.zarr/0/notes", nil, 0o666))
	if err := short.run(t, "v.zarr", volume.Options{}); !errors.Is(err, volume.ErrHasJob) {
		t.Errorf("without force: %v", err)
	}
	check(t, short.run(t, "v.zarr", force))
	wantMissing(t, "v.zarr")
	_, err := os.Stat("v.zarr/0/notes")
	check(t, err)
	if _, err := os.Stat("v.zarr/1"); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("the earlier job's second level is left: %v", err)
	}

	check(t, os.WriteFile("v.zarr/0/1/0/0", []byte("someone's own"), 0o666))
	check(t, os.Mkdir("theirs.zarr", 0o777))
	check(t, os.WriteFile("theirs.zarr/.zgroup", []byte("{}"), 0o666))
	for _, path := range []string{"v.zarr", "theirs.zarr"} {
		if short.run(t, path, force) == nil {
			t.Errorf("force wrote over another's file in %s", path)
		}
	}
}

func TestTheSampleStoreIsCompleteAndResumes(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "v.zarr")
	check(t, os.CopyFS(dir, os.DirFS("testdata/store-v2.zarr")))
	wantMissing(t, dir)
	check(t, os.Remove(filepath.Join(dir, "0/1/0/0")))
	wantMissing(t, dir, "0/1")
	record, err := volume.ReadRecord(dir)
	check(t, err)
	w, _, err := volume.Open[uint8](dir, []int{2, 5, 41}, record, volume.Options{Resume: true})
	check(t, err)
	check(t, w.Put(t.Context(), make([]uint8, 5*41)))
	_, err = w.Commit(t.Context())
	check(t, err)
	wantMissing(t, dir)
}

package pipeline

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/scoria/scoria/internal/files/arrayfile"
	"github.com/scoria/scoria/internal/files/atomicfile"
	"github.com/scoria/scoria/internal/version"
)

// FolderStatus is how far the job in a folder has come.
type FolderStatus struct {
	RunID string
	Axis  float64
	// Slices is how many the finished job has.
	Slices int
	// Missing names, in order, the files that are absent, cut short or of the wrong shape.
	Missing []string
}

// CheckFolder compares a folder that [Recon.Save] wrote with its record. It reads headers only, and needs
// neither the scan nor a device.
func CheckFolder(dir string) (FolderStatus, error) {
	r, err := readRecord(dir)
	if errors.Is(err, fs.ErrNotExist) {
		err = fmt.Errorf("no reconstruction was started in %s: %w", dir, err)
	}
	if err != nil {
		return FolderStatus{}, err
	}
	status := FolderStatus{RunID: r.RunID, Axis: r.Axis, Slices: r.count()}
	for _, index := range (folder{dir, r}).missing(0, r.count()) {
		status.Missing = append(status.Missing, r.sliceName(index))
	}
	return status, nil
}

// folder is an output with one file for each slice. A slice that is there is finished, so the files themselves
// are the job's state, and shards need no lock.
type folder struct {
	dir    string
	record record
}

func (f folder) slicePath(index int) string { return filepath.Join(f.dir, f.record.sliceName(index)) }

func (f folder) has(index int) bool {
	array, err := arrayfile.Open(f.slicePath(index))
	if err != nil {
		return false
	}
	defer array.Close()
	return array.Type() == arrayfile.Float32 && slices.Equal(array.Shape(), f.record.Parameters.SliceShape)
}

func (f folder) missing(first, end int) []int {
	return slices.DeleteFunc(indexRange(first, end), f.has)
}

// checkFolderIsFree refuses a folder with a record, or with images that slices would be mixed up with.
func checkFolderIsFree(dir string) error {
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	for _, entry := range entries {
		if name := strings.ToLower(entry.Name()); name == recordName || filepath.Ext(name) == ".tif" || filepath.Ext(name) == ".tiff" {
			return occupiedError{dir, entry.Name()}
		}
	}
	return nil
}

type occupiedError struct{ dir, name string }

func (e occupiedError) Error() string {
	return fmt.Sprintf("%s already exists in %s; pass --resume to finish that job, or --force to replace it", e.name, e.dir)
}

func (occupiedError) Unwrap() error { return fs.ErrExist }

// clearFolder removes the record last, so that slices are never there without it.
func clearFolder(dir string) error {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		target, _ := atomicfile.PartialOf(entry.Name())
		if sliceNames.MatchString(entry.Name()) || sliceNames.MatchString(target) {
			if err := os.Remove(filepath.Join(dir, entry.Name())); err != nil {
				return err
			}
		}
	}
	return os.RemoveAll(filepath.Join(dir, recordName))
}

// claimFolder writes the job's record, or takes over the one that an earlier run or another shard wrote.
func (j *saveJob) claimFolder() error {
	if err := os.MkdirAll(j.path, 0o777); err != nil {
		return err
	}
	if j.Force {
		if err := j.checkScanIsElsewhere(); err != nil {
			return err
		}
		if err := clearFolder(j.path); err != nil {
			return err
		}
	}
	err := checkFolderIsFree(j.path)
	if err == nil || j.Force {
		err = atomicfile.Write(filepath.Join(j.path, recordName), false, writeJSON(j.record))
	}
	if !errors.Is(err, fs.ErrExist) || !j.continues() {
		return err
	}
	earlier, err := readRecord(j.path)
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%s has images but no %s, so there is no telling how they were made; use another folder", j.path, recordName)
	}
	if err != nil {
		return err
	}
	if differences := j.record.differences(earlier); differences != "" {
		return fmt.Errorf("cannot continue %s, which was started with other parameters: %s", j.path, differences)
	}
	if earlier.Axis != j.record.Axis {
		j.notef("Using the axis that the folder was started with, %.2f.", earlier.Axis)
	}
	j.record = earlier
	return nil
}

// checkScanIsElsewhere keeps Force from deleting frames that happen to be named like slices.
func (j *saveJob) checkScanIsElsewhere() error {
	output, err := os.Stat(j.path)
	if err != nil {
		return err
	}
	for _, dir := range []string{j.scan.path, filepath.Dir(j.scan.path)} {
		if input, err := os.Stat(dir); err == nil && os.SameFile(input, output) &&
			(dir == j.scan.path || strings.ContainsAny(filepath.Base(j.scan.path), "*?[")) {
			return fmt.Errorf("%s holds the scan's frames, so it cannot be the output", j.path)
		}
	}
	return nil
}

func (j *saveJob) saveFolder(ctx context.Context) error {
	count := j.record.count()
	for i := 1; i < len(j.sweep); i++ {
		if j.record.sliceName(i) <= j.record.sliceName(i-1) {
			return fmt.Errorf("the sweep goes from %g to %g, want it to rise by at least 0.01", j.sweep[i-1], j.sweep[i])
		}
	}
	if err := j.claimFolder(); err != nil {
		return err
	}
	f := folder{j.path, j.record}
	first, end := share(count, j.Shard, max(j.Shards, 1))
	wanted := f.missing(first, end)
	j.saved.Kept = end - first - len(wanted)
	metadata := j.record.flatten()
	metadata["device"], metadata["version"] = j.dev.Info().Name, version.Module()
	if err := j.produce(ctx, wanted, func(index int, slice []float32) error { return f.put(index, slice, metadata) }); err != nil {
		return err
	}
	f.removePartials(first, end)
	if j.saved.Missing = len(f.missing(0, first)) + len(f.missing(end, count)); j.saved.Missing > 0 || j.Preview == "" {
		return nil
	}
	cuts := newCuts(count, j.info.Height, j.info.Width)
	for index := range count {
		slice, _, err := arrayfile.ReadFile[float32](f.slicePath(index))
		if err := errors.Join(err, ctx.Err()); err != nil {
			return err
		}
		cuts.add(index, slice)
	}
	return atomicfile.Write(j.Preview, j.Force || j.continues(), cuts.draw)
}

// share returns one of several runs of [0, count) whose lengths differ by at most 1.
func share(count, part, parts int) (first, end int) {
	start := func(part int) int { return part*(count/parts) + min(part, count%parts) }
	return start(part), start(part + 1)
}

func (f folder) put(index int, slice []float32, shared map[string]any) error {
	p, metadata := f.record.Parameters, maps.Clone(shared)
	metadata["row"] = p.Rows[0] + index
	if len(p.Sweep) > 0 {
		metadata["row"], metadata["axis"] = p.Rows[0], p.Sweep[index]
		delete(metadata, "sweep")
	}
	err := arrayfile.Write(f.slicePath(index), slice, p.SliceShape, arrayfile.CreateOptions{Force: true, Metadata: metadata})
	if errors.Is(err, fs.ErrNotExist) && f.has(index) {
		return nil // a twin of this shard finished first, and removed our partial file
	}
	return err
}

// removePartials clears away what killed runs left of some slices, which must all be finished.
// Such files do no harm, so neither does a failure here.
func (f folder) removePartials(first, end int) {
	entries, _ := os.ReadDir(f.dir)
	for _, entry := range entries {
		if target, ok := atomicfile.PartialOf(entry.Name()); ok && first < end && sliceNames.MatchString(target) &&
			target >= f.record.sliceName(first) && target <= f.record.sliceName(end-1) {
			os.Remove(filepath.Join(f.dir, entry.Name()))
		}
	}
}

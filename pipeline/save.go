package pipeline

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/scoria/scoria/internal/files/arrayfile"
	"github.com/scoria/scoria/internal/files/atomicfile"
)

// SaveOptions are the options of [Recon.Save].
type SaveOptions struct {
	// FirstRow and EndRow choose the detector rows [FirstRow, EndRow). An EndRow of 0 means all the rest.
	FirstRow, EndRow int
	// Sweep, if set, saves the middle one of those rows once for each of these axes, in place of a volume.
	Sweep []float64
	// Preview, if set, names a PNG to draw three orthogonal cuts in.
	Preview string
	// Force replaces existing outputs. In a folder it first removes all slices of an earlier job.
	Force bool

	// Resume keeps the slices that a folder has, and adds the rest. The parameters must be the same.
	Resume bool
	// Shards, if not 0, cuts the rows into that many runs and saves only run number Shard, from 0, in a folder.
	// Shards resume, may run at the same time on any machines, and all use the axis of the first to start.
	Shard, Shards int

	// Progress, if set, is told how many of this call's slices are written, starting with 0.
	Progress func(done, total int)
}

// Saved tells what [Recon.Save] did.
type Saved struct {
	// Record is what was stored with the output: the parameters, version, device and run id.
	Record map[string]any
	// Axis is the one used. It differs from [ReconInfo.Axis] if a folder's first run found another.
	Axis float64
	// Shape is that of the whole output, all shards together.
	Shape []int
	// Written counts this call's slices, and Kept those of its share that were there already.
	Written, Kept int
	// Missing counts the slices that are left to other shards.
	Missing int
	Repairs Repairs
}

// Save reconstructs to a file whose extension is .npy, .tif or .h5, or to a folder with one TIFF for each slice
// if path ends in a separator or is a folder. A file, or a slice in a folder, appears whole or not at all.
// NPY has no place for the record, which goes beside it in path + ".json".
func (r *Recon) Save(ctx context.Context, path string, opts SaveOptions) (Saved, error) {
	opts.EndRow = cmp.Or(opts.EndRow, r.scan.rows)
	if err := errors.Join(opts.Check(path), r.checkRows(opts.FirstRow, opts.EndRow), r.checkSweep(opts.Sweep)); err != nil {
		return Saved{}, err
	}
	job := saveJob{Recon: r, SaveOptions: opts, sweep: opts.Sweep, path: path}
	if len(opts.Sweep) > 0 {
		job.FirstRow = (opts.FirstRow + opts.EndRow) / 2
		job.EndRow = job.FirstRow + 1
	}
	job.record = job.newRecord()
	save := job.saveFile
	if isFolder(path) {
		save = job.saveFolder
	}
	if err := save(ctx); err != nil {
		return Saved{}, err
	}
	job.saved.Record, job.saved.Axis, job.saved.Shape = job.record.flatten(), job.record.Axis, job.shape()
	return job.saved, nil
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir() || path != "" && os.IsPathSeparator(path[len(path)-1])
}

// Check reports whether the options go together and path can be written, as Save does first.
// It lets a program refuse before it opens a device or a scan.
func (o SaveOptions) Check(path string) error {
	switch {
	case o.Shard < 0 || o.Shards < 0 || o.Shard >= max(o.Shards, 1):
		return fmt.Errorf("shard %d of %d, want one from 0 to %d", o.Shard, o.Shards, max(o.Shards, 1)-1)
	case o.continues() && !isFolder(path):
		return fmt.Errorf("resuming and shards need a folder as the output, but %s does not end in a slash", path)
	case o.continues() && o.Force:
		return errors.New("resuming and shards keep finished slices, so they cannot go with force")
	case o.continues() && len(o.Sweep) > 0:
		return errors.New("a sweep cannot be resumed or cut into shards")
	}
	// The preview may lie in a folder that is still to be made.
	if _, err := os.Stat(path); o.Preview != "" && (err == nil || filepath.Dir(o.Preview) != filepath.Clean(path)) {
		if err := atomicfile.Check(o.Preview, o.Force || o.continues()); err != nil {
			return err
		}
	}
	if !isFolder(path) {
		return arrayfile.CheckOutput(path, o.Force)
	}
	if o.Force || o.continues() {
		return nil
	}
	return checkFolderIsFree(path)
}

func (o SaveOptions) continues() bool { return o.Resume || o.Shards > 0 }

// saveJob is one call of Save.
type saveJob struct {
	*Recon
	SaveOptions
	sweep  []float64 // SaveOptions.Sweep, whose name a method of Recon shares
	path   string
	record record
	saved  Saved
}

func (j *saveJob) shape() []int {
	if j.scan.isSinogram() && len(j.sweep) == 0 {
		return []int{j.info.Height, j.info.Width}
	}
	return []int{j.record.count(), j.info.Height, j.info.Width}
}

// produce calls put with each of some slices, by their rising indices in the whole output.
func (j *saveJob) produce(ctx context.Context, indices []int, put func(index int, slice []float32) error) (err error) {
	progress := func() {
		if j.Progress != nil {
			j.Progress(j.saved.Written, len(indices))
		}
	}
	area := j.info.Height * j.info.Width
	sink := func(slab []float32, first int) error {
		for i := range len(slab) / area {
			if err := ctx.Err(); err != nil {
				return err
			}
			if err := put(indices[first+i], slab[i*area:][:area]); err != nil {
				return err
			}
			j.saved.Written++
			progress()
		}
		return nil
	}
	progress()
	if len(j.sweep) > 0 {
		j.saved.Repairs, err = j.Recon.Sweep(ctx, sink, j.FirstRow, j.sweep)
		return err
	}
	rows := make([]int, len(indices))
	for i, index := range indices {
		rows[i] = j.FirstRow + index
	}
	j.saved.Repairs, err = j.stream(ctx, sink, rows, j.record.Axis)
	return err
}

func (j *saveJob) saveFile(ctx context.Context) error {
	var batch atomicfile.Batch
	defer batch.Abort()
	metadata := j.record.flatten()
	file, err := arrayfile.Create[float32](j.path, j.shape(), arrayfile.CreateOptions{Force: j.Force, Metadata: metadata, Batch: &batch})
	if err != nil {
		return err
	}
	defer file.Abort()
	cuts := newCuts(j.record.count(), j.info.Height, j.info.Width)
	err = j.produce(ctx, indexRange(0, j.record.count()), func(index int, slice []float32) error {
		if j.Preview != "" {
			cuts.add(index, slice)
		}
		return file.Append(slice)
	})
	if err != nil {
		return err
	}
	if err := file.Commit(); err != nil {
		return err
	}
	if strings.EqualFold(filepath.Ext(j.path), ".npy") {
		// A record whose array was deleted is not worth keeping, so this needs no force.
		if err := batch.Write(j.path+".json", true, writeJSON(metadata)); err != nil {
			return err
		}
	}
	if j.Preview != "" {
		if err := batch.Write(j.Preview, j.Force, cuts.draw); err != nil {
			return err
		}
	}
	return batch.Commit()
}

func writeJSON(value any) func(io.Writer) error {
	return func(w io.Writer) error {
		encoder := json.NewEncoder(w)
		encoder.SetIndent("", "  ")
		return encoder.Encode(value)
	}
}

package recon

import (
	"cmp"
	"context"
	"errors"
	"image"
	"maps"
	"math"
	"slices"

	"github.com/google/uuid"

	"github.com/scoria/scoria/internal/files/rowcache"
	"github.com/scoria/scoria/internal/files/volume"
	"github.com/scoria/scoria/internal/version"
)

// SaveOptions are the options of [Plan.Save].
type SaveOptions struct {
	// FirstRow and EndRow choose the detector rows [FirstRow, EndRow). An EndRow of 0 means all the rest.
	FirstRow, EndRow int
	// Sweep, if set, saves the middle one of those rows once for each of these axes, in place of a volume.
	Sweep []float64
	// Preview, if set, names a PNG to draw three orthogonal cuts in. Beneath them go the middle row's sinogram,
	// as counts and corrected, and the axis search's curve.
	Preview string
	// Type is that of the samples. Empty means [Float32].
	Type SampleType
	// Low and High are the values that become 0 and an integer type's largest. If both are 0, they are found from a
	// dozen slices across the detector, whichever rows are saved.
	Low, High float64
	// Force replaces existing outputs. In a folder it removes the slices of an earlier job of the same kind,
	// volume or sweep, and no other file. It never replaces one of the scan's files.
	Force bool

	// Resume keeps the slices that a folder has, and adds the rest. The parameters must be the same.
	Resume bool
	// Shards, if not 0, cuts the rows into that many runs and saves only run number Shard, from 0, in a folder.
	// Shards resume, may run at the same time on any machines, and all use the axis of the first to start.
	Shard, Shards int

	// Progress, if set, is told how many of this call's slices are written, starting with 0.
	Progress func(done, total int)

	// Sink, if set, takes the volume in place of a path, which must then be empty. It is given the samples of whole
	// slices in order, with the index of the first and the whole volume's shape. It must not keep the samples.
	// Its first call has none, and comes before any slice is made, so that it can allocate or refuse.
	Sink func(samples []byte, first int, shape []int) error
}

// Saved tells what [Plan.Save] did.
type Saved struct {
	// Record is what was stored with the output: the parameters, version, device and run id.
	Record map[string]any
	// Axis is the one used. It differs from [Info.Axis] if a folder's first run found another.
	Axis float64
	// Shape is that of the whole output, all shards together.
	Shape []int
	// Written counts this call's slices, and Kept those of its share that were there already.
	Written, Kept int
	// Missing counts the slices that are left to other shards.
	Missing int
	// Clipped counts the voxels of this call's slices that lay beyond an integer type's range.
	Clipped int
	Repairs Repairs
}

// Save reconstructs to a file whose extension is .npy, .tif or .h5, to an OME-Zarr store if it is .zarr, or to a
// folder with one TIFF for each slice if path ends in a separator or is a folder. A store resumes and shards as a
// folder does. A file, a slice or a chunk appears whole or not at all.
// NPY has no place for the record, which goes beside it in path + ".json".
func (p *Plan) Save(ctx context.Context, path string, opts SaveOptions) (Saved, error) {
	j := p.job // a copy, which a folder that is continued adjusts
	var err error
	opts.FirstRow, opts.EndRow, err = j.rowsOf(opts.FirstRow, cmp.Or(opts.EndRow, j.scan.binning().storedRows))
	if err := errors.Join(err, opts.checkSweep(), opts.checkSamples(), j.checkSweep(opts.Sweep), j.checkShards(opts.Shards)); err != nil {
		return Saved{}, err
	}
	if len(opts.Sweep) > 0 {
		opts.FirstRow = (opts.FirstRow + opts.EndRow) / 2
		opts.EndRow = opts.FirstRow + 1
	}
	if opts.Sink == nil {
		j.opts.TempDir = cmp.Or(j.opts.TempDir, rowcache.DirBeside(path))
	}
	j.shareMemory(opts.Shards)
	j.conversion = opts.conversion()
	switch opts.Type {
	case Uint16:
		return save[uint16](ctx, &j, path, opts)
	case Uint8:
		return save[uint8](ctx, &j, path, opts)
	default:
		return save[float32](ctx, &j, path, opts)
	}
}

// save takes options whose rows are the job's own.
func save[T volume.Sample](ctx context.Context, j *job, path string, opts SaveOptions) (Saved, error) {
	writer, record, err := openOutput[T](ctx, j, path, opts)
	if err != nil {
		return Saved{}, err
	}
	defer writer.Abort()

	saved := Saved{Record: record.Flat(), Axis: record.Axis, Shape: j.outputShape(opts), Written: len(writer.Missing())}
	put := func(slices []byte, _ int) error { return writer.Put(ctx, view[T](slices)) }
	if len(opts.Sweep) > 0 {
		saved.Repairs, err = j.sweep(ctx, put, opts.FirstRow, opts.Sweep)
	} else {
		var rows []int
		for _, index := range writer.Missing() {
			rows = append(rows, opts.FirstRow+index)
		}
		if opts.Preview != "" && len(rows) > 0 && j.chain().windowed() < 0 { // a window's halo is too much to keep
			j.watch = &rowWatch{row: rows[len(rows)/2]}
		}
		saved.Repairs, err = j.stream(ctx, put, rows)
	}
	if err != nil {
		return Saved{}, err
	}
	others, err := writer.Commit(ctx)
	if err != nil {
		return Saved{}, err
	}
	saved.Kept, saved.Missing, saved.Clipped = others.Kept, others.Missing, j.reportClipped(saved.Written)
	return saved, nil
}

// Check reports whether the options go together and path can be written, as Save does first.
// It lets a program refuse before it opens a device or a scan.
func (o SaveOptions) Check(path string) error {
	if err := errors.Join(o.checkSweep(), o.checkSamples()); err != nil {
		return err
	}
	return o.forWriter().Check(path)
}

func (o SaveOptions) checkSweep() error {
	if len(o.Sweep) > 0 && o.forWriter().Continues() {
		return errors.New("a sweep cannot be resumed or cut into shards")
	}
	return nil
}

func (o SaveOptions) forWriter() volume.Options {
	return volume.Options{
		Force: o.Force, Resume: o.Resume, Shard: o.Shard, Shards: o.Shards, Preview: o.Preview, Progress: o.Progress,
		Sink: o.Sink,
	}
}

// openOutput starts the output. If that continues a folder, the job takes on the folder's arithmetic, axis and range.
func openOutput[T volume.Sample](ctx context.Context, j *job, path string, opts SaveOptions) (volume.Writer[T], volume.Record, error) {
	writing := opts.forWriter()
	writing.Panels = func() ([]*image.Gray, error) { return j.drawEvidence(ctx) }
	writing.Inputs = j.scan.inputs
	writing.SetAside = func(path string) {
		j.warn(ForeignSetAside, values{"path": path}, "a file that no job wrote had a slice's name, and is kept as %s.", path)
	}
	if writing.Continues() {
		if earlier, err := volume.ReadRecord(path); err == nil { // Open reports any other
			j.adopt(earlier)
		}
	}
	if c := j.conversion; c != nil && c.low == c.high {
		err := writing.Check(path) // before the work
		if err == nil {
			err = j.findRange(ctx)
		}
		if err != nil {
			return nil, volume.Record{}, err
		}
	}
	writer, record, err := volume.Open[T](path, j.outputShape(opts), j.newRecord(opts), writing)
	if err != nil {
		return nil, record, err
	}
	j.adopt(record)
	return writer, record, nil
}

// adopt takes what a folder's first run found in place of this run's own findings, which another device or release
// may have made otherwise. What was given stays, so that the folder can refuse it.
func (j *job) adopt(record volume.Record) {
	j.formatVersion = record.FormatVersion
	j.conversion.adopt(record.Parameters)
	if j.opts.Axis == nil && record.AxisFound && record.Axis != j.info.Axis {
		j.note(AxisFromFolder, values{"axis": record.Axis}, "Using the axis that the folder was started with, %.2f.", record.Axis)
		j.info.Axis = record.Axis
		j.settleSlice()
	}
	if tilt, ok := record.Parameters["tilt"].(float64); ok && j.opts.FindTilt && math.Abs(tilt) <= maxTiltDegrees {
		j.info.Tilt = tilt
	}
	if record.OpenBeam > 0 && j.info.OpenBeam > 0 && !j.opts.Normalised {
		j.info.OpenBeam = record.OpenBeam
	}
	j.overlaps = j.opts.HalfAcquisition || record.Parameters["overlap_weights"] == true
}

func (j *job) outputShape(opts SaveOptions) []int {
	switch {
	case len(opts.Sweep) > 0:
		return []int{len(opts.Sweep), j.info.Height, j.info.Width}
	case j.scan.isSinogram():
		return []int{j.info.Height, j.info.Width}
	}
	return []int{opts.EndRow - opts.FirstRow, j.info.Height, j.info.Width}
}

// newRecord knows the scan by its content and not its path, which may differ between machines.
func (j *job) newRecord(opts SaveOptions) volume.Record {
	parameters, b := j.chain().parameters(), j.scan.binning()
	maps.Copy(parameters, j.conversion.parameters())
	parameters["scan_shape"] = []int{j.scan.projections.count, b.storedRows, b.storedBins}
	parameters["scan_digest"] = j.scanDigest
	parameters["rows"] = []int{opts.FirstRow * b.Rows, opts.EndRow * b.Rows}
	parameters["slice_shape"] = []int{j.info.Height, j.info.Width}
	if len(opts.Sweep) > 0 {
		parameters["sweep"] = slices.Clone(opts.Sweep)
	}
	return volume.Record{
		FormatVersion: j.formatVersion, RunID: uuid.NewString(), Version: version.Module(), Device: j.dev.Info().Name,
		Input: j.scan.path, Axis: j.info.Axis, AxisFound: j.opts.Axis == nil, OpenBeam: j.info.OpenBeam,
		Parameters: parameters,
	}
}

// FolderStatus is how far the job in a folder has come.
type FolderStatus struct {
	RunID string
	Axis  float64
	// Slices is how many the finished job has.
	Slices int
	// Missing names, in order, the files that are absent, cut short, or not made as the record says.
	Missing []string
}

// CheckFolder compares a folder or store that [Plan.Save] wrote with its record. It reads headers only, and needs
// neither the scan nor a device.
func CheckFolder(dir string) (FolderStatus, error) {
	record, count, missing, err := volume.Status(dir)
	return FolderStatus{RunID: record.RunID, Axis: record.Axis, Slices: count, Missing: missing}, err
}

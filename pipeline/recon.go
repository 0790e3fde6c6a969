package pipeline

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/internal/slab"
	"github.com/scoria/scoria/ops/tomo"
)

// ReconOptions are the options of [NewRecon]. The zero value suits a raw scan that records its angles.
type ReconOptions struct {
	// Angles has one angle for each projection, in radians and in any order. Nil takes the scan's own.
	Angles []float64
	// Axis is the rotation axis's detector column, with bin centres at whole numbers. Nil finds it.
	Axis *float64

	// NoLog is for a scan that holds line integrals already.
	NoLog bool
	// AirBins, if not 0, subtracts from each projection row its mean over that many bins at both ends.
	AirBins int
	// Rings, if set, removes rings with [tomo.RemoveRings].
	Rings *tomo.RingOptions
	// Filter is as for [tomo.Filter], except that the default padding is [tomo.EdgePadding].
	Filter tomo.FilterOptions

	// Method is how the filtered rows are backprojected. Empty means [tomo.Direct].
	Method tomo.Method
	// Height, Width and Grid are as in [tomo.Geometry].
	Height, Width int
	Grid          tomo.Grid
	// NoCircle keeps the pixels that are more than half the detector's width from the axis.
	NoCircle bool

	// MemoryBytes bounds the buffers of one job, on the host and the device together. Zero means 4 GiB.
	MemoryBytes int
	// SlabRows is how many detector rows are on the device at a time. Zero chooses. Results do not depend on it.
	SlabRows int

	// Notify, if set, hears in sentences what was found and assumed. Those that call for a look at the
	// result begin with "Warning: ".
	Notify func(message string)
}

// Recon reconstructs a raw scan: flat and dark fields, repair of bad pixels, the logarithm, ring removal, filter,
// backprojection and mask, as one program for each slab of detector rows. Each row gives one slice.
//
// It holds memory only while a method runs, so it needs no closing. It is safe for concurrent use if Notify is.
type Recon struct {
	dev      *engine.Device
	scan     *Scan
	opts     ReconOptions
	geometry tomo.Geometry
	info     ReconInfo
	memory   memoryPlan
	sample   string // a digest of some of the scan's pixels
}

// ReconInfo is what [NewRecon] found and chose.
type ReconInfo struct {
	// Axis is the one given or found.
	Axis float64
	// AxisDoubt says why an axis that was found is not to be trusted, or is empty.
	AxisDoubt string
	// OpenBeam is the level that a scan with no flats is divided by, or 0.
	OpenBeam float64
	// Height and Width are a slice's.
	Height, Width int
	SlabRows      int
	// DeviceBytes is the part of MemoryBytes that is set aside for the device.
	DeviceBytes int
}

// NewRecon checks the options, and reads a few dozen projections to find the axis and, for a scan with no
// flats, the open beam. Both depend on the whole detector and not on the rows that are later asked for.
// The device and the scan must stay open while the Recon is used.
func NewRecon(ctx context.Context, dev *engine.Device, scan *Scan, opts ReconOptions) (*Recon, error) {
	if dev == nil || scan == nil || scan.bins == 0 {
		return nil, named("NewRecon", errors.New("want a device from engine.Open, and a scan from OpenScan or NewScan"))
	}
	opts.Filter.Padding = cmp.Or(opts.Filter.Padding, tomo.EdgePadding)
	opts.Filter.Response = slices.Clone(opts.Filter.Response)
	if opts.Rings != nil {
		opts.Rings = new(*opts.Rings)
	}
	r := &Recon{dev: dev, scan: scan, opts: opts}
	r.notef("%s", scan.describe())
	if scan.file != nil {
		for _, warning := range scan.file.Warnings {
			r.notef("Warning: %s.", warning)
		}
	}
	if err := r.settleGeometry(); err != nil {
		return nil, err
	}
	if err := r.planMemory(); err != nil {
		return nil, err
	}
	// An empty slab meets every check of the ops, and compiles nothing.
	trial, err := dev.Record(func(rec *engine.Recorder) {
		r.recordSlab(rec, nil, engine.Scratch[float32](rec, 0, r.slabRowLen()), r.info.Axis, new(repairTally))
	})
	if err != nil {
		return nil, err
	}
	trial.Close()
	if err := r.survey(ctx); err != nil {
		return nil, err
	}
	return r, nil
}

func (r *Recon) notef(format string, args ...any) {
	if r.opts.Notify != nil {
		r.opts.Notify(fmt.Sprintf(format, args...))
	}
}

func (r *Recon) settleGeometry() error {
	angles := slices.Clone(r.opts.Angles)
	if angles == nil {
		own, note, err := r.scan.Angles("")
		if err != nil {
			return err
		}
		angles = own
		r.notef("%s", note)
	}
	if len(angles) != r.scan.projections.count {
		return fmt.Errorf("there are %d angles for %d projections", len(angles), r.scan.projections.count)
	}
	r.geometry = tomo.Geometry{Bins: r.scan.bins, Angles: angles, Height: r.opts.Height, Width: r.opts.Width, Grid: r.opts.Grid}
	if r.opts.Axis != nil {
		r.info.Axis = *r.opts.Axis
	}
	r.info.Height, r.info.Width = r.geometry.SliceShape()
	return r.geometryAt(r.info.Axis).Check()
}

func (r *Recon) geometryAt(axis float64) tomo.Geometry {
	g := r.geometry
	g.Axis = []float64{axis}
	return g
}

// Info returns what was found and chosen.
func (r *Recon) Info() ReconInfo { return r.info }

// Stream reconstructs the detector rows [first, end), reading, computing and calling sink at the same time.
// sink gets whole slices in order, with the detector row of the first, from a goroutine of its own.
// Its errors are returned as they are.
func (r *Recon) Stream(ctx context.Context, sink Sink, first, end int) (Repairs, error) {
	if err := errors.Join(r.checkRows(first, end), checkSink(sink)); err != nil {
		return Repairs{}, err
	}
	return r.stream(ctx, func(slab []float32, at int) error { return sink(slab, first+at) }, indexRange(first, end), r.info.Axis)
}

func checkSink(sink Sink) error {
	if sink == nil {
		return errors.New("the sink is nil")
	}
	return nil
}

func (r *Recon) checkRows(first, end int) error {
	if first < 0 || first >= end || end > r.scan.rows {
		return fmt.Errorf("rows %d:%d, want at least one within the detector's 0:%d", first, end, r.scan.rows)
	}
	return nil
}

// stream gives sink the slices of some rising rows, by their positions in that list.
func (r *Recon) stream(ctx context.Context, sink Sink, rows []int, axis float64) (Repairs, error) {
	reader := newScanReader(r.scan, indexRange(0, r.scan.projections.count), rows, r.memory.heldRows)
	if passes, needed := reader.passes(); passes > 1 {
		r.notef("Warning: the scan is compressed in chunks of many rows, and the memory holds %d of the %d needed, "+
			"so each chunk is decompressed %d times. With %s of memory it would be once.",
			r.memory.heldRows, needed, passes, formatBytes(r.memoryToHold(needed)))
	}
	// Even a short job gets a few slabs, so that its reading and writing overlap its work.
	slabRows := cmp.Or(r.opts.SlabRows, min(r.info.SlabRows, slabMultiple*(1+len(rows)/(16*slabMultiple))))
	var tally repairTally
	runner := slab.NewRunner(r.dev, slab.Chain[float32, float32]{
		DstLen: r.info.Height * r.info.Width, SrcLen: reader.rowLen(),
		Record: func(rec *engine.Recorder, dst, src *engine.Tensor[float32], rows int) {
			r.recordSlab(rec, dst.Reshape(rows, r.info.Height, r.info.Width), src.Reshape(rows, -1), axis, &tally)
		},
	}, slabRows)
	defer runner.Close()
	fill := func(ctx context.Context, dst []float32, first, _ int) error { return reader.read(ctx, dst, first) }
	if err := runner.Stream(ctx, slab.Sink[float32](sink), fill, len(rows)); err != nil {
		return Repairs{}, err
	}
	return r.reportRepairs(&tally, len(rows)), nil
}

func (r *Recon) recordSlab(rec *engine.Recorder, dst, slab *engine.Tensor[float32], axis float64, tally *repairTally) {
	tomo.Backproject(rec, dst, r.recordSinograms(rec, slab, tally), r.geometryAt(axis),
		tomo.BackprojectOptions{Method: r.opts.Method, Circle: !r.opts.NoCircle})
}

// slabRowLen is the length of one row's share of a scanReader's slab.
func (r *Recon) slabRowLen() int {
	return (r.scan.projections.count + len(r.scan.fields())) * r.scan.bins
}

// unpack views a scanReader's slab of all the projections, or of some.
func (r *Recon) unpack(slab *engine.Tensor[float32]) (counts *engine.Tensor[float32], opts tomo.CorrectOptions) {
	rows, bins := slab.Shape()[0], r.scan.bins
	projections := slab.Shape()[1]/bins - len(r.scan.fields())
	rest := slab.Reshape(slab.Len())
	next := func(shape ...int) *engine.Tensor[float32] {
		part := rest.Slice(0, product(shape))
		rest = rest.Slice(part.Len(), rest.Len())
		return part.Reshape(shape...)
	}
	counts = next(rows, projections, bins)
	opts = tomo.CorrectOptions{FlatPositions: r.scan.flatPositions, OpenBeam: r.info.OpenBeam, NoLog: r.opts.NoLog, AirBins: r.opts.AirBins}
	if r.scan.darks != nil {
		opts.Darks = next(rows, bins)
	}
	if len(r.scan.flats) > 0 {
		opts.Flats = next(rows, len(r.scan.flats), bins)
	}
	return counts, opts
}

// recordSinograms turns a slab into filtered sinograms, in place. Each run adds to tally.
func (r *Recon) recordSinograms(rec *engine.Recorder, slab *engine.Tensor[float32], tally *repairTally) *engine.Tensor[float32] {
	sinograms, opts := r.unpack(slab)
	opts.Repairs = engine.Scratch[uint32](rec, 2)
	tomo.Correct(rec, sinograms, sinograms, opts)
	rec.Check(opts.Repairs, tally.add)
	if r.opts.Rings != nil {
		tomo.RemoveRings(rec, sinograms, sinograms, *r.opts.Rings)
	}
	tomo.WeighAngles(rec, sinograms, sinograms, r.geometry.Angles)
	return tomo.Filter(rec, sinograms, sinograms, r.opts.Filter)
}

func (r *Recon) runOnce(ctx context.Context, build func(*engine.Recorder)) error {
	program, err := r.dev.Record(build)
	if err != nil {
		return err
	}
	defer program.Close()
	return program.Run(ctx)
}

package recon

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/internal/files/scanfile"
	"github.com/scoria/scoria/internal/files/volume"
	"github.com/scoria/scoria/ops/tomo"
)

// Options are the options of [NewPlan]. The zero value suits a raw scan that records its angles.
type Options struct {
	// Angles has one angle for each projection, in radians and in any order. Nil takes the scan's own.
	Angles []float64
	// Axis is the rotation axis's detector column, with bin centres at whole numbers. Nil finds it.
	// If a file says that its frames are flipped, this is a column of the frames as they are stored.
	Axis *float64
	// Tilt is by how many degrees the axis leans, positive if its column grows with the row in the stored frames.
	// Axis is then its column at the middle row. FindTilt measures it instead. With neither, a tilt is warned of.
	Tilt     *float64
	FindTilt bool
	// HalfAcquisition is for a full turn with the axis off centre. It widens the default slice, and the circle,
	// to the reach of the detector's far end.
	HalfAcquisition bool

	// Projections chooses among the scan's projections, and Skip lists any to leave out as if they had no beam.
	// Both count from the scan's first, and Angles still has an angle for each of the scan's.
	Projections Range
	Skip        []int

	// Energy is the beam's, in keV. DetectorDistance, from the axis, and PixelSize are in metres.
	// Where a step needs one that is zero, it is read from the scan's file.
	Energy, DetectorDistance, PixelSize float64

	// SourceDistance, from the source to the axis in metres, selects a cone beam, or a fan beam for one sinogram.
	// It needs DetectorDistance and PixelSize. See [tomo.Beam] for the geometry: slice k is level with row k, and a
	// voxel is PixelSize * SourceDistance / (SourceDistance + DetectorDistance).
	SourceDistance float64
	// CentreRow is the row that is level with a cone's source, counted as slices are. Nil means the middle.
	CentreRow *float64

	// Unit, if set, is "cm", "mm" or "um": values are then per that length, and not per pixel of the file.
	// It needs PixelSize. Whenever that is given or read, the output records the size of a voxel.
	Unit string

	// Bin, if over 1, averages the counts of so many by so many detector pixels. Axes and rows stay in the file's own
	// pixels, and values per one of those. Height, Width, AirBins and filters' sizes count binned pixels.
	Bin int
	// FirstColumn and EndColumn choose the stored columns [FirstColumn, EndColumn). An EndColumn of 0 means the rest.
	FirstColumn, EndColumn int

	// Monitor divides each frame, less its dark, by the beam monitor that a NeXus file has in control/data.
	Monitor bool
	// Normalised is for a scan that holds transmissions already. Any darks and flats that it has are not used.
	Normalised bool
	// NoLog is for a scan that holds line integrals already.
	NoLog bool
	// AirBins, if not 0, subtracts from each projection row its mean over that many bins at both ends.
	AirBins int
	// Zingers removes zingers with [tomo.RemoveZingers], whose threshold is ZingerThreshold.
	Zingers         bool
	ZingerThreshold float64
	// Paganin, if not 0, is the δ/β with which [tomo.RetrievePhase] retrieves the phase. It needs Energy,
	// DetectorDistance and PixelSize. Memory and slabs then move the result, by under 1e-4.
	Paganin float64
	// Rings, if set, removes rings with [tomo.RemoveRings]. Its axis is the plan's.
	Rings *tomo.RingOptions
	// Filter is as for [tomo.Filter], except that the default padding is [tomo.EdgePadding].
	Filter tomo.FilterOptions

	// Solver, if set, iterates in place of filtered backprojection. It solves for all that the detector sees, and a cone
	// beam's whole volume at once, whichever rows are asked for. Its Circle and Radius stay 0: see NoCircle.
	Solver *tomo.SolverOptions
	// Method is how the filtered rows are backprojected. Empty means [tomo.Direct].
	Method tomo.Method
	// Height, Width and Grid are as in [tomo.Geometry].
	Height, Width int
	Grid          tomo.Grid
	// NoCircle keeps the pixels that are more than half the detector's width from the axis.
	NoCircle bool

	// MemoryBytes bounds the buffers of one job, on the host and the device together. Zero means two thirds
	// of what the machine and the process's limits leave on Linux, and 4 GiB elsewhere.
	MemoryBytes int
	// TempDir is for a file of decompressed rows, if they do not fit in that memory. Empty means beside the output
	// of [Plan.Save], or the system's folder for [Plan.Stream], unless those are in memory themselves.
	TempDir string
	// SlabRows is how many detector rows, and slices, are on the device at a time. Zero chooses. Results do not depend on it.
	SlabRows int

	// OnEvent, if set, hears what was found and assumed.
	OnEvent func(Event)
	// Notify, if set, hears the same in sentences. Those that call for a look at the result begin with "Warning: ".
	Notify func(message string)
}

// clone shares no memory with the caller's options.
func (o Options) clone() Options {
	o.Angles = slices.Clone(o.Angles)
	o.Filter.Response = slices.Clone(o.Filter.Response)
	if o.CentreRow != nil {
		o.CentreRow = new(*o.CentreRow)
	}
	if o.Solver != nil {
		o.Solver = new(*o.Solver)
	}
	if o.Rings != nil {
		o.Rings = new(*o.Rings)
	}
	return o
}

// A Plan reconstructs one scan with one set of options.
//
// It keeps what NewPlan decompressed for its first run, and otherwise holds memory only while a method runs. It needs
// no closing, and is safe for concurrent use if OnEvent and Notify are.
type Plan struct{ job job }

// Info is what [NewPlan] found and chose.
type Info struct {
	// Axis is the one given or found.
	Axis float64
	// Tilt is the one given or found, in degrees, or 0.
	Tilt float64
	// AxisDoubt says why an axis that was found is not to be trusted, or is empty.
	AxisDoubt string
	// OpenBeam is the level that a scan with no flats is divided by, or 0.
	OpenBeam float64
	// Height and Width are a slice's.
	Height, Width int
	SlabRows      int
	// MemoryBytes is the bound that was given or chosen.
	MemoryBytes int
	// DeviceBytes is the part of MemoryBytes that is set aside for the device, with the buffers that it maps.
	DeviceBytes int
}

// job is all that stages are made from. Surveys write to it inside NewPlan. After that it stays as it is,
// and a run that continues a folder adjusts a copy.
type job struct {
	dev        *engine.Device
	scan       *Scan
	opts       Options // with the angles filled in
	info       Info
	scanDigest string
	monitor    scanfile.Monitor // if it is used
	// chosen has the file's number for each of the job's projections. skipped counts among the job's, and rises.
	chosen, skipped []int
	fields          fieldChoice
	sweptRow        *int          // the row of a sweep
	overlaps        bool          // whether overlapStage is on
	axisCurve       []float64     // of the search, if there was one
	watch           *rowWatch     // for a run with a preview
	conversion      *conversion   // for a run that saves integers
	solved          *solvedVolume // for a run that has a cone beam's solution already
	// formatVersion is that of the output, which decides the arithmetic. See stage.since.
	formatVersion int
	stages        []func(*job) stage
	// reader is the survey's, and nil after it. The first run takes it over from surveyed.
	reader   *scanReader
	surveyed *atomic.Pointer[scanReader]
}

// NewPlan checks the options, and reads a few dozen projections to find the axis and, for a scan with no
// flats, the open beam. Both depend on the whole detector and not on the rows that are later asked for.
// The device and the scan must stay open while the plan is used.
func NewPlan(ctx context.Context, dev *engine.Device, scan *Scan, opts Options) (*Plan, error) {
	return newPlan(ctx, dev, scan, opts, stages)
}

func newPlan(ctx context.Context, dev *engine.Device, scan *Scan, opts Options, stages []func(*job) stage) (*Plan, error) {
	if dev == nil || scan == nil || scan.bins == 0 {
		return nil, errors.New("recon.NewPlan: want a device from engine.Open, and a scan from OpenScan or NewScan")
	}
	j := &job{dev: dev, scan: scan, opts: opts.clone(), formatVersion: volume.FormatVersion, stages: stages}
	if j.info.MemoryBytes = opts.MemoryBytes; opts.MemoryBytes == 0 {
		j.info.MemoryBytes = defaultMemory()
	}
	j.describeScan()
	if err := j.settleGeometry(); err != nil {
		return nil, err
	}
	if err := j.settlePhase(); err != nil {
		return nil, err
	}
	if err := j.readMonitor(); err != nil {
		return nil, err
	}
	if err := j.checkOptions(); err != nil {
		return nil, err
	}
	j.openSurveyReader()
	if err := j.survey(ctx); err != nil {
		j.reader.cache.Close()
		return nil, err
	}
	memory, err := j.planWhole()
	if err != nil {
		j.reader.cache.Close()
		return nil, err
	}
	j.info.SlabRows, j.info.DeviceBytes = memory.slabRows, memory.DeviceBytes+memory.HostBytes
	j.reader = nil
	return &Plan{*j}, nil
}

// Info returns what was found and chosen.
func (p *Plan) Info() Info { return p.job.info }

func (j *job) describeScan() {
	s := j.scan
	format, flats, darks := "in memory", 0, 0
	var warnings []string
	if s.file != nil {
		format, warnings = string(s.file.Format), s.file.Warnings
	}
	for _, group := range s.flats {
		flats += group.count
	}
	if s.darks != nil {
		darks = s.darks.count
	}
	facts := values{
		"format": format, "projections": s.projections.count, "rows": s.rows, "bins": s.bins, "flats": flats, "darks": darks,
	}
	j.note(ScanOpened, facts, "Scan (%s): %d projections of %dx%d; flats: %d; darks: %d.",
		format, s.projections.count, s.rows, s.bins, flats, darks)
	for _, warning := range warnings {
		j.warn(ScanIncomplete, nil, "%s.", warning)
	}
}

func (j *job) settleGeometry() error {
	if j.opts.Angles == nil {
		own, note, err := j.scan.Angles("")
		if err != nil {
			return err
		}
		j.opts.Angles = own
		j.note(AngleUnit, nil, "%s", note)
	}
	if len(j.opts.Angles) != j.scan.projections.count {
		return fmt.Errorf("there are %d angles for %d projections", len(j.opts.Angles), j.scan.projections.count)
	}
	if err := j.chooseProjections(); err != nil {
		return err
	}
	if err := j.settleBinning(); err != nil {
		return err
	}
	if err := j.settleSetup(); err != nil {
		return err
	}
	if j.opts.Axis != nil {
		j.info.Axis = *j.opts.Axis
	}
	j.info.Height, j.info.Width = j.geometry().SliceShape()
	if err := j.checkGeometry(); err != nil {
		return err
	}
	return errors.Join(j.checkAxisOptions(), j.settleNormalised())
}

func (j *job) geometry() tomo.Geometry {
	return tomo.Geometry{
		Bins: j.scan.bins, Angles: j.opts.Angles, Axis: []float64{j.uprightColumn(j.info.Axis)},
		Height: j.opts.Height, Width: j.opts.Width, Grid: j.opts.Grid, Beam: j.beam(),
	}
}

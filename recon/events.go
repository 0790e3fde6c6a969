package recon

import (
	"errors"
	"fmt"
	"log/slog"

	"github.com/scoria/scoria/internal/files/angles"
	"github.com/scoria/scoria/internal/files/atomicfile"
	"github.com/scoria/scoria/internal/files/rowcache"
	"github.com/scoria/scoria/internal/files/scanfile"
	"github.com/scoria/scoria/internal/files/volume"
)

// Errors that a caller can mend, to be matched with errors.Is. An output that exists matches fs.ErrExist.
var (
	// ErrNoAngles means that a scan records no angles, so they must be given.
	ErrNoAngles = scanfile.ErrNoAngles
	// ErrAngleUnit means that angles fit more than one unit, or have an unknown one, so it must be given.
	ErrAngleUnit = angles.ErrUnitNeeded
	// ErrNoMonitor means that [Options.Monitor] is set for a scan that has none.
	ErrNoMonitor = scanfile.ErrNoMonitor
	// ErrNoBeam means that a scan has no flats and no positive counts. It may want [Options.NoLog].
	ErrNoBeam = errors.New("no open beam was found")
	// ErrMemory means that [Options.MemoryBytes] is too little for a slab.
	ErrMemory = errors.New("too little memory")
	// ErrConeMemory means that a solver's whole cone-beam problem does not fit. It is also an [ErrMemory].
	ErrConeMemory = fmt.Errorf("%w", ErrMemory)
	// ErrTempFile means that rows that did not fit in [Options.MemoryBytes] could not go to [Options.TempDir] either.
	ErrTempFile = rowcache.ErrTemporaryFile
	// ErrOtherJob means that a folder cannot be continued, since it was begun with other parameters.
	ErrOtherJob = volume.ErrOtherJob
	// ErrReplaced means that another job took over the folder while this one ran.
	ErrReplaced = volume.ErrReplaced
	// ErrOutputIsInput means that an output would replace one of the scan's files.
	ErrOutputIsInput = atomicfile.ErrIsInput
)

// An Event is something that a plan found or assumed.
type Event struct {
	Kind Kind
	// Level is slog.LevelWarn if the result calls for a look, and otherwise slog.LevelInfo.
	Level slog.Level
	// Values holds the facts of the sentence, under the names that its kind lists.
	Values map[string]any
	// Message is one or two sentences. Their wording may change between releases.
	Message string
}

// String returns the message, after "Warning: " if it is one.
func (e Event) String() string {
	if e.Level >= slog.LevelWarn {
		return "Warning: " + e.Message
	}
	return e.Message
}

// Kind says what an event is about. Later releases may add kinds.
type Kind string

// The kinds of event, with the names of their values.
const (
	ScanOpened       Kind = "scan_opened"        // format, projections, rows, bins, flats, darks
	ScanIncomplete   Kind = "scan_incomplete"    // a warning: frames were left out, or data seems to be missing
	AngleUnit        Kind = "angle_unit"         // the unit of the scan's own angles was chosen
	SettingRead      Kind = "setting_read"       // name, value in keV or metres, source in the file
	AnglesZero       Kind = "angles_zero"        // a warning: first, last projection of a run whose angles are all 0
	DetectorFlipped  Kind = "detector_flipped"   // flipped_left_right, flipped_up_down
	BeamMoves        Kind = "beam_moves"         // a warning: percent by which an unused monitor changes
	MissingWedge     Kind = "missing_wedge"      // a warning: degrees
	NotNormalised    Kind = "not_normalised"     // there are no flats, and no logarithm is taken
	OpenBeamFound    Kind = "open_beam_found"    // open_beam, first_column, last_column
	LikeIntegrals    Kind = "like_integrals"     // a warning: the counts look like line integrals
	AxisFound        Kind = "axis_found"         // axis
	AxisWeak         Kind = "axis_weak"          // a warning: axis, doubt
	AxisOffCentre    Kind = "axis_off_centre"    // a warning: axis
	AxisFromFolder   Kind = "axis_from_folder"   // axis
	ChunksReread     Kind = "chunks_reread"      // a warning: passes
	RowsSpilled      Kind = "rows_spilled"       // bytes that went through a temporary file, and its folder
	PixelsRepaired   Kind = "pixels_repaired"    // a warning if they are many: pixels, percent
	ZingersFound     Kind = "zingers_found"      // a warning: share of the pixels
	ZingersReplaced  Kind = "zingers_replaced"   // pixels
	BadColumnsFound  Kind = "bad_columns_found"  // a warning: columns summed over rows, and one such column
	BadColumnsFilled Kind = "bad_columns_filled" // the same values
	StripesFound     Kind = "stripes_found"      // a warning: stripes summed over rows, and the column of one
	PixelsIsolated   Kind = "pixels_isolated"    // a warning: pixels
	RangeFound       Kind = "range_found"        // low, high
	ValuesClipped    Kind = "values_clipped"     // a warning if a found range clips many: voxels, percent
	Solved           Kind = "solved"             // solver, iterations, residual, and the median tv_weight if that was chosen
	ForeignSetAside  Kind = "foreign_set_aside"  // a warning: path of a file that had a slice's name
)

// The kinds of event about the flats, the projections and the axis.
const (
	DarksLeftOut      Kind = "darks_left_out"     // frames
	FlatsLeftOut      Kind = "flats_left_out"     // frames, counted on through the groups
	FieldOutliers     Kind = "field_outliers"     // pixels of single darks and flats that were left out
	FieldsUnused      Kind = "fields_unused"      // a normalised scan has darks or flats
	LikeTransmissions Kind = "like_transmissions" // a warning: open_beam
	ProjectionsLost   Kind = "projections_lost"   // projections that had no beam in one or more of a run's rows
	LostGap           Kind = "lost_gap"           // a warning: degrees
	AngleGap          Kind = "angle_gap"          // a warning: degrees and from of the widest, gaps
	OverlapWeighed    Kind = "overlap_weighed"    // axis
	FarEndUnused      Kind = "far_end_unused"     // axis; the overlap is weighed, and a wider slice could be made
	TiltFound         Kind = "tilt_found"         // tilt
	TiltUnknown       Kind = "tilt_unknown"       // a warning: it was to be found, and cannot be
	AxisLeans         Kind = "axis_leans"         // a warning: tilt
)

// The kinds of event about a fan or cone beam.
const (
	BeamSpreads   Kind = "beam_spreads"    // beam, fan in degrees, magnification, voxel_size_m
	ShortScan     Kind = "short_scan"      // arc that the angles cover, and that needed, in degrees
	ArcTooShort   Kind = "arc_too_short"   // a warning: the same values
	TurnsOtherWay Kind = "turns_other_way" // a warning: match of opposite rays, and reversed_match
)

type values = map[string]any

func (j *job) note(kind Kind, facts values, format string, args ...any) {
	j.tell(Event{kind, slog.LevelInfo, facts, fmt.Sprintf(format, args...)})
}

func (j *job) warn(kind Kind, facts values, format string, args ...any) {
	j.tell(Event{kind, slog.LevelWarn, facts, fmt.Sprintf(format, args...)})
}

func (j *job) tell(event Event) {
	if j.opts.OnEvent != nil {
		j.opts.OnEvent(event)
	}
	if j.opts.Notify != nil {
		j.opts.Notify(event.String())
	}
}

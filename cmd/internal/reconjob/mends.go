package reconjob

import (
	"errors"
	"strings"

	"github.com/scoria/scoria/internal/files/atomicfile"
	"github.com/scoria/scoria/internal/files/volume"
	"github.com/scoria/scoria/recon"
)

// Mends say what to do with the flags about the libraries' errors and events, whose own messages name no flag.
// A cause is an error, for errors.Is, or a recon.Kind. The first that matches is used.
var Mends = []struct {
	Cause  any
	Advice string // a clause for an error, and a sentence for an event
}{
	{atomicfile.ErrExists, "pass --force to replace it"},
	{atomicfile.ErrIsInput, "choose another name for the output"},
	{volume.ErrHasJob, "pass --resume to finish that job, or --force to replace it"},
	{volume.ErrHasImages, "use another folder, or pass --force to write beside them"},
	{recon.ErrOtherJob, "give the same flags as then, or pass --force alone to start again"},
	{recon.ErrAngleUnit, "pass --angle-unit deg or --angle-unit rad"},
	{recon.ErrNoMonitor, "leave out --monitor, or try --air-bins"},
	{recon.ErrNoBeam, "if the scan holds line integrals, use --no-log"},
	{recon.ErrNoEnergy, "give it with --energy"},
	{recon.ErrNoDetectorDistance, "give it with --detector-distance"},
	{recon.ErrNoPixelSize, "give it with --pixel-size"},
	{recon.ErrConeMemory, "raise --memory if there is more, make it smaller with --bin, or use --solver fbp"},
	{recon.ErrMemory, "raise --memory, or lower --slab-rows or --slice-shape"},
	{recon.ErrTempFile, "give a folder with more room in --temp-dir, or raise --memory"},

	{recon.LikeIntegrals, "If it holds line integrals and not counts, use --no-log."},
	{recon.BeamMoves, "Divide by it with --monitor."},
	{recon.AnglesZero, "Give others with --angles or --angle-range."},
	{recon.ZingersFound, "Remove them with --zingers."},
	{recon.BadColumnsFound, "Interpolate them with --rings --ring-method columns."},
	{recon.StripesFound, "Remove them with --rings --ring-method all."},
	{recon.LikeTransmissions, "If so, use --normalised."},
	{recon.LostGap, "If the scan was aborted, choose the projections that were taken with --projections."},
	{recon.FarEndUnused, "For all of it, use --half-acquisition."},
	{recon.AxisLeans, "Turn it upright with --tilt auto."},
	{recon.ArcTooShort, "If they are wrong, give others with --angles or --angle-range."},
	{recon.TurnsOtherWay, "If it does, negate the angles, as in --angle-range 0:-360."},
	{recon.TiltUnknown, "Give it with --tilt DEG."},
	{recon.AxisWeak, "Compare others with --sweep, and give one with --axis."},
	{recon.ValuesClipped, "A wider --range keeps them."},
	{recon.ChunksReread, "See --memory."},
	{recon.RowsSpilled, "See --memory and --temp-dir."},
}

// WithMend gives an error's message, and the flag that mends it if there is one.
func WithMend(err error) string {
	// A lost device's message advises one of the engine's options.
	return strings.ReplaceAll(err.Error(), "Limits.SubmissionWork", "--submission-work") + MendOf(err)
}

// MendOf gives the clause to add to an error's message, which is empty if no flag mends it.
func MendOf(err error) string {
	for _, mend := range Mends {
		if cause, ok := mend.Cause.(error); ok && errors.Is(err, cause) {
			return "; " + mend.Advice
		}
	}
	return ""
}

// Mended returns an event whose message ends with the flag that mends it, if there is one.
func Mended(event recon.Event) recon.Event {
	for _, mend := range Mends {
		if mend.Cause == event.Kind {
			event.Message += " " + mend.Advice
			break
		}
	}
	return event
}

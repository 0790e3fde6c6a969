package recon

import (
	"context"

	"github.com/scoria/scoria/internal/files/scanfile"
)

// flipsSince is the first format version that undoes a detector's flips.
const flipsSince = 2

// flipStage records and reports a detector's flips. It has no step, since runs read their frames upright.
// The survey sees them as they are stored, so an axis, whether given or found, is a column of the stored frames.
func flipStage(j *job) stage {
	flips := j.flips()
	if flips == (scanfile.Flips{}) {
		return stage{name: "flips"}
	}
	facts := values{"flipped_left_right": flips.LeftRight, "flipped_up_down": flips.UpDown}
	return stage{
		name:       "flips",
		parameters: facts,
		survey: func(context.Context, *sample) error {
			j.note(DetectorFlipped, facts, "The file says that its frames are flipped %v, so they are turned back.", flips)
			return nil
		},
	}
}

func (j *job) flips() scanfile.Flips {
	if j.scan.file == nil || j.formatVersion < flipsSince {
		return scanfile.Flips{}
	}
	return j.scan.file.Flips
}

// uprightColumn returns where a column of the stored frames is in the upright, binned ones.
func (j *job) uprightColumn(stored float64) float64 {
	return j.flipColumn(j.scan.binning().fromFile(stored))
}

// storedColumn is the reverse.
func (j *job) storedColumn(upright float64) float64 {
	return j.scan.binning().toFile(j.flipColumn(upright))
}

func (j *job) flipColumn(column float64) float64 {
	if j.flips().LeftRight {
		return float64(j.scan.bins-1) - column
	}
	return column
}

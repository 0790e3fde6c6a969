package reconjob

import (
	"errors"

	"github.com/scoria/scoria/internal/units"
	"github.com/scoria/scoria/recon"
)

// beamFlags select a fan or cone beam, which also takes --detector-distance and --pixel-size.
type beamFlags struct {
	SourceDistance units.Length `placeholder:"L" help:"From the source to the axis, with its unit, as in 150mm. It selects a cone beam, or a fan beam for one sinogram."`
	CentreRow      *float64     `placeholder:"Y" help:"The detector row that is level with the source. Default: the middle."`
}

func (f beamFlags) checkBeamFlags() error {
	if f.CentreRow != nil && f.SourceDistance == 0 {
		return errors.New("--centre-row goes with --source-distance")
	}
	return nil
}

func (f beamFlags) setBeamOptions(opts *recon.Options) {
	opts.SourceDistance, opts.CentreRow = float64(f.SourceDistance), f.CentreRow
}

// Package reconjob is scoria recon apart from its terminal: its flags, what they mean, and the advice that names them.
// The command, C and Python all run it, so a flag that is added here reaches all three.
package reconjob

import (
	"cmp"
	"errors"

	"github.com/alecthomas/kong"

	"github.com/scoria/scoria/internal/units"
)

// Flags are all of a reconstruction's but the scan and the output.
type Flags struct {
	Force   bool   `help:"Replace existing outputs."`
	Preview string `placeholder:"PNG" help:"Also draw three orthogonal cuts, a sinogram before and after correction, and the axis search."`

	Flats      string `placeholder:"F" help:"Flat fields, in place of the scan's own."`
	FlatsAfter string `placeholder:"F" help:"Flat fields taken after the last projection."`
	Darks      string `placeholder:"F" help:"Dark fields, in place of the scan's own."`
	Monitor    bool   `help:"Divide each frame, less its dark, by the beam monitor of an NXtomo file."`
	Normalised bool   `help:"The scan holds transmissions: use no flats or darks."`
	NoLog      bool   `help:"Take no logarithm: the scan holds line integrals."`
	AirBins    int    `placeholder:"N" help:"Subtract from each row its mean over N bins of air at both ends."`

	artefactFlags `embed:""`

	Energy           positiveFlag `placeholder:"KEV" help:"The beam's energy. Default: the scan's own."`
	DetectorDistance units.Length `placeholder:"L" help:"From the axis to the detector, with its unit, as in 20mm. Default: the scan's own."`
	PixelSize        units.Length `placeholder:"L" help:"A pixel's width, with its unit, as in 0.65um. Default: the scan's own."`
	beamFlags        `embed:""`

	Axis       axisFlag  `default:"auto" placeholder:"X|auto" help:"The rotation axis's detector column, with bin centres at whole numbers. Default: auto."`
	Sweep      sweepFlag `placeholder:"A:B:STEP" help:"Make the middle row's slice for each axis from A to B inclusive, to choose among by eye."`
	flawFlags  `embed:""`
	AngleFlags `embed:""`
	SliceFlags `embed:""`
	Padding    string `default:"edge" enum:"zero,edge" help:"How rows are extended for the filter: ${enum}."`
	Circle     bool   `default:"true" negatable:"" help:"Zero the pixels more than half the detector's width from the axis. On by default."`

	solverFlags `embed:""`
	outputFlags `embed:""`

	Rows     rowsFlag  `placeholder:"A:B" help:"Only the detector rows from A up to, but without, B."`
	Memory   sizeFlag  `default:"auto" placeholder:"SIZE|auto" help:"The most that buffers take, on the host and the device together. Default: two thirds of what is free."`
	TempDir  string    `placeholder:"DIR" help:"Where decompressed rows go that do not fit in memory. Default: beside the output."`
	SlabRows int       `placeholder:"N" help:"Rows on the device at a time. Default: what suits the memory."`
	Resume   bool      `help:"Finish the job in a folder."`
	Shard    shardFlag `placeholder:"I/N|slurm" help:"Make part I of N, from 0, in a shared folder. slurm takes both from srun or a job array."`
}

// Validate reports flags that do not go together.
func (c *Flags) Validate() error {
	if err := cmp.Or(c.checkArtefactFlags(), c.checkOutputFlags(), c.checkBeamFlags(), c.checkSolverFlags()); err != nil {
		return err
	}
	switch continues := c.Resume || c.Shard.count > 0; {
	case c.Normalised && (c.NoLog || c.Flats != "" || c.FlatsAfter != "" || c.Darks != ""):
		return errors.New("--normalised cannot go with --no-log, --flats, --flats-after or --darks")
	case continues && c.Force:
		return errors.New("--resume and --shard keep finished slices, so they cannot go with --force")
	case continues && c.Sweep != nil:
		return errors.New("--sweep cannot go with --resume or --shard")
	}
	return c.CheckAngles()
}

// Parse reads flags as the command would, each as one argument such as "--rings" or "--axis=63.5".
func Parse(args []string) (Flags, error) {
	var f Flags
	parser, err := kong.New(&f, kong.Name("scoria recon"), kong.NoDefaultHelp(), kong.WithHyphenPrefixedParameters(true))
	if err != nil {
		return f, err
	}
	_, err = parser.Parse(args)
	return f, err
}

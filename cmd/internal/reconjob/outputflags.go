package reconjob

import (
	"fmt"
	"strings"

	"github.com/scoria/scoria/recon"
)

// outputFlags are recon's flags for what the volume covers, and what its numbers mean.
type outputFlags struct {
	Unit    string     `placeholder:"cm|mm|um" help:"Give values per this length, not per pixel. Needs the pixel size."`
	Dtype   string     `default:"float32" enum:"float32,uint16,uint8" help:"The volume's number type: ${enum}."`
	Range   valueRange `default:"auto" placeholder:"LO:HI|auto" help:"The values that become 0 and the largest integer. Default: from a dozen slices."`
	Bin     int        `default:"1" placeholder:"N" help:"Average N by N detector pixels. --axis and --rows stay in the file's own."`
	Columns rowsFlag   `placeholder:"A:B" help:"Only the detector columns from A up to, but without, B."`
}

func (f *outputFlags) checkOutputFlags() error {
	if f.Bin < 1 {
		return fmt.Errorf("--bin %d, want at least 1", f.Bin)
	}
	if f.Range != (valueRange{}) && f.Dtype == string(recon.Float32) {
		return fmt.Errorf("--range %g:%g goes with --dtype uint16 or uint8", f.Range.low, f.Range.high)
	}
	return nil
}

func (f *outputFlags) setOutputOptions(opts *recon.Options) {
	opts.Unit, opts.Bin, opts.FirstColumn, opts.EndColumn = f.Unit, f.Bin, f.Columns.first, f.Columns.end
}

// valueRange is "LO:HI", or zero for "auto".
type valueRange struct{ low, high float64 }

func (f *valueRange) UnmarshalText(text []byte) error {
	if *f = (valueRange{}); string(text) == "auto" {
		return nil
	}
	from, to, _ := strings.Cut(string(text), ":")
	low, lowOK := parseFinite(from)
	high, highOK := parseFinite(to)
	if !lowOK || !highOK || low >= high {
		return fmt.Errorf("%q, want auto, or LO:HI such as -0.001:0.01, with LO below HI", text)
	}
	*f = valueRange{low, high}
	return nil
}

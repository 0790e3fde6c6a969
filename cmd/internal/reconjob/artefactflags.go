package reconjob

import (
	"errors"
	"fmt"

	"github.com/scoria/scoria/ops/tomo"
	"github.com/scoria/scoria/recon"
)

// artefactFlags are recon's flags for zingers, phase contrast and rings.
type artefactFlags struct {
	Zingers         bool         `help:"Replace the pixels that stray photons have brightened."`
	ZingerThreshold positiveFlag `placeholder:"T" help:"How much brighter than its surroundings a zinger is, as a share. Default: 0.05."`
	Paganin         positiveFlag `placeholder:"DELTA_OVER_BETA" help:"Retrieve the phase by Paganin's method, with this ratio for the material."`
	Rings           bool         `help:"Remove rings."`
	RingMethod      *string      `enum:"sort,columns,all" placeholder:"sort|columns|all" help:"Even out narrow stripes, interpolate only the bad columns, or do both and take out wide stripes too. Default: sort."`
	RingWindow      int          `placeholder:"N" help:"The width of the sorting method's median: odd, and over twice a stripe's. Default: 21."`
}

func (f artefactFlags) checkArtefactFlags() error {
	switch {
	case f.ZingerThreshold != 0 && !f.Zingers:
		return errors.New("--zinger-threshold goes with --zingers")
	case f.RingMethod != nil && !f.Rings:
		return errors.New("--ring-method goes with --rings")
	case f.RingWindow != 0 && !f.Rings:
		return errors.New("--ring-window goes with --rings")
	}
	return nil
}

func (f artefactFlags) setArtefactOptions(opts *recon.Options) {
	opts.Zingers, opts.ZingerThreshold, opts.Paganin = f.Zingers, float64(f.ZingerThreshold), float64(f.Paganin)
	if f.Rings {
		opts.Rings = &tomo.RingOptions{Window: f.RingWindow}
	}
	if f.RingMethod != nil {
		opts.Rings.Method = tomo.RingMethod(*f.RingMethod)
	}
}

// positiveFlag is a number above 0, so that 0 can stand for a flag that is not given.
type positiveFlag float64

func (f *positiveFlag) UnmarshalText(text []byte) error {
	value, ok := parseFinite(string(text))
	if !ok || value <= 0 {
		return fmt.Errorf("%q, want a finite number above 0", text)
	}
	*f = positiveFlag(value)
	return nil
}

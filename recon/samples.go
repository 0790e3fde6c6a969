package recon

import (
	"context"
	"fmt"
	"math"
	"slices"
	"sync/atomic"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/ops/tomo"
)

// SampleType is the number type of a saved volume.
type SampleType string

// The sample types.
const (
	Float32 SampleType = "float32"
	Uint16  SampleType = "uint16"
	Uint8   SampleType = "uint8"
)

// A conversion turns a run's slices into integers. A nil one leaves them as floats.
type conversion struct {
	to        SampleType
	low, high float64
	given     bool
	clipped   atomic.Int64
}

func (o SaveOptions) checkSamples() error {
	const largest, narrowest = 1e30, 1e-30 // as tomo.Quantise takes
	switch given := o.Low != 0 || o.High != 0; {
	case !slices.Contains([]SampleType{"", Float32, Uint16, Uint8}, o.Type):
		return fmt.Errorf("the sample type %q, want %s, %s or %s", o.Type, Float32, Uint16, Uint8)
	case given && o.conversion() == nil:
		return fmt.Errorf("the range %g:%g is for %s or %s samples, not %s", o.Low, o.High, Uint16, Uint8, Float32)
	case given && !(o.High-o.Low >= narrowest && o.Low >= -largest && o.High <= largest):
		return fmt.Errorf("the range %g:%g, want one that rises by at least %g, within ±%g", o.Low, o.High, narrowest, largest)
	}
	return nil
}

func (o SaveOptions) conversion() *conversion {
	if o.Type != Uint16 && o.Type != Uint8 {
		return nil
	}
	return &conversion{to: o.Type, low: o.Low, high: o.High, given: o.Low != 0 || o.High != 0}
}

func (c *conversion) sampleBytes() int {
	switch {
	case c == nil:
		return 4
	case c.to == Uint16:
		return 2
	}
	return 1
}

func (c *conversion) parameters() values {
	if c == nil {
		return nil
	}
	return values{"dtype": string(c.to), "range": []float64{c.low, c.high}, "range_found": !c.given}
}

// adopt takes the range that a folder's first run found.
func (c *conversion) adopt(parameters values) {
	if c == nil || c.given || parameters["range_found"] != true {
		return
	}
	if ends, _ := parameters["range"].([]any); len(ends) == 2 {
		c.low, _ = ends[0].(float64)
		c.high, _ = ends[1].(float64)
	}
}

// sliceBytes is the size of one slice as a run gives it.
func (j *job) sliceBytes() int { return j.info.Height * j.info.Width * j.conversion.sampleBytes() }

// recordSlices adds the stages that make so many slices of a slab, and leaves their samples in dst.
func (j *job) recordSlices(r *engine.Recorder, dst *engine.Tensor[uint8], stages chain, s *deviceSlab, count int) {
	if j.conversion == nil {
		stages.record(r, engine.Reinterpret[float32](dst).Reshape(count, j.info.Height, j.info.Width), s)
		return
	}
	stages.record(r, nil, s)
	j.convert(r, dst, s.data)
}

// convert leaves the integers of some slices in dst.
func (j *job) convert(r *engine.Recorder, dst *engine.Tensor[uint8], floats *engine.Tensor[float32]) {
	c, shape := j.conversion, floats.Shape()
	r.Section("convert", func() {
		opts := tomo.QuantiseOptions{Low: c.low, High: c.high, Clipped: engine.Scratch[uint32](r, 1)}
		if c.to == Uint16 {
			tomo.Quantise(r, engine.Reinterpret[uint16](dst).Reshape(shape...), floats, opts)
		} else {
			tomo.Quantise(r, dst.Reshape(shape...), floats, opts)
		}
		r.Check(opts.Clipped, func(counts []uint32) error {
			c.clipped.Add(int64(counts[0]))
			return nil
		})
	})
}

// findRange reconstructs some slices from the detector's whole height, whichever rows are to be saved.
// The range holds all but the most extreme values of each, with room for the slices between them.
func (j *job) findRange(ctx context.Context) error {
	const sliceCount, mostSamples, extremeShare, room = 12, 1 << 18, 1e-4, 0.1
	if j.solvesWhole() { // the run then takes its slices from the same solution
		var err error
		if j.solved, err = j.solveWhole(ctx); err != nil {
			return err
		}
	}
	trial := *j
	trial.conversion, trial.opts.OnEvent, trial.opts.Notify = nil, nil, nil
	low, high := math.Inf(1), math.Inf(-1)
	area := j.info.Height * j.info.Width
	var samples []float32
	look := func(stack []byte, _ int) error {
		for slice := range slices.Chunk(view[float32](stack), area) {
			samples = samples[:0]
			for i := 0; i < area; i += area/mostSamples | 1 {
				if math.Abs(float64(slice[i])) <= math.MaxFloat32 {
					samples = append(samples, slice[i])
				}
			}
			slices.Sort(samples)
			if extreme := int(extremeShare * float64(len(samples))); len(samples) > 0 {
				low, high = min(low, float64(samples[extreme])), max(high, float64(samples[len(samples)-1-extreme]))
			}
		}
		return nil
	}
	if _, err := trial.stream(ctx, look, spread(j.scan.rows, sliceCount)); err != nil {
		return err
	}
	if !(high > low) { // the slices are blank
		low, high = 0, 1
	}
	// Round ends are easy to give again, and seldom differ between devices.
	margin, step := room*(high-low), math.Pow(10, math.Floor(math.Log10(high-low))-2)
	low, high = toDigits(step*math.Floor((low-margin)/step), 12), toDigits(step*math.Ceil((high+margin)/step), 12)
	j.conversion.low, j.conversion.high = low, high
	j.note(RangeFound, values{"low": low, "high": high}, "Chose the range %g:%g for %s samples.", low, high, j.conversion.to)
	return nil
}

// reportClipped returns how many values of so many slices lay beyond the range.
func (j *job) reportClipped(sliceCount int) int {
	const manyPercent = 0.1
	c := j.conversion
	if c == nil || c.clipped.Load() == 0 {
		return 0
	}
	clipped := int(c.clipped.Load())
	percent := 100 * float64(clipped) / float64(sliceCount*j.info.Height*j.info.Width)
	tell := j.note
	if percent > manyPercent && !c.given {
		tell = j.warn
	}
	tell(ValuesClipped, values{"voxels": clipped, "percent": percent},
		"%d voxels, %.2g%% of all, lay beyond the range %g:%g and were clipped.", clipped, percent, c.low, c.high)
	return clipped
}

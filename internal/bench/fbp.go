package bench

import (
	"context"
	"fmt"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/internal/reference"
	"github.com/scoria/scoria/ops/tomo"
	"github.com/scoria/scoria/pipeline"
)

func init() { register(fbpWorkloads) }

func fbpWorkloads(scale int) []Workload {
	return append([]Workload{fbpWorkload("fbp-slice", 1, 1024), fbpWorkload("fbp-volume", 16*scale, 512)},
		extra(fbpWorkload("fbp-large", 8*scale, 2048))...)
}

// fbpWorkload has side angles and side bins. Its unit is 10⁹ updates of a pixel by an angle each second.
func fbpWorkload(name string, count, side int) Workload {
	area := side * side
	return Workload{
		Name: name, About: fmt.Sprintf("%d sinograms of %d angles and %[2]d bins", count, side),
		Amount: float64(count*area*side) / 1e9, Unit: "GUPS",
		Prepare: func(_ context.Context, dev *engine.Device) (Case, error) {
			angles := tomo.HalfTurn(side)
			fbp, err := pipeline.NewFBP(dev, tomo.Geometry{Bins: side, Angles: angles}, pipeline.FBPOptions{})
			sinograms, volume := reference.Uniform(1, count*area), make([]float32, count*area)
			return Case{
				Run: func(ctx context.Context) error { return fbp.Run(ctx, volume, sinograms) },
				RelativeError: func() (worst float64) {
					const band = 16 // rows of up to 16 slices, lower in each
					for s := 0; s < count; s += 1 + count/17 {
						top := (2*s + 1) * (side - band) / (2 * count)
						scan := reference.CentredScan(side, angles, float64(side-1)/2, side, side)
						scan.Height, scan.AxisY = band, scan.AxisY-float64(top)
						want, ties := scan.Backproject(reference.RampFilter(sinograms[s*area:][:area], side, "ram-lak", false))
						worst = max(worst, reference.SliceError(volume[s*area+top*side:][:band*side], want, ties))
					}
					return worst
				},
			}, err
		},
	}
}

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
	return append([]Workload{fbpWorkload("fbp-slice", 1, 1024, tomo.Direct), fbpWorkload("fbp-volume", 16*scale, 512, tomo.Direct)},
		extra(fbpWorkload("fbp-large", 2*scale, 2048, tomo.Direct), fbpWorkload("fbp-large-fourier", 2*scale, 2048, tomo.Fourier),
			fbpWorkload("fbp-slice-fourier", 1, 1024, tomo.Fourier), fbpWorkload("fbp-volume-fourier", 16*scale, 512, tomo.Fourier))...)
}

// fbpWorkload has side angles and side bins. Its unit is 10⁹ updates of a pixel by an angle each second,
// which for the Fourier method is the rate that the direct one would need to keep up.
func fbpWorkload(name string, count, side int, method tomo.Method) Workload {
	area := side * side
	return Workload{
		Name: name, About: fmt.Sprintf("%d sinograms of %d angles and %[2]d bins", count, side),
		Amount: float64(count*area*side) / 1e9, Unit: "GUPS",
		Prepare: func(_ context.Context, dev *engine.Device) (Case, error) {
			angles := tomo.HalfTurn(side)
			fbp, err := pipeline.NewFBP(dev, tomo.Geometry{Bins: side, Angles: angles}, pipeline.FBPOptions{Method: method})
			sinograms, volume := reference.Uniform(1, count*area), make([]float32, count*area)
			return Case{
				Run: func(ctx context.Context) error { return fbp.Run(ctx, volume, sinograms) },
				RelativeError: func() (worst float64) {
					const band = 4 // rows of up to 16 slices, lower in each
					for s := 0; s < count; s += 1 + count/17 {
						top := (2*s + 1) * (side - band) / (2 * count)
						scan := reference.CentredScan(side, angles, float64(side-1)/2, side, side)
						scan.Height, scan.AxisY = band, scan.AxisY-float64(top)
						worst = max(worst, sliceError(volume[s*area+top*side:][:band*side], sinograms[s*area:][:area], scan, method))
					}
					return worst
				},
			}, err
		},
	}
}

func sliceError(got, sinogram []float32, scan reference.Scan, method tomo.Method) float64 {
	rows := reference.RampFilter(sinogram, scan.Bins, "ram-lak", false)
	if method == tomo.Fourier {
		return reference.RelativeL2(got, scan.BackprojectBandLimited(rows))
	}
	want, ties := scan.Backproject(rows)
	return reference.SliceError(got, want, ties)
}

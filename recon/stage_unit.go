package recon

import (
	"fmt"
	"strconv"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/internal/files/arrayfile"
	"github.com/scoria/scoria/ops/tomo"
)

// unitMetres has the length of each Options.Unit.
var unitMetres = map[string]float64{"cm": 1e-2, "mm": 1e-3, "um": 1e-6}

// settleUnit fills in the pixel size if a unit needs it.
func (j *job) settleUnit() error {
	const least, most = 1e-12, 1 // metres
	if j.opts.Unit != "" {
		if unitMetres[j.opts.Unit] == 0 {
			return fmt.Errorf("the unit %q, want cm, mm or um", j.opts.Unit)
		}
		if err := j.need(j.pixelSize()); err != nil {
			return err
		}
	}
	if size := j.opts.PixelSize; size != 0 && (size < least || size > most) {
		return fmt.Errorf("the pixel size is %s, want %s to %s", formatLength(size), formatLength(least), formatLength(most))
	}
	return nil
}

// voxelMetres is 0 if the pixel size is not known.
func (j *job) voxelMetres() float64 {
	return j.opts.PixelSize * float64(j.scan.binning().Columns) / j.magnification()
}

// unitFactor turns values per voxel into the output's.
func (j *job) unitFactor() float64 {
	if j.opts.Unit != "" {
		return unitMetres[j.opts.Unit] / j.voxelMetres()
	}
	return 1 / float64(j.scan.binning().Columns)
}

// unitStage makes densities per Options.Unit, or else per pixel of the file however it is binned.
// The steps after it are linear, so it scales the sinograms, and the last step still writes straight to the output.
func unitStage(j *job) stage {
	s := stage{name: "unit", parameters: values{}}
	if j.opts.PixelSize != 0 {
		s.parameters["pixel_size_m"], s.parameters[arrayfile.VoxelSizeKey] = j.opts.PixelSize, toDigits(j.voxelMetres()*1e6, 12)
	}
	if j.opts.Unit != "" {
		s.parameters["unit"] = j.opts.Unit
	}
	if factor := j.unitFactor(); factor != 1 {
		s.record = func(r *engine.Recorder, s *deviceSlab) { tomo.Scale(r, s.data, s.data, factor) }
	}
	return s
}

// toDigits rounds to so many significant decimal digits.
func toDigits(value float64, digits int) float64 {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(value, 'g', digits, 64), 64) // any such text parses
	return rounded
}

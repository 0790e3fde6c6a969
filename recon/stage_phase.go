package recon

import (
	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/ops/tomo"
)

// paganin is in the pixels of the sinograms that the stage gets.
func (j *job) paganin() tomo.Paganin {
	o := j.opts
	// By Fresnel's scaling theorem, a spreading beam gives the fringes of a parallel one at a shorter distance, magnified.
	distance := o.DetectorDistance / j.magnification()
	return tomo.Paganin{DeltaOverBeta: o.Paganin, Energy: o.Energy, Distance: distance, PixelSize: j.voxelMetres()}
}

// settlePhase fills in and checks what phase retrieval needs.
func (j *job) settlePhase() error {
	if j.opts.Paganin == 0 {
		return nil
	}
	if err := j.need(j.energy(), j.detectorDistance(), j.pixelSize()); err != nil {
		return err
	}
	if err := j.settleUnit(); err != nil { // which checks a pixel size from the file
		return err
	}
	return j.paganin().Check()
}

// phaseStage applies Paganin's filter to each projection.
func phaseStage(j *job) stage {
	if j.opts.Paganin == 0 {
		return stage{name: "paganin"}
	}
	p := j.paganin()
	phase := stage{
		name: "paganin",
		parameters: values{
			"paganin": p.DeltaOverBeta, "energy_kev": p.Energy,
			"detector_distance_m": j.opts.DetectorDistance, "pixel_size_m": j.opts.PixelSize,
		},
		halo: min(p.Reach(), j.scan.rows-1), // beyond that, the op repeats the edges by itself
	}
	if phase.halo == 0 {
		phase.record = func(r *engine.Recorder, s *deviceSlab) { tomo.RetrievePhase(r, s.data, s.data, p, tomo.PhaseOptions{}) }
		return phase
	}
	phase.onProjections = func(r *engine.Recorder, dst, src *engine.Tensor[float32], above, below int) {
		tomo.RetrievePhase(r, dst, src, p, tomo.PhaseOptions{Above: above, Below: below})
	}
	return phase
}

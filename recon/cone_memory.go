package recon

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/scoria/scoria/engine"
)

const (
	// goodConeSlices is the depth at which the kernels reach their speed. A slab is deeper, up to mostConeSlices,
	// where its band would otherwise be mostly that of its neighbours too.
	goodConeSlices, mostConeSlices = 64, 256
	// goodBandBytes go to the device at a time.
	goodBandBytes = 128 << 20
	// bandAngleMultiple is how many angles a kernel may take at a time.
	bandAngleMultiple = 8
)

// A conePlan divides a run's memory between the backprojection, the ring, and the stages that go by rows.
type conePlan struct {
	slabs []coneSlab
	// The most slices and rows of any slab, and the angles that go to the device at a time.
	slices, bandRows, angles int
	deviceBytes, hostBytes   int    // without the ring
	spillTo                  string // the folder of the ring's file, or empty if it is in memory
	byRows                   *job   // which has the rest of the memory
}

func (p conePlan) bytes() int { return p.deviceBytes + p.hostBytes }

// planCone is for some rising slices.
func (j *job) planCone(stages chain, wanted []int) (conePlan, error) {
	g, _ := j.backprojection()
	budget, limits := j.info.MemoryBytes, j.dev.Info().Limits
	byRows := j.forSinograms(g.Bins)
	leastRows, err := byRows.measure(stages, nil, min(max(j.opts.SlabRows, 1), j.scan.rows))
	if err != nil {
		return conePlan{}, err
	}

	var plan conePlan
	for depth := cmp.Or(j.opts.SlabRows, j.goodConeDepth(wanted)); ; depth /= 2 {
		plan, err = j.measureCone(j.coneSlabs(wanted, depth))
		fits := plan.bytes() <= min(budget/2, budget-leastRows.slabBytes()) && plan.deviceBytes <= limits.MemoryBytes/2
		if err == nil && fits || depth == 1 || j.opts.SlabRows > 0 {
			break
		}
	}
	if err != nil {
		return plan, err
	}
	need := plan.bytes() + leastRows.slabBytes()
	if need > budget && (plan.slices > 1 || need > smallRowBytes) {
		return plan, fmt.Errorf("%w: the memory is %s, but a slab of %d of these slices, which see up to %d detector rows, needs %s",
			ErrMemory, formatBytes(budget), plan.slices, plan.bandRows, formatBytes(need))
	}

	taken := plan.bytes()
	if ring := 4 * plan.bandRows * len(g.Angles) * g.Bins; taken+ring <= budget-max(budget/4, leastRows.slabBytes()) {
		taken += ring
	} else {
		plan.spillTo = j.tempDir()
	}
	byRows.info.MemoryBytes = max(budget-taken, leastRows.slabBytes())
	plan.byRows = byRows
	return plan, nil
}

func (j *job) goodConeDepth(wanted []int) int {
	depth := goodConeSlices
	for _, slice := range []int{wanted[0], wanted[len(wanted)-1]} {
		for s := j.coneSlab(slice, 1); depth < min(s.end-s.top, mostConeSlices); {
			depth *= 2
		}
	}
	return depth
}

// measureCone takes no slab to need more than the deepest would with the highest band.
func (j *job) measureCone(slabs []coneSlab) (conePlan, error) {
	g, _ := j.backprojection()
	highest := slices.MaxFunc(slabs, func(a, b coneSlab) int { return cmp.Compare(a.end-a.top, b.end-b.top) })
	deepest := slices.MaxFunc(slabs, func(a, b coneSlab) int { return cmp.Compare(a.count, b.count) })
	plan := conePlan{slabs: slabs, slices: deepest.count, bandRows: highest.end - highest.top}
	room := min(goodBandBytes, j.info.MemoryBytes/16, j.dev.Info().Limits.MemoryBytes/32)
	plan.angles = max(room/(4*plan.bandRows*g.Bins), 1)
	if plan.angles > bandAngleMultiple {
		plan.angles -= plan.angles % bandAngleMultiple
	}
	plan.angles = min(plan.angles, len(g.Angles))

	scratch := 0
	for _, s := range []coneSlab{slabs[0], slabs[len(slabs)-1], highest} {
		s.count = plan.slices
		footprint, err := j.dev.Measure(func(r *engine.Recorder) {
			sums := engine.Placeholder[float32](r, s.count, g.Height, g.Width)
			band := engine.Placeholder[float32](r, s.end-s.top, plan.angles, g.Bins)
			if r.Err() == nil {
				j.addAngles(r, sums, band, s, 0)
			}
		})
		if err != nil {
			return plan, err
		}
		scratch = max(scratch, footprint.Bytes())
	}
	band, samples := 4*plan.bandRows*plan.angles*g.Bins, plan.slices*j.sliceBytes()
	plan.deviceBytes, plan.hostBytes = 4*plan.slices*g.Height*g.Width+2*band+scratch, band+samples
	if j.conversion != nil {
		plan.deviceBytes += samples
	}
	return plan, nil
}

// planWhole tells how a run of every slice would divide the memory.
func (j *job) planWhole() (memoryPlan, error) {
	if j.iterates() {
		return j.planWholeSolver()
	}
	stages, all := j.chain(), []int{j.scan.rows}
	if !j.streamsCone() {
		return j.planMemory(stages, all)
	}
	cone, err := j.planCone(stages, indexRange(0, j.scan.rows))
	if err != nil {
		return memoryPlan{}, err
	}
	plan, err := cone.byRows.planMemory(stages, all)
	plan.slabRows, plan.DeviceBytes = cone.slices, plan.DeviceBytes+cone.deviceBytes
	return plan, err
}

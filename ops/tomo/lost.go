package tomo

import (
	"math"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/ops/internal/op"
)

// LostOptions are the options of [PatchLost]. For a single sinogram, the tensors have no dimension of slices.
type LostOptions struct {
	// Darks is the mean dark field, (slices, bins). Nil stands for zeros.
	Darks *engine.Tensor[float32]
	// Skip lists projections that count as lost whatever they hold.
	Skip []int
	// SkipOnly looks for no others. It suits line integrals, whose level says nothing of the beam.
	SkipOnly bool
	// Monitor, if set, is given to [DivideByMonitor] after the rows are judged and before they are copied. Dividing
	// earlier would hide that the beam was gone, and later would give a copy the gain of the row that it replaces.
	Monitor []float64

	// Lost, if set, is (slices, angles). It receives 1 for each lost row and otherwise 0, for [WeighLit].
	Lost *engine.Tensor[uint32]
	// Found, if set, has a word for each 32 angles, rounded up. Bit i%32 of word i/32 tells whether any slice
	// lost projection i.
	Found *engine.Tensor[uint32]
}

// PatchLost finds the projections that had no beam, and copies over each the nearest that had, so that steps such
// as [Correct] and [RemoveRings] meet nothing odd. [WeighLit] then leaves them out.
//
// A row is dim if its mean above the dark level is under a quarter of its sinogram's. A run of dim rows is lost if
// at either end the beam comes back fourfold in one step, since an object that turns edge-on darkens slowly. A row
// under a 200th of the mean is lost in any case. A sinogram whose mean is within its noise loses nothing.
// Each sinogram is judged by itself, so none affects another.
//
// counts is (angles, bins) or (slices, angles, bins), and angles are in radians. dst has the same shape, and may be
// counts itself. A nil dst gives scratch. It returns dst.
func PatchLost(r *engine.Recorder, dst, counts *engine.Tensor[float32], angles []float64, opts LostOptions) *engine.Tensor[float32] {
	c := op.Begin(r, "tomo.PatchLost")
	leading, bins := sinogramAt(c, "counts", counts, angles)
	n := len(angles)
	dst = sinogramOutput(c, dst, counts)
	lost := op.Output(c, "Lost", opts.Lost, append(leading, n)...)
	found := op.Output(c, "Found", opts.Found, op.CeilDiv(n, 32))
	if opts.Darks != nil {
		c.Shape("Darks", opts.Darks, append(leading, bins)...)
	}
	c.Apart("dst", dst, opts.Darks, lost, found)
	c.Apart("Lost", lost, counts, opts.Darks, found)
	for _, projection := range opts.Skip {
		if projection < 0 || projection >= n {
			c.Failf("projection %d is to be skipped, want 0 to %d", projection, n-1)
		}
	}
	if c.Failed() {
		return dst
	}
	if dst != counts {
		r.Copy(dst, counts)
	}
	r.Zero(found)
	order, stack := engine.Constant(r, turnOrder(angles, opts.Skip)), dst.Reshape(-1, n, bins)
	for from, to := range r.Split(stack.Shape()[0], floatBytes*n*bins, 2*floatBytes*n) {
		var darks *engine.Tensor[float32]
		if opts.Darks != nil {
			darks = opts.Darks.Reshape(-1, bins).Slice(from, to)
		}
		levels, means := engine.Constant(r, []float32{0, 0}), engine.Constant(r, []float32{0, 0})
		if !opts.SkipOnly {
			levels = measureLevels(r, stack.Slice(from, to), darks)
			means = rowMeans(r, levels.Reshape(-1, n))
		}
		marks, sources := lost.Reshape(-1, n).Slice(from, to), engine.Scratch[uint32](r, to-from, n)
		r.Dispatch(op.Kernel("tomo/lost_find", 0), engine.Grid{n, to - from}, struct {
			Angles int
			Search bool
		}{n, !opts.SkipOnly}, marks, levels, means, order)
		r.Dispatch(op.Kernel("tomo/lost_sources", 0), engine.Grid{n, to - from}, n, sources, marks, order, found)
		part := stack.Slice(from, to)
		if opts.Monitor != nil {
			DivideByMonitor(r, part, part, darks, opts.Monitor)
		}
		copyRows(r, part, sources)
	}
	return dst
}

// turnOrder is the table of shaders/tomo/lost_find.comp. It starts after the widest gap.
func turnOrder(angles []float64, skip []int) []uint32 {
	const skipped = 1 << 31
	marks := make([]uint32, len(angles))
	for _, projection := range skip {
		marks[projection] = skipped
	}
	order, gaps := sortAround(angles, 2*math.Pi)
	widest := len(gaps) - 1
	for k, gap := range gaps {
		if gap > 1.5*gaps[widest] { // even steps keep their start, however they are rounded
			widest = k
		}
	}
	table := make([]uint32, len(order))
	for k := range table {
		index := order[(widest+1+k)%len(order)]
		table[k] = uint32(index) | marks[index]
	}
	return table
}

// measureLevels returns the level and the noise of each row, as (slices, 2, angles). darks may be nil.
func measureLevels(r *engine.Recorder, stack, darks *engine.Tensor[float32]) *engine.Tensor[float32] {
	const work = 1024
	slices, angles, bins := stack.Shape()[0], stack.Shape()[1], stack.Shape()[2]
	levels, hasDarks := engine.Scratch[float32](r, slices, 2, angles), darks != nil
	if !hasDarks {
		darks = engine.Constant(r, []float32{0})
	}
	for from, to := range r.Split(angles, floatBytes*bins) {
		r.Dispatch(op.Kernel("tomo/lost_levels", work), engine.Grid{to - from, slices}, struct {
			Bins, Angles, FirstAngle, AllAngles int
			HasDarks                            bool
		}{bins, to - from, from, angles, hasDarks}, levels, piece{0, slices, from, to - from}.of(stack), darks)
	}
	return levels
}

func rowMeans(r *engine.Recorder, rows *engine.Tensor[float32]) *engine.Tensor[float32] {
	const threads = 64
	count, width := rows.Shape()[0], rows.Shape()[1]
	means := engine.Scratch[float32](r, count)
	r.Dispatch(op.Kernel("tomo/row_means", threads+width/threads), engine.Grid{threads, count}, width, means, rows)
	return means
}

// rowThreads share a row, in the kernels that leave most rows alone.
const rowThreads = 32

// copyRows replaces each row of a stack by the one of its sinogram that sources names.
// The stack fits one binding, or is one sinogram.
func copyRows(r *engine.Recorder, stack *engine.Tensor[float32], sources *engine.Tensor[uint32]) {
	slices, angles, bins := stack.Shape()[0], stack.Shape()[1], stack.Shape()[2]
	for from, to := range r.Split(angles, floatBytes*bins) {
		for srcFrom, srcTo := range r.Split(angles, floatBytes*bins) {
			dst, src := piece{0, slices, from, to - from}, piece{0, slices, srcFrom, srcTo - srcFrom}
			r.Dispatch(op.Kernel("tomo/lost_patch", 4+bins/rowThreads), engine.Grid{rowThreads, dst.angles, slices}, struct {
				Bins      int
				Dst, Src  [2]int
				AllAngles int
			}{bins, [2]int{from, dst.angles}, [2]int{srcFrom, src.angles}, angles}, dst.of(stack), src.of(stack), sources)
		}
	}
}

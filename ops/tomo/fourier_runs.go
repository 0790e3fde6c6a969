package tomo

import (
	"image"
	"iter"
	"math"
	"slices"

	"github.com/scoria/scoria/ops/internal/op"
)

const (
	// groupRuns is GROUP_RUNS of fourier_spread_lanes.comp, and wordsPerRun the size of a run there.
	groupRuns   = 128
	wordsPerRun = 2
	// bumpCells is how far a bump reaches from its middle cell. A canvas's border holds any bump that meets its band.
	bumpCells    = 2
	canvasBorder = 2 * bumpCells
	// blockSide is the side of the squares by which runs are ordered, so that a group's cells stay in a core's cache.
	blockSide = 32
)

// A canvas is a band of the grid with a border, on which terms are spread. Places on it are in cells.
type canvas struct {
	size, grid [2]int
	origin     [2]float64 // of the frequencies
}

func (s fourierSizes) canvasOf(firstColumn, columns int) canvas {
	return canvas{
		size: [2]int{columns + 2*canvasBorder, s.grid[1] + 2*canvasBorder}, grid: s.grid,
		origin: [2]float64{float64(canvasBorder-firstColumn) - 0.5, float64(canvasBorder + s.grid[1]/2)},
	}
}

// A halfSpoke is a spoke's terms, or their conjugates on its other side. Frequencies repeat with the grid's size, so
// it is also met one grid to the right, and one up or down.
type halfSpoke struct {
	spoke        int
	conjugate    int // 0 or 1
	right, below int // 0 or 1, and -1 to 1
	start, step  [2]float64
}

// halfSpokes gives all that may meet the canvas. steps has each spoke's two parts.
func (c canvas) halfSpokes(steps []float32) iter.Seq[halfSpoke] {
	return func(yield func(halfSpoke) bool) {
		for kind := range 2 * 2 * 3 {
			h := halfSpoke{conjugate: kind % 2, right: kind / 2 % 2, below: kind/4 - 1}
			h.start = [2]float64{c.origin[0] + float64(h.right*c.grid[0]), c.origin[1] + float64(h.below*c.grid[1])}
			side := float32(1 - 2*h.conjugate)
			for h.spoke = range len(steps) / 2 {
				h.step = [2]float64{float64(side * steps[2*h.spoke]), float64(side * steps[2*h.spoke+1])}
				if !yield(h) {
					return
				}
			}
		}
	}
}

// termsOnBand returns the range of terms whose bumps meet the band. Term 0 is its own conjugate, and counts once.
func (c canvas) termsOnBand(h halfSpoke, terms int) (first, end int) {
	least, most := float64(h.conjugate), float64(terms-1)
	for axis, start := range h.start {
		low := (canvasBorder - bumpRadius - start) / h.step[axis]
		high := (float64(c.size[axis]-1-canvasBorder) + bumpRadius - start) / h.step[axis]
		least, most = max(least, math.Ceil(min(low, high))), min(most, math.Floor(max(low, high)))
	}
	if least > most {
		return 0, 0
	}
	return int(least), int(most) + 1
}

// A termRun is up to a subgroup's worth of neighbouring terms of a half spoke.
type termRun struct {
	first, packed int32    // as runAt in the shader reads them
	low, high     [2]int32 // bound the cells that are nearest to its terms
}

// countBits are those of termRun.packed that hold the number of terms.
const countBits = 15

func (h *halfSpoke) run(first, count int) termRun {
	r := termRun{first: int32(first), packed: int32(h.spoke<<8 | (h.below+1)<<6 | h.right<<5 | h.conjugate<<4 | count)}
	for axis := range h.start {
		from := h.start[axis] + float64(first)*h.step[axis] + 0.5
		to := from + float64(count-1)*h.step[axis]
		r.low[axis], r.high[axis] = min(int32(from), int32(to)), max(int32(from), int32(to))
	}
	return r
}

// runsOn lists every term whose bump meets the band, by the block that holds its run's middle. Alternate rows of
// blocks go back, so that neighbours in the list are neighbours on the canvas.
func (c canvas) runsOn(steps []float32, terms int) []termRun {
	across := op.CeilDiv(c.size[0], blockSide)
	blocks := make([][]termRun, across*op.CeilDiv(c.size[1], blockSide))
	for h := range c.halfSpokes(steps) {
		first, end := c.termsOnBand(h, terms)
		for k := first; k < end; k += op.Lanes {
			r := h.run(k, min(op.Lanes, end-k))
			x, y := int(r.low[0]+r.high[0])/2/blockSide, int(r.low[1]+r.high[1])/2/blockSide
			if y%2 == 1 {
				x = across - 1 - x
			}
			blocks[y*across+x] = append(blocks[y*across+x], r)
		}
	}
	return slices.Concat(blocks...)
}

// reachOf bounds the cells that runs change, with one more each way for the shader's rounding.
func reachOf(runs []termRun) image.Rectangle {
	low, high := runs[0].low, runs[0].high
	for _, r := range runs {
		low = [2]int32{min(low[0], r.low[0]), min(low[1], r.low[1])}
		high = [2]int32{max(high[0], r.high[0]), max(high[1], r.high[1])}
	}
	return image.Rect(int(low[0]), int(low[1]), int(high[0])+1, int(high[1])+1).Inset(-bumpCells - 1)
}

// A round is groups of runs that change different cells, and so may share a dispatch.
type round struct {
	reaches []image.Rectangle
	words   []int32
}

// meets looks at the latest groups first, since they are the nearest.
func (r *round) meets(reach image.Rectangle) bool {
	for _, other := range slices.Backward(r.reaches) {
		if other.Overlaps(reach) {
			return true
		}
	}
	return false
}

// add fills a short group up with empty runs, which stay within its reach.
func (r *round) add(group []termRun, reach image.Rectangle) {
	r.reaches = append(r.reaches, reach)
	for _, run := range group {
		r.words = append(r.words, run.first, run.packed)
	}
	for range groupRuns - len(group) {
		r.words = append(r.words, group[0].first, group[0].packed&^countBits)
	}
}

// rounds plans the spreading of some spokes.
func (c canvas) rounds(steps []float32, terms int) (rounds []*round) {
	for group := range slices.Chunk(c.runsOn(steps, terms), groupRuns) {
		reach := reachOf(group)
		free := slices.IndexFunc(rounds, func(r *round) bool { return !r.meets(reach) })
		if free < 0 {
			free, rounds = len(rounds), append(rounds, &round{})
		}
		rounds[free].add(group, reach)
	}
	return rounds
}

package tomo

import (
	"image"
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

// A termRun is up to a subgroup's worth of neighbouring terms of a spoke, or their conjugates on its other side.
// Frequencies repeat with the grid's size, so a term is also met one grid to the right, and one up or down.
type termRun struct {
	first        int32
	spoke        int16
	count        int8
	side         int8 // 1, or -1 for conjugates
	right, below int8 // 0 or 1, and -1 to 1
}

// words is what runAt in the shader reads.
func (r termRun) words() [wordsPerRun]int32 {
	return [...]int32{r.first, int32(r.spoke)<<8 | int32(r.below+1)<<6 | int32(r.right)<<5 | int32(1-r.side)<<3 | int32(r.count)}
}

// line returns where a run's term 0 would lie, and the step from each term to the next.
func (c canvas) line(r termRun, steps []float32) (start, step [2]float64) {
	start = [2]float64{c.origin[0] + float64(int(r.right)*c.grid[0]), c.origin[1] + float64(int(r.below)*c.grid[1])}
	return start, [2]float64{float64(r.side) * float64(steps[2*r.spoke]), float64(r.side) * float64(steps[2*r.spoke+1])}
}

// placeOf returns the cell that is nearest to one of a run's terms.
func (c canvas) placeOf(r termRun, term int, steps []float32) image.Point {
	start, step := c.line(r, steps)
	k := float64(int(r.first) + term)
	return image.Pt(int(start[0]+k*step[0]+0.5), int(start[1]+k*step[1]+0.5))
}

// termsOnBand returns the first and last term on a run's line whose bump meets the band.
func (c canvas) termsOnBand(r termRun, steps []float32, terms int) (first, last float64) {
	first, last = 0, float64(terms-1)
	if r.side < 0 {
		first = 1 // term 0 is its own conjugate
	}
	start, step := c.line(r, steps)
	for axis := range start {
		low := (canvasBorder - bumpRadius - start[axis]) / step[axis]
		high := (float64(c.size[axis]-1-canvasBorder) + bumpRadius - start[axis]) / step[axis]
		first, last = max(first, math.Ceil(min(low, high))), min(last, math.Floor(max(low, high)))
	}
	return first, last
}

// runsOn lists every term whose bump meets the band.
func (c canvas) runsOn(steps []float32, terms int) (runs []termRun) {
	for line := range int8(12) {
		for spoke := range int16(len(steps) / 2) {
			r := termRun{spoke: spoke, side: 1 - line%2*2, right: line / 2 % 2, below: line/4 - 1}
			first, last := c.termsOnBand(r, steps, terms)
			for k := first; k <= last; k += op.Lanes {
				r.first, r.count = int32(k), int8(min(op.Lanes, last-k+1))
				runs = append(runs, r)
			}
		}
	}
	return runs
}

// inBlocks orders runs by the block that holds their middle. Alternate rows of blocks go back, so that neighbours in
// the list are neighbours on the canvas.
func (c canvas) inBlocks(runs []termRun, steps []float32) []termRun {
	across := op.CeilDiv(c.size[0], blockSide)
	blocks := make([][]termRun, across*op.CeilDiv(c.size[1], blockSide))
	for _, r := range runs {
		at := c.placeOf(r, int(r.count)/2, steps).Div(blockSide)
		if at.Y%2 == 1 {
			at.X = across - 1 - at.X
		}
		block := &blocks[at.Y*across+at.X]
		*block = append(*block, r)
	}
	return slices.Concat(blocks...)
}

// reach bounds the cells that runs change, with one more each way for the shader's rounding.
func (c canvas) reach(runs []termRun, steps []float32) (bounds image.Rectangle) {
	for _, r := range runs {
		for _, term := range [...]int{0, int(r.count) - 1} {
			at := c.placeOf(r, term, steps)
			bounds = bounds.Union(image.Rect(at.X, at.Y, at.X+1, at.Y+1))
		}
	}
	return bounds.Inset(-bumpCells - 1)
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
	for i := range groupRuns {
		run := group[min(i, len(group)-1)]
		if i >= len(group) {
			run.count = 0
		}
		words := run.words()
		r.words = append(r.words, words[:]...)
	}
}

// rounds plans the spreading of some spokes, whose steps are as sortSpokes gives them.
func (c canvas) rounds(steps []float32, terms int) (rounds []*round) {
	for group := range slices.Chunk(c.inBlocks(c.runsOn(steps, terms), steps), groupRuns) {
		reach := c.reach(group, steps)
		free := slices.IndexFunc(rounds, func(r *round) bool { return !r.meets(reach) })
		if free < 0 {
			free, rounds = len(rounds), append(rounds, &round{})
		}
		rounds[free].add(group, reach)
	}
	return rounds
}

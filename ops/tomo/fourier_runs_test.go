package tomo

import (
	"image"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// A race between two groups would spoil a result only now and then, so this follows the plan as the shader reads it.
func TestNoTwoGroupsOfARoundChangeTheSameCell(t *testing.T) {
	sizes, random := fourierSizes{period: 320, terms: 280, grid: [2]int{384, 256}}, rand.New(rand.NewPCG(1, 2))
	var steps []float32
	for range 300 {
		u, v := sizes.stepOf(random.Float64() * 2 * math.Pi)
		steps = append(steps, float32(u), float32(v))
	}
	c, widest := sizes.canvasOf(0, 96), 0
	for _, round := range c.rounds(steps, sizes.terms) {
		owners := map[image.Point]int{}
		for i, words := range slices.Collect(slices.Chunk(round.words, wordsPerRun)) {
			spoke, side := words[1]>>8, float64(1-words[1]>>3&2)
			right, below := float64(words[1]>>5&1), float64(words[1]>>6&3-1)
			for term := range max(words[1]&15, 1) {
				k := side * float64(words[0]+term)
				x := int(math.Round(c.origin[0] + right*384 + k*float64(steps[2*spoke])))
				y := int(math.Round(c.origin[1] + below*256 + k*float64(steps[2*spoke+1])))
				for cell := range 25 {
					at := image.Pt(x+cell%5-2, y+cell/5-2)
					if owner, taken := owners[at]; taken && owner != i/groupRuns {
						t.Fatalf("groups %d and %d both change %v", owner, i/groupRuns, at)
					}
					owners[at] = i / groupRuns
				}
			}
		}
		widest = max(widest, len(round.reaches))
	}
	if widest < 4 {
		t.Errorf("no round has more than %d groups, so the cores would be idle", widest)
	}
}

package tomo_test

import (
	"strings"
	"testing"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/internal/testkit/gputest"
	"github.com/scoria/scoria/ops/tomo"
)

// Shared memory shows which tile ran, since a larger one stages more cells.
func TestTunedTiles(t *testing.T) {
	g := tomo.Geometry{Bins: 83, Angles: tomo.HalfTurn(141), Axis: []float64{39.3}, Height: 70, Width: 91}
	rows := noise(1, 5*len(g.Angles)*g.Bins)
	sharedWith := func(tile int, limits engine.Limits) int {
		shared := make(chan int, 1)
		dev := gputest.Open(t, engine.Options{
			Variant: engine.Hardware, Limits: limits, Tuning: &engine.Tuning{BackprojectionTile: tile},
			Compiled: func(k engine.CompiledKernel) {
				if strings.HasSuffix(k.Name, "shared4") {
					shared <- k.SharedBytes
				}
			},
		})
		wantSlices(t, backproject(t, dev, rows, g, tomo.BackprojectOptions{}), rows, scanOf(g))
		return <-shared
	}
	small, large := sharedWith(16, engine.Limits{}), sharedWith(64, engine.Limits{})
	if usual := sharedWith(64, gputest.Floor); small >= usual || usual >= large {
		t.Errorf("shared bytes: %d for 16, %d for 64 where it cannot fit, and %d where it can", small, usual, large)
	}
}

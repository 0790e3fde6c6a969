package attention

import (
	"slices"

	"github.com/scoria/scoria/ops/internal/op"
)

const (
	passLevels  = 6   // PASS_LEVELS in pass.glsl: what 128 bytes of push constants hold
	passSamples = 512 // keeps a thread's loops short, and its sums accurate
)

// passParams is Params in pass.glsl.
type passParams struct {
	Rows, Heads, ItemRows, Pixels, Units int
	RowSamples, Points                   int
	FirstSample, Samples, LevelOrigin    int
	Accumulate                           bool
	Levels                               [passLevels]shaderLevel
}

// pass is one dispatch over a piece's rows: a run of their samples, against one window of pixels.
type pass struct {
	window span
	params passParams
}

// passes covers every corner of every sample once. Most problems need a single pass.
// If there are more, they accumulate, and their output must start at zero.
func (p piece) passes(units int) []pass {
	var passes []pass
	for _, window := range p.windows {
		for first := 0; first < p.rowSamples(); {
			level := first / p.points
			end := min(first+passSamples, (level+passLevels)*p.points, p.rowSamples())
			params := passParams{
				Rows: p.rows(), Heads: p.heads, ItemRows: p.itemRows(), Pixels: window.len(), Units: units,
				RowSamples: p.rowSamples(), Points: p.points,
				FirstSample: first, Samples: end - first, LevelOrigin: level * p.points,
			}
			levels := p.levels[level:op.CeilDiv(end, p.points)]
			for i, l := range levels {
				params.Levels[i] = l.within(window)
			}
			if slices.ContainsFunc(levels, func(l Level) bool { return l.meets(window) }) {
				passes = append(passes, pass{window, params})
			}
			first = end
		}
	}
	for i := range passes {
		passes[i].params.Accumulate = len(passes) > 1
	}
	return passes
}

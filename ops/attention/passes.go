package attention

import (
	"math/bits"
	"slices"

	"github.com/scoria/scoria/engine"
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
			levels := p.levels[level:ceilDiv(end, p.points)]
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

// layout is how threads divide a head's channels. See unit.glsl, value.glsl and team.glsl.
type layout struct {
	wide  bool // whether a unit is four channels or one
	units int  // in a head
	run   int  // neighbouring units that a thread loads at once
	team  int  // threads that work side by side
}

// newLayout gives each thread one load, of 16 bytes where the channel count allows,
// in a team of at most maxTeam.
func newLayout(channels int, s storage, maxTeam int) layout {
	l := layout{units: channels, run: 1}
	if perLoad := 16 / s.bytes(); channels%perLoad == 0 {
		l = layout{wide: true, units: channels / 4, run: perLoad / 4}
	}
	l.team = min(ceilPowerOfTwo(l.units/l.run), maxTeam)
	return l
}

// grid has a team along x for each of n items, and as many along y as cover the channels.
func (l layout) grid(n int) engine.Grid {
	return engine.Grid{n * l.team, ceilDiv(l.units, l.team*l.run)}
}

// kernel returns the form of a shader that suits the layout.
func (l layout) kernel(name string, work int, constants ...any) engine.Kernel {
	form := "_narrow"
	if l.wide {
		form = "_wide"
	}
	return op.Kernel("attention/"+name+form, work, constants...)
}

// Rough operation counts for engine.Kernel.Work. Memory is what costs.
const (
	sampleWork = 100 // to work out a sample's corners
	unitWork   = 32  // to load or store one unit at a scattered address
)

// warp is the largest team: on a GPU, one that fills whole cache lines even with one channel a thread.
const warp = 32

func isSoftware(r *engine.Recorder) bool { return r.Device().Info().Variant == engine.Software }

func ceilPowerOfTwo(n int) int { return 1 << bits.Len(uint(n-1)) }

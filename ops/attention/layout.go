package attention

import (
	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/ops/internal/op"
)

// Rough operation counts for engine.Kernel.Work. Memory is what costs.
const (
	sampleWork = 100 // to work out a sample's corners
	unitWork   = 32  // to load or store one unit at a scattered address
)

const (
	warp    = 32 // the largest team: on a GPU it fills whole cache lines even with one channel a thread
	abreast = 8  // ABREAST in slopes.glsl and keys.glsl, whose grids cover a multiple of that many rows
)

// form is which build of a shader runs. See unit.glsl.
type form string

const (
	narrow form = "narrow"
	wide   form = "wide"
	long   form = "long"

	narrow64 form = "narrow64"
)

// layout is how threads divide a head's channels. See unit.glsl, value.glsl and team.glsl.
type layout struct {
	cpu   bool // whether this is the software variant
	form  form
	units int // in a head
	run   int // neighbouring units that a thread loads at once
	team  int // threads that work side by side
}

// newLayout gives each thread one load, of 16 bytes where the channel count allows, in a team of at most
// maxTeam. A software driver's loads cost the same wherever they point, and its barriers are dear,
// so there each thread works alone.
func newLayout(r *engine.Recorder, channels int, s storage, maxTeam int) layout {
	info := r.Device().Info()
	l := layout{cpu: info.Variant == engine.Software, form: narrow, units: channels, run: 1, team: 1}
	if s == storedFloat64 {
		l.form = narrow64
	} else if perLoad := 16 / s.bytes(); channels%perLoad == 0 {
		l.form, l.units, l.run = wide, channels/4, perLoad/4
		if l.cpu && info.Features.Has(engine.Int64) {
			l.form = long
		}
	}
	if !l.cpu {
		l.team = min(op.CeilPowerOfTwo(l.units/l.run), maxTeam)
	}
	return l
}

// withLongRuns gives a software driver's threads as many channels as they can keep sums for,
// over which they spread the cost of finding a sample.
func (l layout) withLongRuns() layout {
	const longestRun = 8
	switch {
	case l.cpu && (l.form == narrow || l.form == narrow64):
		l.run = min(op.CeilPowerOfTwo(l.units), longestRun)
	case l.cpu:
		perLoad := l.run
		for l.run = longestRun; l.units%l.run != 0; { // a wide run must divide the units
			l.run -= perLoad
		}
	}
	return l
}

// grid has a team along x for each of n items, and as many along y as cover the channels.
func (l layout) grid(n int) engine.Grid {
	return engine.Grid{n * l.team, op.CeilDiv(l.units, l.team*l.run)}
}

func (l layout) kernel(name string, work int, constants ...any) engine.Kernel {
	return op.Kernel("attention/"+name+"_"+string(l.form), work, constants...)
}

// quads returns a tensor as a buffer of Quad or StoredUnit takes it.
func (l layout) quads(t engine.AnyTensor) engine.AnyTensor {
	if l.form == long {
		return engine.Reinterpret[uint64](t)
	}
	return t
}

package points_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/internal/testkit/gputest"
	"github.com/scoria/scoria/ops/points"
)

func TestMain(m *testing.M) { gputest.Main(m) }

// spread gives the position of point i of a cloud.
type spread func(random *rand.Rand, i int) [3]float64

func uniform(random *rand.Rand, _ int) [3]float64 {
	return [3]float64{random.Float64(), random.Float64(), random.Float64()}
}

// moved scales a spread and then shifts it.
func (s spread) moved(scale, offset float64) spread {
	return func(random *rand.Rand, i int) [3]float64 {
		p := s(random, i)
		return [3]float64{offset + scale*p[0], scale*p[1] - offset, scale * p[2]}
	}
}

// lattice has repeated points, and masses of equal distances.
func lattice(random *rand.Rand, _ int) [3]float64 {
	return [3]float64{float64(random.IntN(9)) / 8, float64(random.IntN(9)) / 8, float64(random.IntN(3)) / 8}
}

// spoilt has a coordinate that is not finite in every seventh point, from the first on.
func spoilt(random *rand.Rand, i int) [3]float64 {
	p := uniform(random, i)
	if i%7 == 0 {
		p[i%3] = []float64{math.NaN(), math.Inf(1), math.Inf(-1), -math.NaN()}[i%4]
	}
	return p
}

func onePlace(*rand.Rand, int) [3]float64 { return [3]float64{0.5, 0.5, 0.5} }

// draw returns (clouds, 3, count).
func draw[T points.Float](s spread, seed uint64, clouds, count int) []T {
	random := rand.New(rand.NewPCG(seed, 1))
	data := make([]T, clouds*3*count)
	for cloud := range clouds {
		for i := range count {
			for axis, x := range s(random, i) {
				data[(cloud*3+axis)*count+i] = T(x)
			}
		}
	}
	return data
}

// signed returns numbers from -1 to 1, with all the digits of their type.
func signed[T points.Float](seed uint64, count int) []T {
	random := rand.New(rand.NewPCG(seed, 2))
	data := make([]T, count)
	for i := range data {
		data[i] = T(2*random.Float64() - 1)
	}
	return data
}

func below[I points.Integer](seed uint64, limit, count int) []I {
	random := rand.New(rand.NewPCG(seed, 3))
	data := make([]I, count)
	for i := range data {
		data[i] = I(random.IntN(limit))
	}
	return data
}

// partOf returns one of so many equal parts.
func partOf[T any](data []T, part, parts int) []T {
	size := len(data) / parts
	return data[part*size : (part+1)*size]
}

func hasFloat64(dev *engine.Device) bool { return dev.Info().Features.Has(engine.Float64) }

// lavapipe opens one device, for a test that is too large to run in every set-up.
func lavapipe(t *testing.T, opts engine.Options) *engine.Device {
	opts.Device = gputest.Drivers[0]
	return gputest.Open(t, opts)
}

func wantIndices(t *testing.T, what string, got, want []int32) {
	t.Helper()
	for i := range want {
		if got[i] != want[i] {
			t.Errorf("%s: index %d of %d is %d, want %d", what, i, len(want), got[i], want[i])
			return
		}
	}
}

// runs reports whether a program has a kernel whose name holds a text.
func runs(t *testing.T, program *engine.Program, text string) bool {
	steps := gputest.Steps(t, program)
	return slices.ContainsFunc(steps, func(s engine.StepTime) bool { return strings.Contains(s.Name, text) })
}

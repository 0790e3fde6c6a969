package reference

import (
	"math"
	"math/rand/v2"
)

// AttentionLevel is one feature map of deformable attention.
type AttentionLevel struct{ Rows, Cols, Start int }

// Attention is the input of multi-scale deformable attention.
type Attention struct {
	Batch, Pixels, Heads, Channels, Queries, Points int

	Levels    []AttentionLevel
	Value     []float32 // [Batch, Pixels, Heads, Channels]
	Locations []float32 // [Batch, Queries, Heads, levels, Points, 2]
	Weights   []float32 // [Batch, Queries, Heads, levels, Points]
}

// Randomized returns a problem of the same sizes with values and weights in [-1, 1), and locations up to
// margin outside the maps. No sample is within 0.02 pixel of a whole coordinate, where slopes jump.
func (a Attention) Randomized(seed uint64, margin float64) Attention {
	random := rand.New(rand.NewPCG(seed, 1))
	signed := func(n int) []float32 {
		data := make([]float32, n)
		for i := range data {
			data[i] = 2*random.Float32() - 1
		}
		return data
	}
	a.Value = signed(a.Batch * a.Pixels * a.Heads * a.Channels)
	a.Weights = signed(a.Batch * a.Queries * a.Heads * len(a.Levels) * a.Points)
	a.Locations = make([]float32, 2*len(a.Weights))
	for i := range a.Locations {
		a.Place(i, random.Float64()*(1+2*margin)-margin)
	}
	return a
}

// Place sets Locations[i], moved if need be to 0.02 pixel from a whole coordinate.
func (a Attention) Place(i int, location float64) {
	level := a.Levels[i/2/a.Points%len(a.Levels)]
	size := float64([]int{level.Cols, level.Rows}[i%2])
	position := location*size - 0.5
	whole := math.Floor(position)
	a.Locations[i] = float32((whole + min(max(position-whole, 0.02), 0.98) + 0.5) / size)
}

// tap is one on-map corner of a live sample.
type tap struct {
	sample, output, value int     // indices into Weights, and of channel 0 in the output and Value
	factor, du, dv        float64 // the bilinear factor and its slopes along the location
}

func (a Attention) eachTap(visit func(tap)) {
	for sample := range a.Weights {
		row := sample / (len(a.Levels) * a.Points)
		level := a.Levels[sample/a.Points%len(a.Levels)]
		cols, rows := float64(level.Cols), float64(level.Rows)
		x, y := float64(a.Locations[2*sample])*cols-0.5, float64(a.Locations[2*sample+1])*rows-0.5
		if live := -1 < x && x < cols && -1 < y && y < rows; !live {
			continue
		}
		x0, y0 := math.Floor(x), math.Floor(y)
		alongX, alongY := [2]float64{1 - (x - x0), x - x0}, [2]float64{1 - (y - y0), y - y0}
		slope := [2]float64{-1, 1}
		for corner := range 4 {
			i, j := corner/2, corner%2
			py, px := int(y0)+i, int(x0)+j
			if px < 0 || px >= level.Cols || py < 0 || py >= level.Rows {
				continue
			}
			pixel := row/(a.Queries*a.Heads)*a.Pixels + level.Start + py*level.Cols + px
			visit(tap{
				sample: sample, output: row * a.Channels, value: (pixel*a.Heads + row%a.Heads) * a.Channels,
				factor: alongY[i] * alongX[j], du: cols * alongY[i] * slope[j], dv: rows * slope[i] * alongX[j],
			})
		}
	}
}

// Forward returns the output, [Batch, Queries, Heads·Channels].
func (a Attention) Forward() []float64 {
	output := make([]float64, a.Batch*a.Queries*a.Heads*a.Channels)
	a.eachTap(func(t tap) {
		factor := float64(a.Weights[t.sample]) * t.factor
		for d, v := range a.Value[t.value:][:a.Channels] {
			output[t.output+d] += factor * float64(v)
		}
	})
	return output
}

// Backward returns the gradients of the value, the locations and the weights.
func (a Attention) Backward(gradOutput []float32) (value, locations, weights []float64) {
	value = make([]float64, len(a.Value))
	locations, weights = make([]float64, len(a.Locations)), make([]float64, len(a.Weights))
	a.eachTap(func(t tap) {
		weight, product := float64(a.Weights[t.sample]), 0.0
		for d, g := range gradOutput[t.output:][:a.Channels] {
			value[t.value+d] += weight * t.factor * float64(g)
			product += float64(g) * float64(a.Value[t.value+d])
		}
		weights[t.sample] += t.factor * product
		locations[2*t.sample] += weight * t.du * product
		locations[2*t.sample+1] += weight * t.dv * product
	})
	return value, locations, weights
}

package axis_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/scoria/scoria/internal/reference/scansim"
	"github.com/scoria/scoria/recon/internal/axis"
)

const seeds = 12

// noisyRows gives a simulated scan's line integrals, with the noise of its photons.
func noisyRows(s scansim.Setup) func(row, projection int) []float64 {
	random, frames := rand.New(rand.NewPCG(s.Seed, 5)), map[int][]float64{}
	return func(row, projection int) []float64 {
		if frames[projection] == nil {
			frames[projection] = s.Depths(projection)
			for i, depth := range frames[projection] {
				frames[projection][i] += random.NormFloat64() / math.Sqrt(s.Photons*math.Exp(-depth))
			}
		}
		return frames[projection][row*s.Bins:][:s.Bins]
	}
}

// looseGrains lie far from the axis, with no holder to steady the match.
func looseGrains(random *rand.Rand, bins, count int) (o scansim.Object) {
	for range count {
		sin, cos := math.Sincos(2 * math.Pi * random.Float64())
		away, size := float64(bins)*(0.2+0.17*random.Float64()), float64(bins)*(0.015+0.04*random.Float64())
		o.Spheres = append(o.Spheres, scansim.Sphere{X: away * cos, Y: away * sin, Radius: size, Density: 0.3 / size})
	}
	return o
}

func TestGrainsThatMoveFastAcrossTheSeam(t *testing.T) {
	for name, c := range map[string]struct {
		angles         []float64
		bins, grains   int
		photons, slack float64
	}{
		"one grain":           {degrees(0, 4, 45), 256, 1, 30000, 0.3},
		"three grains":        {degrees(20, -4, 45), 256, 3, 30000, 0.3},
		"fewer angles":        {degrees(0, 6, 30), 200, 2, 30000, 0.3},
		"a wide detector":     {degrees(0, 3, 60), 512, 2, 30000, 0.3},
		"noise":               {degrees(0, 4, 45), 256, 2, 2000, 0.5},
		"the first four lost": {degrees(0, 1.2, 150)[4:], 256, 3, 30000, 0.3},
	} {
		worst := 0.0
		for seed := range uint64(seeds) {
			random := rand.New(rand.NewPCG(seed, 6))
			s := scansim.Setup{Object: looseGrains(random, c.bins, c.grains), Angles: c.angles, Rows: 3, Bins: c.bins, Photons: c.photons, Seed: seed}
			s.Axis = float64(c.bins)/2 + 10*random.Float64() - 5
			got := axis.NewSearch(s.Angles, s.Bins).Find(s.Rows, noisyRows(s))
			if worst = max(worst, math.Abs(got.Axis-s.Axis)); math.Abs(got.Axis-s.Axis) > c.slack || got.Doubt != "" {
				t.Errorf("%s, seed %d: %v, want %.2f; %s", name, seed, got.Axis, s.Axis, got.Doubt)
			}
		}
		t.Logf("%s: worst error %.2f", name, worst)
	}
}

func TestAnAxisNearEitherEndOfAFullTurn(t *testing.T) {
	for _, c := range []struct {
		bins, angles int
		fromEnd      float64
	}{{96, 600, 15.7}, {96, 301, 10}, {400, 720, 10}, {1024, 1800, 30}, {300, 360, 60}} {
		worst := 0.0
		for seed := range uint64(seeds) {
			s := scansim.Setup{Angles: degrees(0, 360/float64(c.angles), c.angles), Rows: 2, Bins: c.bins, Photons: 30000, Seed: seed}
			s.Object, s.Axis = scansim.Grains(seed, 0.9*(float64(c.bins)-c.fromEnd), s.Rows, 20), c.fromEnd+float64(seed%7)/7
			if seed%2 == 1 {
				s.Axis = float64(c.bins-1) - s.Axis
			}
			got := axis.NewSearch(s.Angles, s.Bins).Find(s.Rows, noisyRows(s))
			if worst = max(worst, math.Abs(got.Axis-s.Axis)); math.Abs(got.Axis-s.Axis) > 0.3 || got.Doubt != "" {
				t.Errorf("%+v, seed %d: %v, want %.2f; %s", c, seed, got.Axis, s.Axis, got.Doubt)
			}
		}
		t.Logf("%+v: worst error %.2f", c, worst)
	}
}

func TestTilt(t *testing.T) {
	for _, c := range []struct {
		angles        []float64
		rows, bins    int
		axis, degrees float64
	}{
		{degrees(0, 2.4, 75), 48, 96, 45.3, 2.5},
		{degrees(0, 2.4, 75), 24, 96, 49, -1},
		{degrees(0, 2.4, 75), 48, 96, 49, 0},
		{degrees(0, 4, 45), 16, 128, 61, 0},
		{degrees(0, 1.5, 120), 64, 128, 61, -6},
		{degrees(0, 1, 360), 40, 96, 75.5, 1.5},
	} {
		worst, least, most := 0.0, 1.0, 0.0
		for seed := range uint64(seeds) {
			s := scansim.Setup{Angles: c.angles, Rows: c.rows, Bins: c.bins, Axis: c.axis, Tilt: c.degrees, Photons: 30000, Seed: seed}
			s.Object = scansim.Grains(seed, 0.8*max(c.axis, float64(c.bins)-c.axis), c.rows, c.rows)
			search, row := axis.NewSearch(s.Angles, s.Bins), noisyRows(s)
			var heights []float64
			for y := 0; y < c.rows; y += 3 {
				heights = append(heights, float64(y)-float64(c.rows-1)/2)
			}
			guess, doubt := search.Lean(heights, func(h, projection int) []float64 { return row(3*h, projection) })
			line, gain := search.RefineTilt(guess, c.rows, row)
			got := line.Tilt * 180 / math.Pi
			worst, least, most = max(worst, math.Abs(got-c.degrees)), min(least, gain), max(most, gain)
			if math.Abs(got-c.degrees) > 0.15 {
				t.Errorf("%v°, seed %d: guess %.2f ± %.2f, then %.2f at %.2f with a gain of %.2f", c.degrees, seed, guess.Tilt*180/math.Pi, doubt*180/math.Pi, got, line.Axis, gain)
			}
		}
		t.Logf("%v°: worst error %.2f, gain %.2f to %.2f", c.degrees, worst, least, most)
	}
}

func TestGaps(t *testing.T) {
	random, scattered := rand.New(rand.NewPCG(1, 7)), make([]float64, 500)
	for i := range scattered {
		scattered[i] = math.Pi * random.Float64()
	}
	for name, c := range map[string]struct {
		angles, want []float64
		fullTurn     bool
	}{
		"a half turn":       {degrees(-90, 1, 181), nil, false},
		"six angles":        {degrees(0, 30, 6), nil, false},
		"one angle":         {degrees(0, 30, 1), nil, false},
		"a full turn":       {degrees(0, 1, 361), nil, true},
		"golden":            {degrees(0, 137.50776, 100), nil, true},
		"random":            {scattered, nil, false},
		"two gaps":          {slices.Concat(degrees(0, 1, 21), degrees(30, 1, 31), degrees(120, 1, 60)), []float64{60, 10}, false},
		"seen from the far": {slices.Concat(degrees(0, 1, 100), degrees(120, 1, 240)), nil, true},
	} {
		var got []float64
		for _, gap := range axis.Gaps(c.angles, math.Pi) {
			got = append(got, math.Round(gap.Width*180/math.Pi))
		}
		if !slices.Equal(got, c.want) || axis.FullTurn(c.angles) != c.fullTurn {
			t.Errorf("%s: gaps of %v°, want %v; full turn %v", name, got, c.want, axis.FullTurn(c.angles))
		}
	}
}

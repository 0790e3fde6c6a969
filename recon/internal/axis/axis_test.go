package axis_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/scoria/scoria/internal/reference/phantom"
	"github.com/scoria/scoria/recon/internal/axis"
)

func degrees(from, step float64, n int) (radians []float64) {
	for i := range n {
		radians = append(radians, (from+step*float64(i))*math.Pi/180)
	}
	return radians
}

// grains is an object with no symmetry, which reaches that many half widths from the axis.
func grains(random *rand.Rand, reach float64) (p phantom.Phantom) {
	for range 12 {
		sin, cos := math.Sincos(random.Float64() * 2 * math.Pi)
		away := reach * 0.75 * math.Sqrt(random.Float64())
		p = append(p, phantom.Ellipse{
			Density: 0.3 + random.Float64(), X: away * cos, Y: away * sin, Degrees: 180 * random.Float64(),
			RadiusX: reach * (0.03 + 0.2*random.Float64()), RadiusY: reach * (0.03 + 0.2*random.Float64()),
		})
	}
	return p
}

// find searches a scan that was taken at one list of angles and is said to have another.
// noise is a share of each row's peak.
func find(random *rand.Rand, p phantom.Phantom, taken, stated []float64, bins int, centre, noise float64) axis.Estimate {
	return axis.NewSearch(stated, bins).Find(1, func(_, projection int) []float64 {
		exact := p.Sinogram(taken[projection:][:1], bins, centre)
		row, peak := make([]float64, bins), float64(slices.Max(exact))
		for x, value := range exact {
			row[x] = 5 + float64(value) + noise*peak*random.NormFloat64()
		}
		return row
	})
}

func TestFindsTheAxis(t *testing.T) {
	shuffled := degrees(0, 0.5, 360)
	rand.New(rand.NewPCG(1, 1)).Shuffle(len(shuffled), func(i, j int) { shuffled[i], shuffled[j] = shuffled[j], shuffled[i] })
	for name, c := range map[string]struct {
		angles               []float64
		bins                 int
		reach, offset, noise float64
	}{
		"half turn":           {degrees(0, 0.5, 360), 301, 0.7, 30, 0.01},
		"repeated end":        {degrees(-88.2, 2, 91), 160, 0.7, 20, 0.01},
		"descending":          {degrees(180, -1, 180), 256, 0.7, 25, 0.01},
		"shuffled":            {shuffled, 256, 0.7, 25, 0.01},
		"few angles":          {degrees(0, 3, 60), 256, 0.7, 25, 0.002},
		"small":               {degrees(0, 3, 60), 48, 0.7, 5, 0.002},
		"large":               {degrees(0, 0.1, 1800), 2048, 0.7, 200, 0.01},
		"noisy":               {degrees(0, 0.25, 720), 400, 0.7, 30, 0.04},
		"wider than the view": {degrees(0, 0.5, 360), 400, 1.6, 30, 0.005},
		"200 degrees":         {degrees(10, 0.7, 286), 256, 0.7, 25, 0.02},
		"full turn":           {degrees(0, 1, 361), 256, 0.7, 25, 0.04},
		"odd full turn":       {degrees(0, 360.0/201, 201), 256, 0.7, 25, 0.02},
		"axis near the edge":  {degrees(0, 1, 360), 400, 1.5, 150, 0.01},
		"golden angle":        {degrees(0, 137.50776, 300), 256, 0.7, 25, 0.02},
	} {
		t.Run(name, func(t *testing.T) {
			worst := 0.0
			for seed := range uint64(30) {
				random := rand.New(rand.NewPCG(seed, 2))
				want := float64(c.bins-1)/2 + c.offset*(2*random.Float64()-1)
				got := find(random, grains(random, c.reach), c.angles, c.angles, c.bins, want, c.noise)
				if worst = max(worst, math.Abs(got.Axis-want)); math.Abs(got.Axis-want) > 0.5 || got.Doubt != "" {
					t.Errorf("seed %d: %v, want %.2f; %s", seed, got.Axis, want, got.Doubt)
				}
			}
			t.Logf("worst error %.2f", worst)
		})
	}
}

func TestDoubts(t *testing.T) {
	half := degrees(0, 1, 180)
	for name, c := range map[string]struct {
		taken, stated []float64
		bins          int
		reach, noise  float64
		want          string
	}{
		"nothing in view":    {half, half, 200, 1e-9, 0, "no features"},
		"only noise":         {half, half, 200, 0.7, 10, ""},
		"a full turn":        {degrees(0, 2, 180), half, 200, 0.7, 0.005, "full turn"},
		"a missing wedge":    {half[:160], half[:160], 200, 0.7, 0.005, ""},
		"a quarter turn":     {half[:90], half[:90], 200, 0.7, 0, "half turn"},
		"one projection":     {half[:1], half[:1], 200, 0.7, 0, "half turn"},
		"a one-bin detector": {half, half, 1, 0.7, 0, "16 bins"},
	} {
		for seed := range uint64(20) {
			random := rand.New(rand.NewPCG(seed, 3))
			got := find(random, grains(random, c.reach), c.taken, c.stated, c.bins, 0.45*float64(c.bins), c.noise)
			if got.Doubt == "" || !strings.Contains(got.Doubt, c.want) || !(got.Axis >= 0 && got.Axis < float64(c.bins)) {
				t.Errorf("%s, seed %d: %v with the doubt %q, want %q", name, seed, got.Axis, got.Doubt, c.want)
			}
		}
	}
}

func TestHeightsOutsideTheBeamAreOutvoted(t *testing.T) {
	angles, random := degrees(0, 1, 180), rand.New(rand.NewPCG(4, 4))
	got := axis.NewSearch(angles, 200).Find(5, func(height, projection int) (row []float64) {
		for _, value := range phantom.Head.Sinogram(angles[projection:][:1], 200, 103.3) {
			if height%4 == 0 {
				value = float32(1000 * random.NormFloat64())
			}
			row = append(row, float64(value))
		}
		return row
	})
	if math.Abs(got.Axis-103.3) > 0.2 || got.Doubt != "" {
		t.Errorf("%v, want 103.3; %s", got.Axis, got.Doubt)
	}
}

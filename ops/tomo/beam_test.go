package tomo_test

import (
	"math"
	"strings"
	"testing"

	"github.com/scoria/scoria/ops/tomo"
)

func TestImpossibleBeamsAreRefused(t *testing.T) {
	check := func(b tomo.Beam) error { return tomo.Geometry{Bins: 101, Angles: tomo.HalfTurn(3), Beam: b}.Check() }
	for _, b := range []tomo.Beam{{}, tomo.FanBeam(72), tomo.ConeBeam(72, 1)} {
		if err := check(b); err != nil {
			t.Errorf("%+v: %v", b, err)
		}
	}
	for want, b := range map[string]tomo.Beam{
		"inside the volume":      tomo.FanBeam(71),
		"source distance of -5":  tomo.FanBeam(-5),
		"source distance of NaN": tomo.FanBeam(math.NaN()),
		"no source distance":     {Rows: 4},
		"no rows":                {SourceDistance: 200, CentreRow: 3},
		"-1 detector rows":       tomo.ConeBeam(200, -1),
		"70000 slices":           {SourceDistance: 200, Rows: 4, Slices: 70000},
		"centre row +Inf":        {SourceDistance: 200, Rows: 4, CentreRow: math.Inf(1)},
		"first slice":            {SourceDistance: 200, Rows: 4, FirstSlice: 1 << 20},
	} {
		if err := check(b); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v: got %v, want %q", b, err, want)
		}
	}
}

package angles

import (
	"errors"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/scoria/scoria/internal/files/arrayfile"
	h5 "github.com/scoria/scoria/internal/testkit/hdf5test"
)

func TestRead(t *testing.T) {
	dir := t.TempDir()
	npy := func(name string, values []float64, shape ...int) string {
		path := filepath.Join(dir, name)
		if err := arrayfile.Write(path, values, shape, arrayfile.CreateOptions{}); err != nil {
			t.Fatal(err)
		}
		return path
	}
	text := filepath.Join(dir, "angles.txt")
	if err := os.WriteFile(text, []byte("0\n1\n2\n"), 0o666); err != nil {
		t.Fatal(err)
	}
	want := []float64{0, 1, 2}
	for _, path := range []string{text, npy("list.npy", want, 3), npy("column.npy", want, 3, 1)} {
		if list, err := Read(path, Selection{}); err != nil || !slices.Equal(list.Values, want) {
			t.Errorf("%s: got %v, %v", path, list, err)
		}
	}
	for path, want := range map[string]string{
		npy("table.npy", make([]float64, 4), 2, 2):  "shape (2, 2) is not a list",
		npy("empty.npy", nil, 0):                    "shape (0,) is not a list",
		npy("nan.npy", []float64{0, math.NaN()}, 2): "projection 1 is NaN",
		filepath.Join(dir, "absent.txt"):            "absent.txt",
	} {
		if _, err := Read(path, Selection{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", path, err, want)
		}
	}
}

func TestResolve(t *testing.T) {
	for _, c := range []struct {
		last                 float64
		stated, asked, taken Unit
		reason               string
	}{
		{math.Pi, Auto, Auto, Radians, "within one turn"},
		{float64(float32(2 * math.Pi)), Auto, Auto, Radians, "within one turn"},
		{-179.5, Auto, Auto, Degrees, "far more"},
		{10, Auto, Auto, Degrees, "whole numbers"},
		{3, Degrees, Auto, Degrees, "the file says so"},
		{180, Degrees, Radians, Radians, "although the file says degrees"},
	} {
		want := c.last
		if c.taken == Degrees {
			want *= math.Pi / 180
		}
		r, err := List{Values: []float64{0, c.last}, Unit: c.stated}.Resolve(c.asked)
		if err != nil || r.Unit != c.taken || !strings.Contains(r.Reason, c.reason) || math.Abs(r.Radians[1]-want) > 1e-12 {
			t.Errorf("%+v: got %+v, %v", c, r, err)
		}
	}
}

func steps(first, step float64, count int) List {
	values := make([]float64, count)
	for i := range values {
		values[i] = first + step*float64(i)
	}
	return List{Values: values}
}

func TestValuesThatFitBothUnitsAreNotGuessed(t *testing.T) {
	for name, list := range map[string]List{
		"two turns in radians":       steps(0, math.Pi/90, 360),
		"a stage that is wound up":   steps(292, math.Pi/150, 150),
		"ten turns in radians":       steps(0, math.Pi/100, 2000),
		"ten turns, with their end":  steps(1, math.Pi/100, 2001),
		"golden steps in radians":    steps(0, math.Pi/math.Phi, 90),
		"a narrow arc far from zero": steps(80, 0.25, 80),
	} {
		if r, err := list.Resolve(Auto); !errors.Is(err, ErrUnitNeeded) {
			t.Errorf("%s: taken as %v, %v", name, r.Unit, err)
		}
	}
	for _, list := range []List{steps(0, 5, 72), steps(-60, 1.5, 81), steps(3600, 0.12, 1500), steps(0, 180/math.Phi, 500)} {
		if r, err := list.Resolve(Auto); err != nil || r.Unit != Degrees {
			t.Errorf("%v...: taken as %v, %v", list.Values[:2], r.Unit, err)
		}
	}
}

func TestUnitOfADataset(t *testing.T) {
	t.Chdir(t.TempDir())
	for unit, want := range map[string]float64{"mrad": 0.18, "Degrees": math.Pi, "rad": 180, "deg/s": 0, "counts": 0} {
		h5.Write(t, "a.h5", h5.Objects{"a": h5.Dataset{Data: []float64{0, 180}, Attributes: map[string]string{"units": unit}}})
		list, err := Read("a.h5", Selection{})
		if err != nil {
			t.Fatal(err)
		}
		r, err := list.Resolve(Auto)
		if want == 0 && (!errors.Is(err, ErrUnitNeeded) || !strings.Contains(err.Error(), unit)) {
			t.Errorf("%s: got %v, want the unit named", unit, err)
		} else if want != 0 && (err != nil || r.Radians[1] != want) {
			t.Errorf("%s: got %v, %v; want %v", unit, r.Radians, err, want)
		}
	}
}

func TestAnEntryForEveryFrame(t *testing.T) {
	frames := Selection{Projections: 2, Frames: 4, Indices: []int{1, 3}}
	for _, text := range []string{"10\n20", "0\n10\n0\n20", "nan\n10\nnan\n20", "key,angle\n2,\n0,10\n1,\n0,20"} {
		if list, err := parseText(text, frames); err != nil || !slices.Equal(list.Values, []float64{10, 20}) {
			t.Errorf("%q: got %v, %v", text, list.Values, err)
		}
	}
	for text, want := range map[string]string{"1\n2\n3": "3 angles, but there are 2 projections among 4", "0\nnan\n0\n1": "line 2"} {
		if _, err := parseText(text, frames); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func TestParseRange(t *testing.T) {
	for _, c := range []struct {
		spec     string
		endpoint bool
		want     []float64
	}{
		{"0:180", false, []float64{0, math.Pi / 2}},
		{"0:180", true, []float64{0, math.Pi / 2, math.Pi}},
		{"90° : -90°", true, []float64{math.Pi / 2, 0, -math.Pi / 2}},
		{"90:180", true, []float64{math.Pi / 2}},
	} {
		if got, err := ParseRange(c.spec, len(c.want), c.endpoint); err != nil || !slices.Equal(got, c.want) {
			t.Errorf("%+v: got %v, %v", c, got, err)
		}
	}
	for _, spec := range []string{"", "180", "0:180:1", "0:nan", "inf:0", "5:5"} {
		if _, err := ParseRange(spec, 4, false); err == nil {
			t.Errorf("%q was accepted", spec)
		}
	}
}

package angles

import (
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/scoria/scoria/internal/files/arrayfile"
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
		if list, err := Read(path); err != nil || !slices.Equal(list.Values, want) {
			t.Errorf("%s: got %v, %v", path, list, err)
		}
	}
	for path, want := range map[string]string{
		npy("table.npy", make([]float64, 4), 2, 2):  "shape (2, 2) is not a list",
		npy("empty.npy", nil, 0):                    "shape (0,) is not a list",
		npy("nan.npy", []float64{0, math.NaN()}, 2): "index 1 is NaN",
		filepath.Join(dir, "absent.txt"):            "absent.txt",
	} {
		if _, err := Read(path); err == nil || !strings.Contains(err.Error(), want) {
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
		{-179.5, Auto, Auto, Degrees, "far past"},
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
	if _, err := (List{Values: []float64{0, 4 * math.Pi}}).Resolve(Auto); err == nil || !strings.Contains(err.Error(), "--angle-unit") {
		t.Errorf("two turns in radians: got %v, want a request for the unit", err)
	}
}

func TestUnknownUnitIsNotGuessed(t *testing.T) {
	list, err := NewList([]float64{0, 3141}, "mrad")
	if err != nil {
		t.Fatal(err)
	}
	if _, err := list.Resolve(Auto); err == nil || !strings.Contains(err.Error(), `"mrad"`) {
		t.Errorf("got %v, want the unit named", err)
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

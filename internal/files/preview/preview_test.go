package preview

import (
	"bytes"
	"image"
	"image/png"
	"math"
	"slices"
	"testing"
)

func TestLevels(t *testing.T) {
	nan, inf := float32(math.NaN()), float32(math.Inf(1))
	for name, c := range map[string]struct {
		data []float32
		want []uint8
	}{
		"ramp":       {[]float32{-1, 0, 1}, []uint8{0, 128, 255}},
		"not finite": {[]float32{nan, -inf, inf, 2, 4}, []uint8{0, 0, 255, 0, 255}},
		"constant":   {[]float32{0, 0}, []uint8{128, 128}},
		"all NaN":    {[]float32{nan}, []uint8{0}},
		"widest":     {[]float32{-math.MaxFloat32, math.MaxFloat32}, []uint8{0, 255}},
		"one speck":  {append(make([]float32, 5000), 1), append(make([]uint8, 5000), 255)},
	} {
		img, err := Render(Plane{c.data, 1, len(c.data)})
		if err != nil || !slices.Equal(img.Pix, c.want) {
			t.Errorf("%s: got %v, %v; want %v", name, img, err, c.want)
		}
	}
}

func TestHotPixelsKeepContrast(t *testing.T) {
	const side = 1024
	data := make([]float32, side*side)
	for i := range data {
		data[i] = float32(i % side)
	}
	data[0], data[5] = 1e9, -1e9
	img, err := Render(Plane{data, side, side})
	if err != nil {
		t.Fatal(err)
	}
	if got := img.GrayAt(side/4, 9).Y; got < 62 || got > 65 {
		t.Errorf("a quarter of the way up the ramp is %d, want about 64", got)
	}
}

func TestPanelsShareContrast(t *testing.T) {
	var file bytes.Buffer
	if err := WritePNG(&file, Plane{[]float32{0, 1, 5}, 3, 1}, Plane{[]float32{1, 2}, 1, 2}); err != nil {
		t.Fatal(err)
	}
	decoded, err := png.Decode(&file)
	if err != nil {
		t.Fatal(err)
	}
	img := decoded.(*image.Gray)
	if img.Bounds() != image.Rect(0, 0, 3+gap, 3) || img.GrayAt(0, 1).Y != 51 || img.GrayAt(1+gap, 1).Y != 51 {
		t.Errorf("got %v %v", img.Bounds(), img.Pix)
	}
}

func TestBadPlanes(t *testing.T) {
	for _, planes := range [][]Plane{nil, {{}}, {{make([]float32, 5), 2, 2}}} {
		if _, err := Render(planes...); err == nil {
			t.Errorf("%v was drawn", planes)
		}
	}
}

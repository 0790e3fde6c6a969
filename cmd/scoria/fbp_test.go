package main

import (
	"context"
	"fmt"
	"image/png"
	"io"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/scoria/scoria/internal/reference"
	"github.com/scoria/scoria/internal/testkit/gputest"
	"github.com/scoria/scoria/ops/tomo"
)

const sinoAngles, sinoBins = 10, 24

func saveText(t *testing.T, path, text string) {
	t.Helper()
	gputest.Check(t, os.WriteFile(path, []byte(text), 0o666))
}

func TestFBPFlagsReachTheResult(t *testing.T) {
	inNewFolder(t)
	sinogram := reference.Uniform(1, sinoAngles*sinoBins)
	saveArray(t, "sino.npy", sinogram, sinoAngles, sinoBins)
	var wide, narrow []float64
	typed := "Angle\r\n"
	for i := range sinoAngles {
		wide = append(wide, float64(40*i-90)*math.Pi/180)
		narrow = append(narrow, float64(40*i-90)/1000)
		typed += fmt.Sprintf("%d\r\n", 40*i-90)
	}
	saveText(t, "angles.txt", typed)
	saveArray(t, "angles.npy", wide, sinoAngles)
	scan := func(angles []float64, axis float64) reference.Scan {
		return reference.CentredScan(sinoBins, angles, axis, sinoBins, sinoBins)
	}
	half := tomo.HalfTurn(sinoAngles)
	silx := scan(half, 9.5)
	silx.Height, silx.Width, silx.AxisX, silx.AxisY = 7, 30, 9.5, 9.5
	ramp := reference.RampFilter(sinogram, sinoBins, "ram-lak", false)

	for flags, c := range map[string]struct {
		scan reference.Scan
		rows []float64
		note string
	}{
		"":                                 {scan(half, 11.5), ramp, "axis at 11.5"},
		"--axis 0 --method direct":         {scan(half, 0), ramp, "axis at 0"},
		"--axis -2":                        {scan(half, -2), ramp, "outside the detector"},
		"--angles angles.txt":              {scan(wide, 11.5), ramp, "taken as degrees"},
		"--angles angles.npy":              {scan(wide, 11.5), ramp, "taken as radians"},
		"--angle-range -90:310":            {scan(wide, 11.5), ramp, ""},
		"--angle-range -90:270 --endpoint": {scan(wide, 11.5), ramp, ""},
		"--axis 9.5 --grid silx --slice-shape 7x30": {silx, ramp, "(7, 30)"},
		"--filter hann --padding edge":              {scan(half, 11.5), reference.RampFilter(sinogram, sinoBins, "hann", true), ""},
		"--angles angles.txt --angle-unit mrad":     {scan(narrow, 11.5), ramp, ""},
		"--filter none":                             {scan(half, 11.5), reference.Widen(sinogram), ""},
	} {
		_, stderr := scoria(t, 0, append([]string{"fbp", "sino.npy", "-o", "out.npy", "--force"}, strings.Fields(flags)...)...)
		got, shape := loadArray[float32](t, "out.npy")
		want, ties := c.scan.Backproject(c.rows)
		if e := reference.SliceError(got, want, ties); e > 1e-5 || !slices.Equal(shape, []int{c.scan.Height, c.scan.Width}) ||
			!strings.Contains(stderr, c.note) {
			t.Errorf("%q: relative error %.3g, shape %v, messages %q", flags, e, shape, stderr)
		}
	}
}

func TestFBPOfAStackToTIFFWithAPreview(t *testing.T) {
	inNewFolder(t)
	counts := make([]uint16, 3*sinoAngles*sinoBins)
	for i := range counts {
		counts[i] = uint16(i * i)
	}
	saveArray(t, "stack.npy", counts, 3, sinoAngles, sinoBins)
	saveArray(t, "last.npy", counts[2*sinoAngles*sinoBins:], sinoAngles, sinoBins)
	summary := summaryOf[struct{ Shape []int }](t, "fbp", "stack.npy", "-o", "stack.tif", "--preview", "stack.png", "--circle")
	scoria(t, 0, "fbp", "last.npy", "-o", "last.tif", "--circle")

	stack, shape := loadArray[float32](t, "stack.tif")
	last, _ := loadArray[float32](t, "last.tif")
	if !slices.Equal(shape, []int{3, sinoBins, sinoBins}) || !slices.Equal(summary.Shape, shape) ||
		!slices.Equal(stack[2*len(last):], last) || last[0] != 0 || last[sinoBins/2] == 0 {
		t.Errorf("shape %v, summary %v, top row %v", shape, summary, last[:sinoBins])
	}
	file, err := os.Open("stack.png")
	gputest.Check(t, err)
	defer file.Close()
	if picture, err := png.DecodeConfig(file); err != nil || picture.Width != sinoBins {
		t.Errorf("preview %+v: %v", picture, err)
	}
}

func TestFBPRefusesBadInputAndLeavesNoOutput(t *testing.T) {
	inNewFolder(t)
	data := reference.Uniform(1, 2*sinoAngles*sinoBins)
	saveArray(t, "good.npy", data, 2, sinoAngles, sinoBins)
	saveArray(t, "flat.npy", data, len(data))
	saveArray(t, "empty.npy", data[:0], 0, sinoBins)
	saveArray(t, "complex.npy", []complex64{1, 2i, 3, 4}, 2, 2)
	saveArray(t, "huge.npy", slices.Repeat([]float32{3e38}, sinoAngles*sinoBins), sinoAngles, sinoBins)
	data[(sinoAngles+3)*sinoBins+17] = float32(math.NaN())
	saveArray(t, "nan.npy", data, 2, sinoAngles, sinoBins)
	whole, err := os.ReadFile("good.npy")
	gputest.Check(t, err)
	saveText(t, "cut.npy", string(whole[:len(whole)-5]))
	saveText(t, "three.txt", "0\n60\n120\n")
	saveText(t, "taken.png", "mine")

	for args, c := range map[string]struct {
		status int
		part   string
	}{
		"nan.npy --preview new.png":                      {1, "NaN at index (1, 3, 17)"},
		"cut.npy":                                        {1, "truncated"},
		"flat.npy":                                       {1, "(480,)"},
		"empty.npy":                                      {1, "(0, 24)"},
		"complex.npy":                                    {1, "complex"},
		"huge.npy --filter none":                         {1, "overflows"},
		"missing.npy":                                    {1, "missing.npy"},
		"good.npy --angles three.txt":                    {1, "3 angles, but there are 10"},
		"good.npy --preview taken.png":                   {1, "--force"},
		"good.npy --preview out.npy":                     {1, "out.npy"},
		"good.npy --device nothing":                      {1, "nothing"},
		"good.npy --slice-shape 70000x1":                 {1, "65536"},
		"good.npy --slice-shape 60000x60000":             {1, "in one tensor"},
		"good.npy --slice-shape 12":                      {2, "512x640"},
		"good.npy --axis NaN":                            {2, "finite"},
		"good.npy --filter box":                          {2, "shepp-logan"},
		"good.npy --angle-range 180":                     {2, "180"},
		"good.npy --angles three.txt --angle-range 0:90": {2, "--angle-range"},
		"good.npy --angles three.txt --endpoint":         {2, "--endpoint"},
	} {
		wantRefusal(t, c.status, append([]string{"fbp", "-o", "out.npy"}, strings.Fields(args)...), c.part)
	}
	wantRefusal(t, 1, []string{"fbp", "nan.npy", "-o", "good.npy", "--force"}, "NaN")
	if kept, _ := os.ReadFile("good.npy"); !slices.Equal(kept, whole) {
		t.Error("a failed run changed the existing output")
	}

	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	status := run(ctx, []string{"fbp", "good.npy", "-o", "out.npy"}, io.Discard, io.Discard)
	if _, err := os.Stat("out.npy"); status != 1 || err == nil {
		t.Errorf("an interrupted run exits %d; its output: %v", status, err)
	}
}

package main

import (
	"slices"
	"strings"
	"testing"

	"github.com/scoria/scoria/internal/files/arrayfile"
	"github.com/scoria/scoria/internal/reference"
	"github.com/scoria/scoria/internal/testkit/gputest"
)

func TestFFT(t *testing.T) {
	inNewFolder(t)
	saveArray(t, "ints.npy", []int16{1, 2, 3, 4, 0, 0, 0, 8}, 2, 4)
	saveArray(t, "doubles.npy", []float64{1, 2, 3, 4}, 4)
	saveArray(t, "half.npy", []complex64{10, -2 + 2i, -2}, 3)
	for _, c := range []struct {
		args    string
		element arrayfile.Type
		shape   []int
		want    []complex128
	}{
		{"ints.npy", arrayfile.Complex64, []int{2, 3}, []complex128{18, -2 + 10i, -10, 2, -2 - 6i, 6}},
		{"ints.npy --axes=-1 --norm ortho", arrayfile.Complex64, []int{2, 3}, []complex128{5, -1 + 1i, -1, 4, 4i, -4}},
		{"ints.npy --axes 1,0", arrayfile.Complex64, []int{2, 4}, []complex128{18, -2 + 10i, -10, -2 - 10i, 2, -2 - 6i, 6, -2 + 6i}},
		{"doubles.npy --precision single --inverse --norm none", arrayfile.Complex64, []int{4}, []complex128{10, -2 - 2i, -2, -2 + 2i}},
		{"doubles.npy", arrayfile.Complex128, []int{3}, []complex128{10, -2 + 2i, -2}},
		{"half.npy --inverse --real-length 4", arrayfile.Float32, []int{4}, []complex128{1, 2, 3, 4}},
	} {
		summary := summaryOf[struct{ Shape []int }](t, strings.Fields("fft --device lavapipe --force -o out.npy "+c.args)...)
		out, err := arrayfile.Open("out.npy")
		gputest.Check(t, err)
		got, err := arrayfile.Read[complex128](out)
		gputest.Check(t, err)
		if out.Type() != c.element || !slices.Equal(out.Shape(), c.shape) || !slices.Equal(summary.Shape, c.shape) ||
			reference.RelativeL2(reference.Parts(got), reference.Parts(c.want)) > 1e-6 {
			t.Errorf("%s: got %v %v %v, want %v %v %v", c.args, out.Type(), out.Shape(), got, c.element, c.shape, c.want)
		}
		out.Close()
	}
}

func TestFFTRefusals(t *testing.T) {
	inNewFolder(t)
	saveArray(t, "in.npy", make([]float64, 6), 2, 3)
	saveArray(t, "empty.npy", []float32{}, 2, 0)
	for _, c := range []struct {
		status        int
		args, message string
	}{
		{1, "in.npy -o out.npy --axes 2", "axis 2 is outside shape [2 3]"},
		{1, "in.npy -o out.npy --axes 0,0", "name axis 0 twice"},
		{1, "in.npy -o out.npy --axes 5 --inverse --real-length 4", "axis 5 is outside"},
		{1, "in.npy -o out.npy --inverse --real-length 6", "3 frequencies along axis 1, want 4"},
		{1, "in.npy -o out.npy --device swiftshader", "--precision single"},
		{1, "in.npy -o out.tif", "out.tif"},
		{1, "in.npy -o in.npy", "never written over"},
		{1, "empty.npy -o out.npy", "axis 1 has length 0"},
		{1, "missing.npy -o out.npy", "missing.npy"},
		{2, "in.npy -o out.npy --real-length 4", "needs --inverse"},
		{2, "in.npy -o out.npy --inverse --real-length 0", "want at least 1"},
		{2, "in.npy -o out.npy --norm forward", "forward"},
	} {
		wantRefusal(t, c.status, strings.Fields("fft "+c.args), c.message)
	}
}

package main

import (
	"os"
	"slices"
	"testing"

	"github.com/scoria/scoria/internal/files/arrayfile"
	"github.com/scoria/scoria/internal/reference"
	"github.com/scoria/scoria/internal/testkit/gputest"
)

func interpolateArgs(points, centres, features string, more ...string) []string {
	return append([]string{"interpolate", "--points", points, "--centers", centres, "--features", features, "-o", "out"}, more...)
}

func TestInterpolate(t *testing.T) {
	inNewFolder(t)
	s := reference.Clouds{Batch: 2, Points: 51, Centres: 13, Channels: 5, PointRows: 6, CentreRows: 3}
	points, centres := reference.Uniform(1, 2*6*51), reference.Uniform(2, 2*3*13)
	features, gradOutput := reference.Uniform(3, 2*5*13), reference.Uniform(4, 2*5*51)
	args := interpolateArgs(saveArray(t, "points.npy", reference.Widen(points), 2, 6, 51),
		saveArray(t, "centres.npy", centres, 2, 3, 13), saveArray(t, "features.npy", features, 2, 5, 13))

	type summary struct {
		Files []string
		Shape []int
	}
	if got := summaryOf[summary](t, args...); len(got.Files) != 3 || !slices.Equal(got.Shape, []int{2, 5, 51}) {
		t.Errorf("the summary is %+v", got)
	}
	wantRefusal(t, 1, args, "output.npy", "--force")
	scoria(t, 0, append(args, "--force", "--reproducible", "--grad-output", saveArray(t, "grad.npy", gradOutput, 2, 5, 51))...)

	indices, weights := reference.ThreeNearest(s, points, centres)
	file, err := arrayfile.Open("out/indices.npy")
	gputest.Check(t, err)
	defer file.Close()
	if got, shape := loadArray[int32](t, "out/indices.npy"); !slices.Equal(got, indices) || shape[1] != 3 || file.Type() != arrayfile.Int32 {
		t.Errorf("the indices are %v %v %v, want %v", file.Type(), shape, got, indices)
	}
	for name, want := range map[string][]float64{
		"weights":       weights,
		"output":        reference.Interpolate(s, features, indices, weights),
		"grad_features": reference.InterpolateBackward(s, gradOutput, indices, weights),
	} {
		if got, _ := loadArray[float32](t, "out", name+".npy"); reference.RelativeL2(got, want) > 1e-6 {
			t.Errorf("%s is off by %g", name, reference.RelativeL2(got, want))
		}
	}
}

func TestInterpolateNoPoints(t *testing.T) {
	inNewFolder(t)
	centres, none := saveArray(t, "centres.npy", reference.Uniform(1, 12), 1, 3, 4), saveArray(t, "none.npy", []float32{}, 1, 3, 0)
	scoria(t, 0, interpolateArgs(none, centres, centres, "--grad-output", none)...)
	_, shape := loadArray[float32](t, "out/output.npy")
	if gradient, _ := loadArray[float32](t, "out/grad_features.npy"); !slices.Equal(shape, []int{1, 3, 0}) || !slices.Equal(gradient, make([]float32, 12)) {
		t.Errorf("the output has shape %v, and the gradient is %v", shape, gradient)
	}
}

func TestInterpolateRefusesBadInput(t *testing.T) {
	inNewFolder(t)
	seven, four := saveArray(t, "seven.npy", make([]float32, 21), 1, 3, 7), saveArray(t, "four.npy", make([]float32, 12), 1, 3, 4)
	none, flat := saveArray(t, "none.npy", []float32{}, 1, 3, 0), saveArray(t, "flat.npy", make([]float32, 21), 7, 3)
	planar, pair := saveArray(t, "planar.npy", make([]float32, 14), 1, 2, 7), saveArray(t, "pair.npy", make([]float32, 24), 2, 3, 4)
	gputest.Check(t, os.WriteFile("text.npy", []byte("x y z"), 0o666))

	wantRefusal(t, 2, []string{"interpolate", "--points", seven, "-o", "out"}, "--centers")
	wantRefusal(t, 1, interpolateArgs("absent.npy", four, four), "absent.npy")
	wantRefusal(t, 1, interpolateArgs(seven, "text.npy", four), "text.npy")
	wantRefusal(t, 1, interpolateArgs(flat, four, four), "flat.npy has shape (7, 3), want (B, 3, N)")
	wantRefusal(t, 1, interpolateArgs(planar, four, four), "points", "at least 3 rows")
	wantRefusal(t, 1, interpolateArgs(seven, none, none), "0 centres")
	wantRefusal(t, 1, interpolateArgs(seven, pair, four), "centres has shape [2 3 4]")
	wantRefusal(t, 1, interpolateArgs(seven, four, seven), "features has shape [1 3 7], want [1 any 4]")
	wantRefusal(t, 1, interpolateArgs(seven, four, four, "--grad-output", planar), "planar.npy has shape (1, 2, 7), want the output's (1, 3, 7)")
}

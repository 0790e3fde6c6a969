package main

import (
	"encoding/binary"
	"slices"
	"testing"

	"github.com/scoria/scoria/internal/files/arrayfile"
	"github.com/scoria/scoria/internal/reference"
	"github.com/scoria/scoria/internal/testkit/gputest"
	"github.com/scoria/scoria/ops/attention"
)

// attendFiles writes a small problem, whose values are exact in 16 bits, and returns it with a command line.
// A flag that is added to that replaces the one before.
func attendFiles(t *testing.T) (reference.Attention, []string) {
	inNewFolder(t)
	p := reference.Attention{
		Batch: 2, Pixels: 14, Heads: 2, Channels: 3, Queries: 5, Points: 2,
		Levels: []reference.AttentionLevel{{Rows: 3, Cols: 4}, {Rows: 1, Cols: 2, Start: 12}},
	}.Randomized(1, 0.1)
	for i, x := range p.Value {
		p.Value[i] = float32(int(100*x)) / 4
	}
	return p, []string{
		"attend", "-o", "out/deep",
		"--value", saveArray(t, "value.npy", p.Value, 2, 14, 2, 3),
		"--spatial-shapes", saveArray(t, "shapes.npy", []int64{3, 4, 1, 2}, 2, 2),
		"--level-start-index", saveArray(t, "starts.npy", []int32{0, 12}, 2),
		"--sampling-locations", saveArray(t, "locations.npy", p.Locations, 2, 5, 2, 2, 2, 2),
		"--attention-weights", saveArray(t, "weights.npy", reference.Widen(p.Weights), 2, 5, 2, 2, 2),
	}
}

func wantAttended(t *testing.T, name string, want []float64, wantShape ...int) {
	t.Helper()
	got, shape := loadArray[float32](t, "out/deep", name+".npy")
	if e := reference.RelativeL2(got, want); e > 1e-6 || !slices.Equal(shape, wantShape) {
		t.Errorf("%s has shape %v and an error of %g, want shape %v", name, shape, e, wantShape)
	}
}

func TestAttend(t *testing.T) {
	p, args := attendFiles(t)
	if summary := summaryOf[struct{ Files []string }](t, args...); len(summary.Files) != 1 {
		t.Errorf("wrote %v, want only the output", summary.Files)
	}
	wantAttended(t, "output", p.Forward(), 2, 5, 6)

	gradOutput := reference.Uniform(2, 2*5*6)
	args = append(args, "--grad-output", saveArray(t, "grad.npy", gradOutput, 2, 5, 6), "--reproducible")
	wantRefusal(t, 1, args, "output.npy", "exists")
	scoria(t, 0, append(args, "--force")...)
	value, locations, weights := p.Backward(gradOutput)
	wantAttended(t, "grad_value", value, 2, 14, 2, 3)
	wantAttended(t, "grad_sampling_locations", locations, 2, 5, 2, 2, 2, 2)
	wantAttended(t, "grad_attention_weights", weights, 2, 5, 2, 2, 2)
}

func TestAttendSixteenBits(t *testing.T) {
	p, args := attendFiles(t)
	var halves []byte
	var brains []uint16
	for _, x := range p.Value {
		halves = binary.LittleEndian.AppendUint16(halves, uint16(attention.ToFloat16(x)))
		brains = append(brains, uint16(attention.ToBFloat16(x)))
	}
	gputest.Check(t, arrayfile.WriteRaw("half.npy", halves, arrayfile.Float16, []int{2, 14, 2, 3}, arrayfile.CreateOptions{}))
	saveArray(t, "brain.npy", brains, 2, 14, 2, 3)

	wantRefusal(t, 1, append(args, "--value", "brain.npy"), "brain.npy holds uint16", "--bfloat16")
	for _, flags := range [][]string{{"--value", "half.npy"}, {"--value", "brain.npy", "--bfloat16", "--force"}} {
		scoria(t, 0, slices.Concat(args, flags)...)
		wantAttended(t, "output", p.Forward(), 2, 5, 6)
	}
}

func TestAttendRefusals(t *testing.T) {
	_, args := attendFiles(t)
	wantRefusal(t, 2, args[:len(args)-2], "--attention-weights")
	for message, flags := range map[string][]string{
		"absent.npy":                   {"--sampling-locations", "absent.npy"},
		"--bfloat16 wants uint16":      {"--bfloat16"},
		"want (B, S, H, D)":            {"--value", "weights.npy"},
		"want (B, Q, H, L, P)":         {"--attention-weights", "value.npy"},
		"want (levels, 2)":             {"--spatial-shapes", "starts.npy"},
		"(2, 2), want (2,)":            {"--level-start-index", "shapes.npy"},
		"want (B, Q, H, L, P, 2)":      {"--sampling-locations", "weights.npy"},
		"want (B, Q, H·D)":             {"--grad-output", "value.npy"},
		"13 on, but there are only 14": {"--level-start-index", saveArray(t, "late.npy", []int64{0, 13}, 2)},
		"level 1 has 0 rows":           {"--spatial-shapes", saveArray(t, "flat.npy", []int64{3, 4, 0, 2}, 2, 2)},
		"3.5":                          {"--spatial-shapes", saveArray(t, "half.npy", []float32{3.5, 4, 1, 2}, 2, 2)},
	} {
		wantRefusal(t, 1, slices.Concat(args, flags), message)
	}
}

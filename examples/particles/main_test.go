//go:build cgo

package main

import (
	"cmp"
	"math"
	"slices"
	"testing"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/internal/headless"
	"github.com/scoria/scoria/internal/reference"
	"github.com/scoria/scoria/internal/testkit/gputest"
	"github.com/scoria/scoria/internal/testkit/hosttest"
)

func TestMain(m *testing.M) { gputest.Main(m) }

func Example() {
	main()
	// Output:
	// 750 sparks after 1 s
	// 500 sparks after 2 s
	// 250 sparks after 3 s
	// 0 sparks after 4 s
}

// simulate returns the survivors in their old order, in float64.
func simulate(particles []particle, steps []motion) (survivors [][]float64) {
	for _, start := range particles {
		p := reference.Widen(start[:])
		for _, step := range steps {
			seconds := float64(step.Seconds)
			for axis, gravity := range step.Gravity {
				p[2+axis] += seconds * float64(gravity)
				p[axis] += seconds * p[2+axis]
			}
			p[7] -= seconds
		}
		if p[7] > 0 {
			survivors = append(survivors, p)
		}
	}
	return survivors
}

func TestTheHostDrawsTheSurvivorsAndNoOthers(t *testing.T) {
	const side = 32
	var steps []motion // each frame has its own
	for n := range 8 {
		steps = append(steps, motion{Seconds: float32(n+1) / 32, Gravity: [2]float32{float32(n%3) / 8, 0.25}})
	}
	start := firework(3001)
	want := simulate(start, steps)

	// The floor's group count splits the indirect dispatches.
	for _, opts := range []engine.Options{{}, {Limits: gputest.Floor, ForceStaging: true}} {
		hosttest.Each(t, opts, func(t *testing.T, renderer *headless.Renderer, dev, _ *engine.Device) {
			sparks, err := newSystem(t.Context(), dev, start)
			gputest.Check(t, err)
			target := renderer.NewTarget(engine.RGBA16Float, side, side)
			gputest.Check(t, play(renderer, target, sparks, steps))

			if got := gputest.Read(t, sparks.draw); !slices.Equal(got, []uint32{uint32(len(want)), 1, 0, 0}) {
				t.Fatalf("the draw's arguments are %v, want %d vertices", got, len(want))
			}
			got := slices.Collect(slices.Chunk(gputest.Read(t, sparks.vertices)[:8*len(want)], 8))
			slices.SortFunc(got, func(a, b []float32) int { return cmp.Compare(a[7], b[7]) })
			for i := range want {
				if reference.RelativeL2(got[i], want[i]) > 1e-6 {
					t.Fatalf("survivor %d is %v, want %v", i, got[i], want[i])
				}
			}
			checkDrawn(t, dev, target.Image, want)
		})
	}
}

// checkDrawn counts the sparks in each pixel by its red, to which each adds 1.
func checkDrawn(t *testing.T, dev *engine.Device, picture engine.Image, sparks [][]float64) {
	t.Helper()
	halves := gputest.Output[uint16](t, dev, picture.Height, picture.Width, 4)
	gputest.Run(t, dev, func(r *engine.Recorder) { r.CopyFromImage(halves, picture) })

	// A rasteriser may snap a position to a sixteenth of a pixel, so a spark near an edge may be on either side.
	const snap = 1.0 / 16
	drawn := 0
	for pixel, texel := range slices.Collect(slices.Chunk(gputest.Read(t, halves), 4)) {
		count := int(math.Ldexp(float64(1024+texel[0]&1023), int(texel[0]>>10)-25))
		surely, maybe := 0, 0
		for _, p := range sparks {
			dx := (p[0]+1)/2*float64(picture.Width) - float64(pixel%picture.Width) - 0.5
			dy := (p[1]+1)/2*float64(picture.Height) - float64(pixel/picture.Width) - 0.5
			if distance := max(math.Abs(dx), math.Abs(dy)); distance < 0.5-snap {
				surely++
			} else if distance <= 0.5+snap {
				maybe++
			}
		}
		if count < surely || count > surely+maybe {
			t.Fatalf("pixel %d has %d sparks, want %d to %d", pixel, count, surely, surely+maybe)
		}
		drawn += count
	}
	if drawn != len(sparks) {
		t.Errorf("%d sparks were drawn, want %d", drawn, len(sparks))
	}
}

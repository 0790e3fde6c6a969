package engine_test

import (
	"errors"
	"math/rand/v2"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"unsafe"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/internal/testkit/gputest"
	"github.com/scoria/scoria/vk"
)

func TestReplaySeesNewContentsInOneSubmission(t *testing.T) {
	gputest.EachDriver(t, engine.Options{}, func(t *testing.T, dev *engine.Device) {
		src, dst := alloc[float32](t, dev, 1000), gputest.Output[float32](t, dev, 1000)
		program := gputest.Run(t, dev, func(r *engine.Recorder) {
			middle := engine.Scratch[float32](r, 1000)
			scale(r, middle, src, 2)
			scale(r, dst, middle, 3)
		})
		calls := countCalls(dev)
		for _, gain := range []float32{1, 5, 1} {
			gputest.Check(t, src.Write(t.Context(), ramp(1000, gain)))
			gputest.Check(t, program.Run(t.Context()))
			wantContents(t, dst, ramp(1000, 6*gain))
		}
		if !dev.Info().Staging && calls.of("QueueSubmit") != 3 || calls.of("BeginCommandBuffer") > calls.of("QueueSubmit")-3 {
			t.Errorf("three runs made the calls %v", calls.counts)
		}
	})
}

func TestBarriersStandOnlyBetweenStepsThatConflict(t *testing.T) {
	dev := gputest.Open(t, engine.Options{})
	whole := alloc[float32](t, dev, 3, 64)
	a, b, c := whole.Index(0), whole.Index(1), whole.Index(2)
	calls := countCalls(dev)
	for name, test := range map[string]struct {
		steps    [][2]*engine.Tensor[float32] // dst, src
		barriers int
	}{
		"read after read":   {[][2]*engine.Tensor[float32]{{b, a}, {c, a}}, 0},
		"read after write":  {[][2]*engine.Tensor[float32]{{b, a}, {c, b}}, 1},
		"write after read":  {[][2]*engine.Tensor[float32]{{b, a}, {a, c}}, 1},
		"write after write": {[][2]*engine.Tensor[float32]{{b, a}, {b, c}}, 1},
		"one for two":       {[][2]*engine.Tensor[float32]{{a, a}, {b, b}, {c, a}, {b, b}}, 1},
	} {
		before := calls.of("CmdPipelineBarrier")
		gputest.Run(t, dev, func(r *engine.Recorder) {
			for _, step := range test.steps {
				scale(r, step[0], step[1], 1)
			}
		})
		const atTheEnd = 1
		if got := calls.of("CmdPipelineBarrier") - before - atTheEnd; got != test.barriers {
			t.Errorf("%s: %d barriers, want %d", name, got, test.barriers)
		}
	}
}

// Software drivers run steps one by one, so the other tests rely on the layer to see a missing barrier.
func TestValidationSeesAMissingBarrier(t *testing.T) {
	var hazards atomic.Int32
	dev, err := engine.Open(engine.Options{Device: gputest.Drivers[0], NoCache: true, Validate: func(message string) {
		if strings.Contains(message, "SYNC-HAZARD") {
			hazards.Add(1)
		}
	}})
	gputest.Check(t, err)
	defer dev.Close()
	dev.Calls().CmdPipelineBarrier = func(vk.CommandBuffer, vk.PipelineStageFlags, vk.PipelineStageFlags, vk.DependencyFlags,
		uint32, *vk.MemoryBarrier, uint32, *vk.BufferMemoryBarrier, uint32, *vk.ImageMemoryBarrier) {
	}
	a, b := alloc[float32](t, dev, 64), alloc[float32](t, dev, 64)
	gputest.Run(t, dev, func(r *engine.Recorder) {
		scale(r, b, a, 2)
		scale(r, a, b, 2)
	})
	if hazards.Load() == 0 {
		t.Error("no hazard was reported")
	}
}

func TestRandomProgramsAgreeWithSlices(t *testing.T) {
	gputest.EachWith(t, func(o *engine.Options) { o.Limits.TensorBytes, o.Limits.SubmissionWork = 8192, 100_000 },
		func(t *testing.T, dev *engine.Device) {
			random := rand.New(rand.NewPCG(3, 4))
			for range 10 {
				const n = 600
				want := [][]float32{ramp(n, 1), ramp(n, -3)}
				tensors := []*engine.Tensor[float32]{gputest.Input(t, dev, want[0]), gputest.Input(t, dev, want[1])}
				gputest.Run(t, dev, func(r *engine.Recorder) {
					for range 40 {
						to, from := random.IntN(len(tensors)), random.IntN(len(tensors))
						length := random.IntN(n / 2)
						toAt, fromAt := random.IntN(n/2-length)&^(63*random.IntN(2)), n/2+random.IntN(n/2-length)
						if random.IntN(2) == 0 {
							toAt, fromAt = fromAt, toAt
						}
						dst, src := tensors[to].Slice(toAt, toAt+length), tensors[from].Slice(fromAt, fromAt+length)
						switch random.IntN(6) {
						case 0:
							r.Zero(dst)
							clear(want[to][toAt:][:length])
						case 1:
							r.Copy(dst, src)
							copy(want[to][toAt:][:length], want[from][fromAt:])
						case 2:
							tensors, want = append(tensors, engine.Scratch[float32](r, n)), append(want, slices.Clone(want[from]))
							r.Copy(tensors[len(tensors)-1], tensors[from])
						default:
							scale(r, dst, src, 2)
							for i := range length {
								want[to][toAt+i] = 2 * want[from][fromAt+i]
							}
						}
					}
				})
				wantContents(t, tensors[0], want[0])
				wantContents(t, tensors[1], want[1])
			}
		})
}

func TestALongChainReusesItsScratch(t *testing.T) {
	dev := gputest.Open(t, engine.Options{})
	const n = 1 << 14
	data := gputest.Input(t, dev, ramp(n, 1))
	before := dev.Usage().UsedBytes
	gputest.Run(t, dev, func(r *engine.Recorder) {
		last := data
		for range 51 {
			next := engine.Scratch[float32](r, n)
			scale(r, next, last, -1)
			last = next
		}
		r.Copy(data, last)
	})
	wantContents(t, data, ramp(n, -1))
	if used := dev.Usage().UsedBytes - before; !dev.Info().Staging && used != 2*4*n {
		t.Errorf("the scratch takes %d bytes, want %d", used, 2*4*n)
	}
}

func TestCheckFailsOnlyTheRunThatMeetsBadInput(t *testing.T) {
	gputest.Each(t, func(t *testing.T, dev *engine.Device) {
		bad := errors.New("bad input")
		input := gputest.Output[uint32](t, dev, 2)
		program := record(t, dev, func(r *engine.Recorder) {
			status := engine.Scratch[uint32](r, 2)
			r.Copy(status, input)
			r.Check(status, func(status []uint32) error { return map[uint32]error{7: bad}[status[1]] })
			r.Zero(status)
		})
		for _, word := range []uint32{0, 7, 0} {
			gputest.Check(t, input.Write(t.Context(), []uint32{1, word}))
			if err := program.Run(t.Context()); errors.Is(err, bad) != (word == 7) {
				t.Errorf("status %d gave %v", word, err)
			}
		}
		gputest.WantRecordError(t, dev, func(r *engine.Recorder) { r.Check(input, nil) }, "nil")
	})
}

func TestProfileAddsUpStepsByName(t *testing.T) {
	gputest.EachDriver(t, engine.Options{Limits: engine.Limits{SubmissionWork: 5 << 20}}, func(t *testing.T, dev *engine.Device) {
		data := alloc[float32](t, dev, 1<<16)
		program := record(t, dev, func(r *engine.Recorder) {
			r.Zero(data)
			scale(r, data, data, 2)
			scale(r, data, data, 2)
		})
		// Scripted timestamps make the sums exact; the real ones must only rise.
		read := dev.Calls().GetQueryPoolResults
		dev.Calls().GetQueryPoolResults = func(d vk.Device, pool vk.QueryPool, first, count uint32, size uintptr,
			data unsafe.Pointer, stride uint64, flags vk.QueryResultFlags,
		) vk.Result {
			result, stamps := read(d, pool, first, count, size, data, stride, flags), unsafe.Slice((*uint64)(data), count)
			if !slices.IsSorted(stamps) || stamps[0] == stamps[count-1] {
				t.Errorf("timestamps %v", stamps)
			}
			copy(stamps, []uint64{0, 1000, 5000, 15000, 35000})
			return result
		}
		var profile engine.Profile
		for range 2 {
			gputest.Check(t, program.Run(engine.WithProfile(t.Context(), &profile)))
			gputest.Check(t, program.Run(t.Context()))
		}
		steps := profile.Steps()
		if len(steps) != 2 || steps[0].Name != "zero" || steps[1].Count != 4 || profile.Submissions() != 4 ||
			(steps[1].Time+steps[0].Time/2)/steps[0].Time != 30 || profile.Total() != steps[0].Time+steps[1].Time {
			t.Errorf("%d submissions, steps %v", profile.Submissions(), steps)
		}

		dev.HideTimestamps()
		var untimed engine.Profile
		gputest.Check(t, program.Run(engine.WithProfile(t.Context(), &untimed)))
		if untimed.Total() != 0 || untimed.Submissions() != 2 {
			t.Errorf("with no timestamps: %v", untimed.Steps())
		}
	})
}

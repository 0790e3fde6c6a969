//go:build cgo

package chost

import (
	"os"
	"slices"
	"testing"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/internal/headless"
	"github.com/scoria/scoria/internal/testkit/gputest"
	"github.com/scoria/scoria/internal/testkit/hosttest"
)

func kernel(name string, constants ...any) engine.Kernel {
	return engine.Kernel{Name: name, SPIRV: must(os.ReadFile("../../engine/testdata/" + name + ".spv")), Constants: constants}
}

// paint stores scale times src to dst.
func paint(r *engine.Recorder, dst, src engine.Image, scale float32) {
	r.Dispatch(kernel("paint"), dst.Grid(), [2]float32{0, scale}, dst, src)
}

// runFrame encodes a program between two parts of the host's own work, and waits for it.
func runFrame(t *testing.T, h *headless.Renderer, program *engine.Program, before, after func(headless.Commands)) {
	t.Helper()
	var frame engine.Frame
	commands := h.Begin(0)
	before(commands)
	gputest.Check(t, frame.Encode(program, commands.Handle()))
	after(commands)
	commands.Submit()
	commands.Wait()
	gputest.Check(t, frame.Release())
}

func nothing(headless.Commands) {}

const everyUsage = headless.UsageSampled | headless.UsageStorage | headless.UsageTransferSrc | headless.UsageTransferDst

func TestLevelsAndLayersAreImagesOfTheirOwn(t *testing.T) {
	for _, work := range []int{0, 1} { // as one batch, and as one for each step
		hosttest.Each(t, engine.Options{Limits: engine.Limits{SubmissionWork: work}}, func(t *testing.T, h *headless.Renderer, dev, _ *engine.Device) {
			small := h.NewImage(engine.Image{
				Width: 2, Height: 1, Level: 1, Layer: 1, Format: engine.R32Float, Usage: everyUsage,
				LayoutAfter: headless.LayoutTransferSrc,
			})
			large, beside := small, small
			large.Width, large.Height, large.Level, large.LayoutAfter = 4, 2, 0, headless.LayoutShaderReadOnly
			beside.Layer = 0
			program := must(dev.Record(func(r *engine.Recorder) {
				r.CopyToImage(large, engine.Constant(r, []float32{1, 1, 2, 2, 1, 1, 2, 2}, 2, 4))
				paint(r, beside, large, 10)
				paint(r, small, beside, 10)
			}))
			first, tens := headless.NewBuffer[float32](h, 2)
			second, hundreds := headless.NewBuffer[float32](h, 2)
			runFrame(t, h, program, nothing, func(c headless.Commands) {
				c.ReadImage(first, beside)
				c.ReadImage(second, small)
			})
			if !slices.Equal(tens, []float32{10, 20}) || !slices.Equal(hundreds, []float32{100, 200}) {
				t.Errorf("got %v and %v", tens, hundreds)
			}
		})
	}
}

func TestAHostsVolumeUnderRun(t *testing.T) {
	hosttest.Each(t, engine.Options{}, func(t *testing.T, h *headless.Renderer, dev, _ *engine.Device) {
		total := h.NewImage(engine.Image{
			Width: 3, Height: 1, Depth: 2, Format: engine.R32Uint, Usage: everyUsage, LayoutAfter: headless.LayoutTransferSrc,
		})
		term := must(engine.AllocImage(dev, engine.R32Uint, 2, 1, 3))
		gputest.Run(t, dev, func(r *engine.Recorder) {
			values := engine.Constant(r, []uint32{1, 2, 3, 4, 5, 6}, 2, 1, 3)
			r.CopyToImage(total, values)
			r.CopyToImage(term, values)
			r.Dispatch(kernel("volume"), total.Grid(), nil, total, engine.Constant(r, []uint32{100}), term)
		})
		buffer, got := headless.NewBuffer[uint32](h, 6)
		commands := h.Begin(0)
		commands.ReadImage(buffer, total)
		commands.Submit()
		commands.Wait()
		if want := []uint32{102, 104, 106, 108, 110, 112}; !slices.Equal(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
	})
}

func TestAHostsDepthIsSampledAndCopied(t *testing.T) {
	const d32Float, d32FloatS8Uint = 126, 130
	hosttest.Each(t, engine.Options{}, func(t *testing.T, h *headless.Renderer, dev, _ *engine.Device) {
		for _, format := range []engine.Format{d32Float, d32FloatS8Uint} {
			depth := h.NewImage(engine.Image{
				Width: 2, Height: 1, Format: format, Usage: everyUsage &^ headless.UsageStorage,
				LayoutBefore: headless.LayoutTransferDst, LayoutAfter: headless.LayoutShaderReadOnly,
			})
			doubled, got := must(engine.AllocImage(dev, engine.R32Float, 1, 2)), must(engine.Alloc[float32](dev, 2, 1, 2))
			program := must(dev.Record(func(r *engine.Recorder) {
				paint(r, doubled, depth, 2)
				r.CopyFromImage(got.Index(0), depth)
				r.CopyFromImage(got.Index(1), doubled)
			}))
			runFrame(t, h, program, func(c headless.Commands) { c.ClearDepth(depth, format == d32FloatS8Uint, 0.25) }, nothing)
			if got := gputest.Read(t, got); !slices.Equal(got, []float32{0.25, 0.25, 0.5, 0.5}) {
				t.Errorf("%v: got %v", format, got)
			}
			gputest.WantRecordError(t, dev, func(r *engine.Recorder) { r.CopyToImage(depth, got.Index(0)) }, "depth can only be read")
		}
	})
}

func TestWrongFormatsUsagesAndLayoutsAreErrorsFromRecord(t *testing.T) {
	const depthAttachment, depthReadOnly = 3, 1000241001
	hosttest.Each(t, engine.Options{}, func(t *testing.T, h *headless.Renderer, dev, _ *engine.Device) {
		right := engine.Image{
			Width: 4, Height: 4, Format: engine.R32Float, Usage: everyUsage,
			LayoutBefore: headless.LayoutGeneral, LayoutAfter: headless.LayoutGeneral,
		}
		rightDst, rightSrc := h.NewImage(right), h.NewImage(right)
		for want, spoil := range map[string]func(dst, src *engine.Image){
			"(dst): the image needs the usage STORAGE, but has Usage 0x4 (SAMPLED)": func(dst, _ *engine.Image) { dst.Usage = headless.UsageSampled },
			"(src): the image needs the usage SAMPLED":                              func(_, src *engine.Image) { src.Usage = headless.UsageStorage },
			"needs the usage TRANSFER_SRC":                                          func(dst, _ *engine.Image) { dst.Usage = headless.UsageStorage },
			"needs its Format and Usage":                                            func(_, src *engine.Image) { src.Format = 0 },
			"VkFormat 1000":                                                         func(_, src *engine.Image) { src.Format = 1000 },
			"R32G32B32A32_SFLOAT, or rgba32f, but the shader declares r32f":         func(dst, _ *engine.Image) { dst.Format = engine.RGBA32Float },
			"TexelBytes is 2":                                                       func(dst, _ *engine.Image) { dst.TexelBytes = 2 },
			"is read, but its LayoutBefore is UNDEFINED":                            func(_, src *engine.Image) { src.LayoutBefore = headless.LayoutUndefined },
			"LayoutAfter is 0 (UNDEFINED)":                                          func(dst, _ *engine.Image) { dst.LayoutAfter = headless.LayoutUndefined },
			"LayoutBefore is 77":                                                    func(dst, _ *engine.Image) { dst.LayoutBefore = 77 },
			"COLOR_ATTACHMENT_OPTIMAL, which needs the usage COLOR_ATTACHMENT":      func(dst, _ *engine.Image) { dst.LayoutAfter = headless.LayoutColorAttachment },
			"needs the usage DEPTH_STENCIL_ATTACHMENT":                              func(_, src *engine.Image) { src.LayoutBefore = depthAttachment },
			"for depth alone, but the format is R32_SFLOAT":                         func(_, src *engine.Image) { src.LayoutBefore = depthReadOnly },
			"from GENERAL to TRANSFER_SRC_OPTIMAL, but earlier":                     func(dst, src *engine.Image) { src.Handle, src.LayoutAfter = dst.Handle, headless.LayoutTransferSrc },
			"no level -1":       func(_, src *engine.Image) { src.Level = -1 },
			"shape [4 0]":       func(_, src *engine.Image) { src.Width = 0 },
			"the image is null": func(_, src *engine.Image) { src.Handle = 0 },
		} {
			dst, src := rightDst, rightSrc
			spoil(&dst, &src)
			gputest.WantRecordError(t, dev, func(r *engine.Recorder) {
				paint(r, dst, src, 1)
				r.CopyFromImage(engine.Scratch[float32](r, 4, 4), dst)
			}, want)
		}
	})
}

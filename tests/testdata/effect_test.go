package main

import (
	"slices"
	"testing"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/internal/headless"
	"github.com/scoria/scoria/internal/testkit/gputest"
	"github.com/scoria/scoria/internal/testkit/hosttest"
)

func TestMain(m *testing.M) { gputest.Main(m) }

// This joins the files of docs/tutorials/kernel.md, and is the renderer of its last part.
func TestTheEffectInARenderer(t *testing.T) {
	const side = 5
	hosttest.Each(t, engine.Options{}, func(t *testing.T, h *headless.Renderer, dev, _ *engine.Device) {
		scene := h.NewTarget(engine.RGBA16Float, side, side)
		display := h.NewImage(engine.Image{
			Width: side, Height: side, Format: engine.RGBA8Unorm, Usage: headless.UsageStorage | headless.UsageTransferSrc,
		})
		e := must(newEffect(dev, scene.Image.Handle, display.Handle, side, side))
		vertices, points := headless.NewBuffer[headless.Point](h, 1)
		points[0] = headless.Point{X: -0.8, Y: -0.8, Colour: [3]float32{1, 0, 0}} // in the first pixel
		arguments, words := headless.NewBuffer[uint32](h, 4)
		words[0], words[1] = 1, 1
		saved, pixels := headless.NewBuffer[uint8](h, 4*side*side)

		commands := h.Begin(0)
		commands.DrawPoints(scene, vertices, 0, arguments, 0)
		gputest.Check(t, e.encode(0, commands.Handle(), 1))
		commands.ReadImage(saved, display)
		commands.Submit()
		commands.Wait()
		if want := []uint8{92, 0, 0, 255}; !slices.Equal(pixels[:4], want) {
			t.Errorf("the corner is %v, want %v", pixels[:4], want)
		}
	})
}

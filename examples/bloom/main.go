//go:build cgo

// Bloom adds a glow and automatic exposure to a renderer's image, inside the renderer's command buffer, and saves
// the result as bloom.png. bloom.go is the effect, and this file is the application.
package main

import (
	"context"
	"errors"
	"image"
	"image/png"
	"log"
	"os"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/internal/headless"
)

func main() {
	if err := run(context.Background(), "bloom.png", 480, 270); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, path string, width, height int) error {
	renderer, err := headless.Open("", false)
	if err != nil {
		return err
	}
	defer renderer.Close()
	dev, err := engine.Adopt(renderer.Host(), engine.Options{})
	if err != nil {
		return err
	}
	defer dev.Close()

	scene, display := newImages(renderer, width, height)
	effect, err := newBloom(ctx, dev, display, scene.Image)
	if err != nil {
		return err
	}
	saved, pixels := headless.NewBuffer[uint8](renderer, 4*display.Len())

	var frame engine.Frame
	commands := renderer.Begin(0)
	draw(renderer, commands, scene, nightSky)
	effect.strength.Set(0.3)
	effect.compensation.Set(-3)
	if err := frame.Encode(effect.program, commands.Handle()); err != nil {
		return err
	}
	commands.ReadImage(saved, display)
	commands.Submit()
	commands.Wait()
	if err := frame.Release(); err != nil {
		return err
	}

	file, err := os.Create(path)
	if err != nil {
		return err
	}
	err = png.Encode(file, &image.RGBA{Pix: pixels, Stride: 4 * width, Rect: image.Rect(0, 0, width, height)})
	return errors.Join(err, file.Close())
}

// newImages returns the scene, which is drawn into, and the picture, which is copied from as if to a swapchain.
func newImages(renderer *headless.Renderer, width, height int) (scene headless.Target, display engine.Image) {
	return renderer.NewTarget(engine.RGBA16Float, width, height), renderer.NewImage(engine.Image{
		Width: width, Height: height, Format: engine.RGBA8Unorm, Usage: headless.UsageStorage | headless.UsageTransferSrc,
		LayoutBefore: headless.LayoutUndefined, LayoutAfter: headless.LayoutTransferSrc,
	})
}

// nightSky is a dim gradient with a few lamps, thousands of times as bright.
func nightSky(x, y int) [3]float32 {
	if x%67 == 2 && (y+x)%59 == 3 {
		return [3]float32{256, float32(32 * (1 + x%7)), float32(16 * (1 + y%11))}
	}
	haze := float32(64+x/4+y) / 4096
	return [3]float32{haze / 2, haze / 2, haze}
}

// draw renders a scene as one point for each pixel.
func draw(renderer *headless.Renderer, commands headless.Commands, scene headless.Target, light func(x, y int) [3]float32) {
	width, height := scene.Image.Width, scene.Image.Height
	vertices, points := headless.NewBuffer[headless.Point](renderer, width*height)
	for i := range points {
		x, y := i%width, i/width
		points[i] = headless.Point{X: float32(2*x+1)/float32(width) - 1, Y: float32(2*y+1)/float32(height) - 1, Colour: light(x, y)}
	}
	arguments, words := headless.NewBuffer[uint32](renderer, 4)
	words[0], words[1] = uint32(len(points)), 1
	commands.DrawPoints(scene, vertices, 0, arguments, 0)
}

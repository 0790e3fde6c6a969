//go:build cgo

package main

import (
	"image"
	"image/png"
	"math"
	"os"
	"path/filepath"
	"testing"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/internal/headless"
	"github.com/scoria/scoria/internal/reference"
	"github.com/scoria/scoria/internal/testkit/gputest"
	"github.com/scoria/scoria/internal/testkit/hosttest"
)

func TestMain(m *testing.M) { gputest.Main(m) }

const width, height = 75, 37

// wantPixels convolves directly, in float64, and takes the exact median.
func wantPixels(light func(x, y int) [3]float32, strength, compensation float64) (levels []float64) {
	var total float64
	var glow [2*radius + 1][2*radius + 1]float64
	for y := range glow {
		for x := range glow[y] {
			glow[y][x] = glowAt(x-radius, y-radius)
			total += glow[y][x]
		}
	}
	var pixels [][3]float64
	var luminances []float32
	for i := range width * height {
		x, y := i%width, i/width
		var pixel [3]float64
		for v := max(y-radius, 0); v < min(y+radius+1, height); v++ {
			for u := max(x-radius, 0); u < min(x+radius+1, width); u++ {
				weight := strength * glow[v-y+radius][u-x+radius] / total
				if u == x && v == y {
					weight += 1 - strength
				}
				for colour, value := range light(u, v) {
					pixel[colour] += weight * max(float64(value), 0)
				}
			}
		}
		pixels = append(pixels, pixel)
		luminances = append(luminances, float32(0.2126*pixel[0]+0.7152*pixel[1]+0.0722*pixel[2]))
	}
	exposure := 0.18 * math.Exp2(compensation) / reference.Quantile(luminances, 0.5)
	for _, pixel := range pixels {
		for _, value := range pixel {
			levels = append(levels, 255*math.Pow(exposure*value/(1+exposure*value), 1/2.2))
		}
		levels = append(levels, 255)
	}
	return levels
}

func checkPixels(t *testing.T, got []uint8, want []float64) {
	t.Helper()
	for i := range want {
		if !(math.Abs(float64(got[i])-want[i]) <= 1) {
			t.Fatalf("channel %d of pixel (%d, %d) is %d, want %.1f", i%4, i/4%width, i/4/width, got[i], want[i])
		}
	}
}

func TestFramesInFlightEachGetTheirOwnGlowAndExposure(t *testing.T) {
	brighter := func(x, y int) [3]float32 {
		light := nightSky(x, y)
		if x == 40 && y == 20 {
			return [3]float32{-1000, 0, 0} // a fault of the renderer's, which must not spread
		}
		return [3]float32{64 * light[0], 64 * light[1], 64 * light[2]}
	}
	shots := [headless.FramesInFlight]struct {
		light                  func(x, y int) [3]float32
		strength, compensation float64
	}{{nightSky, 0.3, 0}, {brighter, 0.8, -2}, {nightSky, 0, 1}}

	hosttest.Each(t, engine.Options{}, func(t *testing.T, renderer *headless.Renderer, dev, _ *engine.Device) {
		scene, display := newImages(renderer, width, height)
		effect, err := newBloom(t.Context(), dev, display, scene.Image)
		gputest.Check(t, err)
		var frames [len(shots)]engine.Frame
		var commands [len(shots)]headless.Commands
		var pixels [len(shots)][]uint8
		for slot, shot := range shots {
			var saved uint64
			saved, pixels[slot] = headless.NewBuffer[uint8](renderer, 4*width*height)
			commands[slot] = renderer.Begin(slot)
			draw(renderer, commands[slot], scene, shot.light)
			effect.strength.Set(float32(shot.strength))
			effect.compensation.Set(float32(shot.compensation))
			gputest.Check(t, frames[slot].Encode(effect.program, commands[slot].Handle()))
			commands[slot].ReadImage(saved, display)
		}
		for _, c := range commands {
			c.Submit()
		}
		for slot, shot := range shots {
			commands[slot].Wait()
			gputest.Check(t, frames[slot].Release())
			checkPixels(t, pixels[slot], wantPixels(shot.light, shot.strength, shot.compensation))
		}
	})
}

func TestTheSavedPicture(t *testing.T) {
	path := filepath.Join(t.TempDir(), "bloom.png")
	gputest.Check(t, run(t.Context(), path, width, height))
	file, err := os.Open(path)
	gputest.Check(t, err)
	defer file.Close()
	picture, err := png.Decode(file)
	gputest.Check(t, err)
	checkPixels(t, picture.(*image.RGBA).Pix, wantPixels(nightSky, 0.3, -3))
}

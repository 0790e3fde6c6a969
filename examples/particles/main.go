//go:build cgo

// Particles runs a firework on the device, for a renderer that draws it with vkCmdDrawIndirect, and prints how many
// sparks are left. particles.go is the simulation, and this file is the application.
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"math"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/internal/headless"
)

func main() {
	if err := run(context.Background()); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context) error {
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
	sparks, err := newSystem(ctx, dev, firework(1000))
	if err != nil {
		return err
	}

	target := renderer.NewTarget(engine.RGBA8Unorm, 256, 256)
	second := make([]motion, 32)
	for i := range second {
		second[i] = motion{Seconds: 1.0 / 32, Gravity: [2]float32{0, 0.25}}
	}
	for seconds := 1; seconds <= 4; seconds++ {
		if err := play(renderer, target, sparks, second); err != nil {
			return err
		}
		arguments, err := sparks.draw.Download(ctx) // only to print it
		if err != nil {
			return err
		}
		fmt.Printf("%d sparks after %d s\n", arguments[0], seconds)
	}
	return nil
}

// play simulates and draws one frame for each step, with several in flight, and waits for the last.
func play(renderer *headless.Renderer, target headless.Target, sparks *system, steps []motion) error {
	vertices, vertexOffset, vertexErr := sparks.vertices.Buffer()
	arguments, argumentOffset, argumentErr := sparks.draw.Buffer()
	if err := errors.Join(vertexErr, argumentErr); err != nil {
		return err
	}
	var frames [headless.FramesInFlight]engine.Frame
	for n, step := range steps {
		slot := n % len(frames)
		commands := renderer.Begin(slot) // which waits for the slot's fence
		if err := frames[slot].Release(); err != nil {
			return err
		}
		sparks.motion.Set(step)
		if err := frames[slot].Encode(sparks.program, commands.Handle()); err != nil {
			return err
		}
		commands.DrawPoints(target, vertices, vertexOffset, arguments, argumentOffset)
		commands.Submit()
	}
	var err error
	for slot := range frames {
		renderer.Wait(slot)
		err = errors.Join(err, frames[slot].Release())
	}
	return err
}

// firework returns sparks that fly out from the centre, and die one by one over four seconds.
func firework(count int) (sparks []particle) {
	for i := range count {
		share := (float32(i) + 0.5) / float32(count)
		y, x := math.Sincos(2.4 * float64(i))
		speed := 0.1 + 0.3*share
		sparks = append(sparks, particle{0, 0, speed * float32(x), speed*float32(y) - 0.3, 1, share, 0.25, 4 * share})
	}
	return sparks
}

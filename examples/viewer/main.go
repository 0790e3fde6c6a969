// Viewer reconstructs a sinogram in every frame of a window, for finding the rotation axis by eye.
// It shows how an application with its own Vulkan device and frame loop embeds Scoria.
//
// Usage:
//
//	viewer [SINOGRAM]
//
// The sinogram is an array of shape (angles, bins) over a half turn. With none, a phantom is shown whose axis
// is 4.5 bins right of the middle. Left and Right move the axis by half a bin, or by five with Shift.
// Up and Down change the filter, and Escape quits. Each change is printed once it is on the screen.
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/internal/files/arrayfile"
	"github.com/scoria/scoria/internal/reference/phantom"
	"github.com/scoria/scoria/ops/tomo"
)

func main() {
	log.SetFlags(0)
	if err := run(context.Background(), os.Args[1:]); err != nil {
		log.Fatal("viewer: ", err)
	}
}

func load(args []string) (tomo.Geometry, []float32, error) {
	if len(args) > 1 {
		return tomo.Geometry{}, nil, errors.New("usage: viewer [SINOGRAM]")
	}
	if len(args) == 0 {
		g := tomo.Geometry{Bins: 384, Angles: tomo.HalfTurn(360)}
		return g, phantom.Head.Sinogram(g.Angles, g.Bins, 196), nil
	}
	data, shape, err := arrayfile.ReadFile[float32](args[0])
	if err != nil {
		return tomo.Geometry{}, nil, err
	}
	if len(shape) != 2 {
		return tomo.Geometry{}, nil, fmt.Errorf("%s has shape %v, want (angles, bins)", args[0], shape)
	}
	g := tomo.Geometry{Bins: shape[1], Angles: tomo.HalfTurn(shape[0])}
	return g, data, g.Check()
}

// controls is what the keys have set.
type controls struct {
	axisShift float64
	filter    int
	quit      bool
}

func (c *controls) press(key int, shift bool) {
	step := 0.5
	if shift {
		step = 5
	}
	switch key {
	case keyLeft:
		c.axisShift -= step
	case keyRight:
		c.axisShift += step
	case keyUp:
		c.filter = (c.filter + 1) % len(filters)
	case keyDown:
		c.filter = (c.filter + len(filters) - 1) % len(filters)
	case keyEscape:
		c.quit = true
	}
}

func run(ctx context.Context, args []string) error {
	g, sinogram, err := load(args)
	if err != nil {
		return err
	}
	w := openWindow(g.Bins, g.Bins)
	defer w.close()
	dev, err := engine.Adopt(w.host(), engine.Options{})
	if err != nil {
		return err
	}
	defer dev.Close()
	defer w.waitIdle()
	s, err := newScene(ctx, dev, w.picture(), g, sinogram)
	if err != nil {
		return err
	}

	var c controls
	status, age := "", 0
	for w.poll(c.press) && !c.quit {
		f, ok := w.beginFrame()
		if !ok {
			continue
		}
		if err := s.draw(f, c.filter, c.axisShift); err != nil {
			return err
		}
		w.endFrame()

		width, height := w.size()
		now := fmt.Sprintf("axis %g, %s, %dx%d", float64(g.Bins-1)/2+c.axisShift, filters[c.filter], width, height)
		if age++; now != status {
			status, age = now, 0
			w.setTitle("Scoria viewer: " + status)
		} else if age == 2*framesInFlight {
			fmt.Println(status)
		}
	}
	return nil
}

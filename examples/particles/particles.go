//go:build cgo

package main

//go:generate go run ../../tools/spvgen .

import (
	"context"
	_ "embed"
	"errors"

	"github.com/scoria/scoria/engine"
)

var (
	//go:embed advance.spv
	advance []byte
	//go:embed keep.spv
	keep []byte
)

// particle is Particle of particle.glsl: a position, a velocity, a colour and the seconds left to live.
type particle = [8]float32

type motion struct {
	Seconds float32
	Gravity [2]float32
}

// system moves particles and drops the dead. The host never learns how many are left, and a frame's work is in
// proportion to those. Closing its device frees it.
type system struct {
	program  *engine.Program
	motion   engine.Param[motion]
	vertices *engine.Tensor[float32] // the living particles come first
	draw     *engine.Tensor[uint32]  // a VkDrawIndirectCommand, whose vertexCount is their number
}

func newSystem(ctx context.Context, dev *engine.Device, particles []particle) (*system, error) {
	var numbers []float32
	for _, p := range particles {
		numbers = append(numbers, p[:]...)
	}
	vertices, verticesErr := engine.Upload(ctx, dev, numbers)
	draw, drawErr := engine.Upload(ctx, dev, []uint32{uint32(len(particles)), 1, 0, 0})
	err := errors.Join(verticesErr, drawErr)
	if err != nil {
		return nil, err
	}

	s := &system{vertices: vertices, draw: draw}
	s.program, err = dev.Record(func(r *engine.Recorder) {
		most, living := engine.Grid{len(particles)}, draw.Slice(0, 1)
		survivors, surviving := engine.Scratch[float32](r, vertices.Len()), engine.Scratch[uint32](r, 1)
		r.Zero(surviving)
		r.DispatchIndirect(engine.Kernel{Name: "advance", SPIRV: advance}, living, most, &s.motion,
			survivors, surviving, vertices, living)
		r.DispatchIndirect(engine.Kernel{Name: "keep", SPIRV: keep}, surviving, most, nil, vertices, survivors, surviving)
		r.Copy(living, surviving)
	})
	return s, err
}

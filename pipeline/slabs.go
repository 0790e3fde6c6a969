package pipeline

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/scoria/scoria/engine"
)

const (
	// defaultSlabBytes is enough work to fill a large GPU, and little enough to leave room on a small one.
	defaultSlabBytes = 256 << 20
	maxSlabPrograms  = 4
)

// slabRunner runs a chain on host data that is a sequence of independent items, a slab of them at a time.
type slabRunner struct {
	dev            *engine.Device
	srcShape       []int // of one item
	dstShape       []int
	srcLen, dstLen int
	slabItems      int
	chain          func(r *engine.Recorder, dst, src *engine.Tensor[float32]) // may overwrite src

	turn     chan struct{} // a lock on the rest, which a context can give up on
	closed   bool
	dst, src *engine.Tensor[float32] // made on first use, and only as large as has been needed
	programs map[int]*engine.Program // by number of items
}

// newSlabRunner chooses the slab's size if slabItems is 0.
func newSlabRunner(dev *engine.Device, dstShape, srcShape []int, slabItems int,
	chain func(r *engine.Recorder, dst, src *engine.Tensor[float32]),
) *slabRunner {
	s := &slabRunner{
		dev: dev, dstShape: dstShape, srcShape: srcShape, dstLen: product(dstShape), srcLen: product(srcShape),
		chain: chain, turn: make(chan struct{}, 1), programs: map[int]*engine.Program{},
	}
	limits := dev.Info().Limits
	fitting := min(defaultSlabBytes, limits.MemoryBytes/4, limits.TensorBytes) / (4 * (s.dstLen + s.srcLen))
	if fitting > 4 {
		fitting -= fitting % 4 // GPU kernels take four items at a time
	}
	s.slabItems = cmp.Or(slabItems, fitting, 1)
	return s
}

func product(shape []int) int {
	n := 1
	for _, size := range shape {
		n *= size
	}
	return n
}

// run takes any whole number of items.
func (s *slabRunner) run(ctx context.Context, dst, src []float32) error {
	items := len(src) / s.srcLen
	if len(src)%s.srcLen != 0 {
		return fmt.Errorf("the input has %d elements, want a multiple of %d for shape %v", len(src), s.srcLen, s.srcShape)
	}
	if len(dst) != items*s.dstLen {
		return fmt.Errorf("dst has %d elements, want %d for %d of shape %v", len(dst), items*s.dstLen, items, s.dstShape)
	}
	select {
	case s.turn <- struct{}{}:
		defer func() { <-s.turn }()
	case <-ctx.Done():
		return ctx.Err()
	}
	if s.closed {
		return engine.ErrClosed
	}
	for done := 0; done < items; {
		count := min(s.slabItems, items-done)
		if err := s.runSlab(ctx, count, dst[done*s.dstLen:][:count*s.dstLen], src[done*s.srcLen:][:count*s.srcLen]); err != nil {
			return err
		}
		done += count
	}
	return nil
}

func (s *slabRunner) runSlab(ctx context.Context, count int, dst, src []float32) error {
	program, err := s.program(count)
	if err != nil {
		return err
	}
	if err := s.src.Slice(0, count).Write(ctx, src); err != nil {
		return err
	}
	if err := program.Run(ctx); err != nil {
		return err
	}
	return s.dst.Slice(0, count).Read(ctx, dst)
}

func (s *slabRunner) program(count int) (program *engine.Program, err error) {
	if program = s.programs[count]; program != nil {
		return program, nil
	}
	if s.dst.Len() < count*s.dstLen || len(s.programs) == maxSlabPrograms {
		s.free()
		if s.src, err = engine.Alloc[float32](s.dev, slices.Concat([]int{count}, s.srcShape)...); err != nil {
			return nil, err
		}
		if s.dst, err = engine.Alloc[float32](s.dev, slices.Concat([]int{count}, s.dstShape)...); err != nil {
			return nil, err
		}
	}
	program, err = s.dev.Record(func(r *engine.Recorder) { s.chain(r, s.dst.Slice(0, count), s.src.Slice(0, count)) })
	if err == nil {
		s.programs[count] = program
	}
	return program, err
}

func (s *slabRunner) free() {
	for _, program := range s.programs {
		program.Close()
	}
	clear(s.programs)
	s.dst.Close()
	s.src.Close()
	s.dst, s.src = nil, nil
}

func (s *slabRunner) close() {
	s.turn <- struct{}{}
	defer func() { <-s.turn }()
	s.free()
	s.closed = true
}

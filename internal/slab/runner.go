package pipeline

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/scoria/scoria/engine"
)

const (
	// defaultSlabBytes is enough work to fill a large GPU, and little enough to leave room on a small one.
	defaultSlabBytes = 256 << 20
	maxLanePrograms  = 4
)

// slabRunner runs a chain on host data that is a sequence of independent items, a slab of them at a time.
type slabRunner struct {
	dev            *engine.Device
	srcShape       []int // of one item
	dstShape       []int
	srcLen, dstLen int
	slabItems      int
	chain          func(r *engine.Recorder, dst, src *engine.Tensor[float32]) // may overwrite src

	closing sync.Once
	turns   chan struct{} // has an entry for each busy lane, and lets a context give up waiting for one
	mu      sync.Mutex
	idle    []*lane // the latest is used first, so a second lane takes memory only if slabs overlap
}

// lane is the device's side of one slab.
type lane struct {
	dst, src *engine.Tensor[float32] // made on first use, and only as large as has been needed
	programs map[int]*engine.Program // by number of items
}

// laneCount is how many slabs a device holds at once. With two, one is copied while the other is computed,
// which gains nothing where the same cores do both.
func laneCount(dev *engine.Device) int {
	if info := dev.Info(); info.Kind == engine.CPU && !info.Staging {
		return 1
	}
	return 2
}

// newSlabRunner chooses the slab's size if slabItems is 0.
func newSlabRunner(dev *engine.Device, dstShape, srcShape []int, slabItems int,
	chain func(r *engine.Recorder, dst, src *engine.Tensor[float32]),
) *slabRunner {
	lanes := laneCount(dev)
	s := &slabRunner{
		dev: dev, dstShape: dstShape, srcShape: srcShape, dstLen: product(dstShape), srcLen: product(srcShape),
		chain: chain, turns: make(chan struct{}, lanes),
	}
	for range lanes {
		s.idle = append(s.idle, &lane{programs: map[int]*engine.Program{}})
	}
	limits := dev.Info().Limits
	fitting := min(defaultSlabBytes, limits.MemoryBytes/4/lanes, limits.TensorBytes) / (4 * (s.dstLen + s.srcLen))
	if fitting > slabMultiple {
		fitting -= fitting % slabMultiple
	}
	s.slabItems = cmp.Or(slabItems, fitting, 1)
	return s
}

// checkItemsFit refuses a sinogram or slice that no tensor can hold, before the host has allocated one.
func checkItemsFit(dev *engine.Device, sinogramLen, sliceLen int) error {
	if need, most := 4*max(sinogramLen, sliceLen), dev.Info().Limits.TensorBytes; need > most {
		return fmt.Errorf("%w: a sinogram or slice takes %s, at most %s in one tensor on this device", engine.ErrOutOfMemory, formatBytes(need), formatBytes(most))
	}
	return nil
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
	if items <= s.slabItems {
		return s.runSlab(ctx, dst, src)
	}
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	var workers sync.WaitGroup
	for worker := range cap(s.turns) {
		workers.Go(func() {
			for first := worker * s.slabItems; first < items && ctx.Err() == nil; first += cap(s.turns) * s.slabItems {
				end := min(first+s.slabItems, items)
				if err := s.runSlab(ctx, dst[first*s.dstLen:end*s.dstLen], src[first*s.srcLen:end*s.srcLen]); err != nil {
					fail(err)
				}
			}
		})
	}
	workers.Wait()
	return context.Cause(ctx)
}

func (s *slabRunner) runSlab(ctx context.Context, dst, src []float32) error {
	select {
	case s.turns <- struct{}{}:
		defer func() { <-s.turns }()
	case <-ctx.Done():
		return ctx.Err()
	}
	l := s.takeLane()
	if l == nil {
		return engine.ErrClosed
	}
	defer s.returnLane(l)
	count := len(src) / s.srcLen
	if count == 0 {
		return nil
	}
	program, err := s.program(l, count)
	if err != nil {
		return err
	}
	if err := l.src.Slice(0, count).Write(ctx, src); err != nil {
		return err
	}
	if err := program.Run(ctx); err != nil {
		return err
	}
	return l.dst.Slice(0, count).Read(ctx, dst)
}

// takeLane is for the holder of a turn. It returns nil after close.
func (s *slabRunner) takeLane() (l *lane) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if last := len(s.idle) - 1; last >= 0 {
		l, s.idle = s.idle[last], s.idle[:last]
	}
	return l
}

func (s *slabRunner) returnLane(l *lane) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.idle = append(s.idle, l)
}

func (s *slabRunner) program(l *lane, count int) (program *engine.Program, err error) {
	if program = l.programs[count]; program != nil {
		return program, nil
	}
	if l.dst.Len() < count*s.dstLen || len(l.programs) == maxLanePrograms {
		l.free()
		if l.src, err = engine.Alloc[float32](s.dev, slices.Concat([]int{count}, s.srcShape)...); err != nil {
			return nil, err
		}
		if l.dst, err = engine.Alloc[float32](s.dev, slices.Concat([]int{count}, s.dstShape)...); err != nil {
			return nil, err
		}
	}
	program, err = s.dev.Record(func(r *engine.Recorder) { s.chain(r, l.dst.Slice(0, count), l.src.Slice(0, count)) })
	if err == nil {
		l.programs[count] = program
	}
	return program, err
}

func (l *lane) free() {
	for _, program := range l.programs {
		program.Close()
	}
	clear(l.programs)
	l.dst.Close()
	l.src.Close()
	l.dst, l.src = nil, nil
}

// close waits for the slabs that are running.
func (s *slabRunner) close() {
	s.closing.Do(func() {
		for range cap(s.turns) {
			s.turns <- struct{}{}
		}
		for l := s.takeLane(); l != nil; l = s.takeLane() {
			l.free()
		}
		for range cap(s.turns) {
			<-s.turns
		}
	})
}

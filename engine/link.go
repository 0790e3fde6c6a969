package engine

import (
	"context"

	"github.com/scoria/scoria/vk"
)

const maxStagingSlotBytes = 4 << 20

// staging moves data in one direction, to or from memory that the host cannot map, through two buffers of
// bounded size. The host fills or empties one while the device copies the other.
type staging struct {
	dev       *Device
	slotBytes int
	turn      chan struct{} // a lock that a context can give up on
	slots     [2]stagingSlot
	next      int
}

type stagingSlot struct {
	memory *allocation
	job    *Job // the last copy through it
}

func newStaging(d *Device) *staging {
	limits := d.info.Limits
	slotBytes := min(maxStagingSlotBytes, limits.TensorBytes, roundUp(limits.MemoryBytes/32+1, maxAlignment))
	return &staging{dev: d, slotBytes: slotBytes, turn: make(chan struct{}, 1)}
}

func (s *staging) lock(ctx context.Context) error {
	select {
	case s.turn <- struct{}{}:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (s *staging) unlock() { <-s.turn }

// nextSlot returns the less recently used slot, once the device has finished with it.
func (s *staging) nextSlot(ctx context.Context) (*stagingSlot, error) {
	slot := &s.slots[s.next]
	s.next ^= 1
	if slot.memory == nil {
		a := &allocation{dev: s.dev, size: s.slotBytes}
		if err := s.dev.memory.place(a, forStaging); err != nil {
			return nil, err
		}
		slot.memory = a
	}
	return slot, s.dev.await(ctx, slot.job)
}

func (s *staging) startCopy(slot *stagingSlot, dst, src region) (err error) {
	slot.job, err = s.dev.startOnce(s.dev.copies, []*allocation{dst.memory, src.memory}, func(commands vk.CommandBuffer) {
		s.dev.emitCopy(commands, dst, src)
	})
	return err
}

// write returns once the last piece is queued: whatever uses dst next waits for it.
func (s *staging) write(ctx context.Context, dst region, src []byte) error {
	if err := s.lock(ctx); err != nil {
		return err
	}
	defer s.unlock()
	for at := 0; at < len(src); at += s.slotBytes {
		slot, err := s.nextSlot(ctx)
		if err != nil {
			return err
		}
		piece := region{slot.memory, 0, min(s.slotBytes, len(src)-at)}
		if err := s.dev.writeMapped(piece, src[at:][:piece.size]); err != nil {
			return err
		}
		if err := s.startCopy(slot, dst.part(at, piece.size), piece); err != nil {
			return err
		}
	}
	return nil
}

func (s *staging) read(ctx context.Context, src region, dst []byte) error {
	if err := s.lock(ctx); err != nil {
		return err
	}
	defer s.unlock()
	collectPrevious := func() error { return nil }
	for at := 0; at < len(dst); at += s.slotBytes {
		slot, err := s.nextSlot(ctx)
		if err != nil {
			return err
		}
		piece := region{slot.memory, 0, min(s.slotBytes, len(dst)-at)}
		if err := s.startCopy(slot, piece, src.part(at, piece.size)); err != nil {
			return err
		}
		if err := collectPrevious(); err != nil {
			return err
		}
		collectPrevious = func() error {
			if err := s.dev.await(ctx, slot.job); err != nil {
				return err
			}
			return s.dev.readMapped(piece, dst[at:][:piece.size])
		}
	}
	return collectPrevious()
}

package engine

import "context"

const maxStagingSlotBytes = 4 << 20

// staging moves arrays that the device cannot reach over a link, through two buffers of bounded size.
// The host fills or empties one while the device copies the other.
type staging struct {
	dev       *Device
	link      *link
	slotBytes int
	turn      chan struct{} // a lock that a context can give up on
	slots     [2]stagingSlot
	next      int
}

type stagingSlot struct {
	memory *allocation
	job    *Job // the last copy through it
}

func newStaging(l *link) *staging {
	limits := l.dev.info.Limits
	slotBytes := min(maxStagingSlotBytes, limits.TensorBytes, roundUp(limits.MemoryBytes/32+1, maxAlignment))
	return &staging{dev: l.dev, link: l, slotBytes: slotBytes, turn: make(chan struct{}, 1)}
}

func (s *staging) move(ctx context.Context, tensor region, data []byte) error {
	if len(data) == 0 {
		return nil
	}
	select {
	case s.turn <- struct{}{}:
		defer func() { <-s.turn }()
	case <-ctx.Done():
		return ctx.Err()
	}
	if s.link.upward {
		return s.write(ctx, tensor, data)
	}
	return s.read(ctx, tensor, data)
}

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

// write returns once the last piece is queued: whatever uses dst next waits for it.
func (s *staging) write(ctx context.Context, dst region, src []byte) error {
	for at := 0; at < len(src); at += s.slotBytes {
		slot, err := s.nextSlot(ctx)
		if err != nil {
			return err
		}
		piece := region{slot.memory, 0, min(s.slotBytes, len(src)-at)}
		if err := s.dev.writeMapped(piece, src[at:][:piece.size]); err != nil {
			return err
		}
		slot.job, err = s.link.startCopy(dst.part(at, piece.size), piece)
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *staging) read(ctx context.Context, src region, dst []byte) error {
	collectPrevious := func() error { return nil }
	for at := 0; at < len(dst); at += s.slotBytes {
		slot, err := s.nextSlot(ctx)
		if err != nil {
			return err
		}
		piece := region{slot.memory, 0, min(s.slotBytes, len(dst)-at)}
		slot.job, err = s.link.startCopy(src.part(at, piece.size), piece)
		if err != nil {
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

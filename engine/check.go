package engine

import (
	"errors"
	"fmt"
	"slices"
	"unsafe"
)

// maxCheckWords keeps a check from serving as a download.
const maxCheckWords = 1024

// runCheck is a copy of some words in memory that the host can read, and the function that judges them.
type runCheck struct {
	copy    *allocation
	verdict func(status []uint32) error
	inPlace bool // verdict does not keep the words, so it may see them where they lie
}

// Check lets a program report what only the device can find out, such as an index out of range.
//
// It records a copy of status, which has at most 1,024 words and may be scratch. When a run has ended, verdict
// is called with those words, and its error becomes the run's. Later steps have run by then whatever the words
// were, so they must be safe on the bad input. verdict must not use the device.
func (r *Recorder) Check(status *Tensor[uint32], verdict func(status []uint32) error) {
	words, err := r.regionOf(status, false)
	switch {
	case err != nil:
	case verdict == nil:
		err = errors.New("the function is nil")
	case status.Len() < 1 || status.Len() > maxCheckWords:
		err = fmt.Errorf("%d words, want 1 to %d", status.Len(), maxCheckWords)
	default:
		c := runCheck{copy: &allocation{dev: r.dev, size: words.size, owner: r, role: roleCheck}, verdict: verdict}
		r.checks = append(r.checks, c)
		r.copy("check", c.copy.whole(), words)
	}
	r.Fail(wrap("Check", err))
}

func (p *Program) placeChecks() error {
	for _, c := range p.checks {
		if err := p.dev.memory.place(c.copy, forStaging); err != nil {
			return err
		}
		p.owned = append(p.owned, c.copy)
		if err := p.dev.zero(c.copy.whole()); err != nil { // for a host that encodes and never submits
			return err
		}
	}
	return nil
}

// verdict judges a finished run.
func (p *Program) verdict() error {
	for _, c := range p.checks {
		words := c.copy.whole()
		if err := p.dev.invalidate(words); err != nil {
			return err
		}
		status := unsafe.Slice((*uint32)(unsafe.Pointer(&words.mapped()[0])), words.size/4)
		if !c.inPlace {
			status = slices.Clone(status)
		}
		if err := c.verdict(status); err != nil {
			return err
		}
	}
	return nil
}

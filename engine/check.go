package engine

import (
	"errors"
	"fmt"
)

// maxCheckWords keeps a check from serving as a download.
const maxCheckWords = 1024

// runCheck is a copy of some words in memory that the host can read, and the function that judges them.
type runCheck struct {
	copy    *allocation
	verdict func(status []uint32) error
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
		c := runCheck{&allocation{dev: r.dev, size: words.size, owner: r, role: roleCheck}, verdict}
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
		status := make([]uint32, c.copy.size/4)
		if err := p.dev.readMapped(c.copy.whole(), bytesOf(status)); err != nil {
			return err
		}
		if err := c.verdict(status); err != nil {
			return err
		}
	}
	return nil
}

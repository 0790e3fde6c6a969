package storage

import "io"

const (
	// A run under shortRun bytes costs less than the system call for it, so gaps of up to maxGap are read through.
	shortRun, maxGap = 512, 8 << 10
	// maxSpan bounds a read that covers several runs.
	maxSpan = 256 << 10
)

// ReadDense copies a box out of the uncompressed C-order array that starts at
// offset in r. Runs that lie close together are fetched by one read.
func ReadDense(dst []byte, r io.ReaderAt, offset int64, shape []int, elementSize int, box Box) error {
	strides := Strides(shape)
	first := int(offset)
	for axis := range strides {
		strides[axis] *= elementSize
		first += box.Start[axis] * strides[axis]
	}
	// The axes from outer on form runs that are contiguous in the file.
	outer, run := len(shape), elementSize
	for outer > 0 && run == strides[outer-1] {
		outer--
		run *= box.Count[outer]
	}

	gap := maxGap
	if run >= shortRun {
		gap = run / 16
	}
	g := gatherer{r: r, dst: dst, run: run}
	for at := range Offsets(first, box.Count[:outer], strides) {
		if n := len(g.pending); n > 0 && (at-g.pending[n-1]-run > gap || at+run-g.pending[0] > maxSpan) {
			if err := g.flush(); err != nil {
				return err
			}
		}
		g.pending = append(g.pending, at)
	}
	return g.flush()
}

// A gatherer appends runs of a file to dst.
type gatherer struct {
	r       io.ReaderAt
	dst     []byte
	run     int
	pending []int // ascending offsets of the runs still to fetch
	span    []byte
}

func (g *gatherer) flush() error {
	runs := g.pending
	out := g.dst[:len(runs)*g.run]
	g.pending, g.dst = g.pending[:0], g.dst[len(out):]
	if len(runs) == 1 {
		return ReadAt(g.r, out, int64(runs[0]))
	}
	size := runs[len(runs)-1] + g.run - runs[0]
	if size > len(g.span) {
		g.span = make([]byte, size)
	}
	if err := ReadAt(g.r, g.span[:size], int64(runs[0])); err != nil {
		return err
	}
	for i, at := range runs {
		copy(out[i*g.run:][:g.run], g.span[at-runs[0]:])
	}
	return nil
}

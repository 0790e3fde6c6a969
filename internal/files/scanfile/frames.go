package scanfile

import (
	"fmt"
	"strings"

	"github.com/scoria/scoria/internal/files/arrayfile"
)

// Limits on a scan. Readers keep a few words for each frame and for each row.
const (
	maxFrames = 1 << 24
	maxSide   = 1 << 20
)

// Frames is a sequence of detector images within one array.
type Frames struct {
	array         *arrayfile.Array
	axes          axes
	indices       []int // of each frame along its axis, ascending
	height, width int
	flips         Flips
}

// axes tells which of an array's axes count frames and rows. Columns come last.
type axes struct{ frame, row int }

// absent stands for an axis of size 1 that the array leaves out.
const absent = -1

// stackAxes honours Data Exchange's mark for a scan stored as sinograms.
func stackAxes(a *arrayfile.Array) axes {
	if strings.HasPrefix(a.Axes(), "y:theta") {
		return axes{frame: 1, row: 0}
	}
	return axes{frame: 0, row: 1}
}

func allFrames(a *arrayfile.Array, order axes) (*Frames, error) {
	f := &Frames{array: a, axes: order}
	f.height, f.width = f.size(order.row), f.size(len(a.Shape())-1)
	n := f.size(order.frame)
	if n > maxFrames {
		return nil, fmt.Errorf("%s: %d frames, at most %d", a.Name(), n, maxFrames)
	}
	if max(f.height, f.width) > maxSide {
		return nil, fmt.Errorf("%s: frames of %d rows and %d columns, at most %d of each", a.Name(), f.height, f.width, maxSide)
	}
	f.indices = make([]int, n)
	for i := range f.indices {
		f.indices[i] = i
	}
	return f, nil
}

// subset returns other frames of the same array.
func (f Frames) subset(indices []int) *Frames {
	f.indices = indices
	return &f
}

func (f *Frames) size(axis int) int {
	if axis == absent {
		return 1
	}
	return f.array.Shape()[axis]
}

// Len returns the number of frames.
func (f *Frames) Len() int { return len(f.indices) }

// Type returns the type that the pixels are stored in.
func (f *Frames) Type() arrayfile.Type { return f.array.Type() }

// Chunk returns how many frames and rows are decompressed together to reach any
// pixel in them; both are 1 if nothing is compressed. Reading fewer rows at a
// time than this repeats that work in proportion.
func (f *Frames) Chunk() (frames, rows int) {
	chunk := f.array.Chunk()
	along := func(axis int) int {
		if chunk == nil || axis == absent {
			return 1
		}
		return chunk[axis]
	}
	return along(f.axes.frame), along(f.axes.row)
}

// Read fills dst, of shape (frames, rows, width), with that many rows from row
// on, of that many frames from first on.
func (f *Frames) Read(dst []float32, first, frames, row, rows int) error {
	if err := f.check(len(dst), first, frames, row, rows); err != nil || len(dst) == 0 {
		return err
	}
	for indices := f.indices[first : first+frames]; len(indices) > 0; {
		n := 1
		for n < len(indices) && indices[n] == indices[0]+n {
			n++
		}
		size := n * rows * f.width
		if err := f.readRun(dst[:size], indices[0], n, f.storedRow(row, rows), rows); err != nil {
			return err
		}
		mirror(dst[:size], rows, f.width, f.flips)
		indices, dst = indices[n:], dst[size:]
	}
	return nil
}

func (f *Frames) check(dstLen, first, frames, row, rows int) error {
	switch {
	case first < 0 || frames < 0 || frames > f.Len()-first:
		return fmt.Errorf("%s: %d frames from %d are not among its %d", f.array.Name(), frames, first, f.Len())
	case row < 0 || rows < 0 || rows > f.height-row:
		return fmt.Errorf("%s: %d rows from %d are not among its %d", f.array.Name(), rows, row, f.height)
	case dstLen != frames*rows*f.width:
		return fmt.Errorf("%s: (%d, %d, %d) pixels do not fit a destination of %d", f.array.Name(), frames, rows, f.width, dstLen)
	}
	return nil
}

// readRun reads frames that are consecutive in the array.
func (f *Frames) readRun(dst []float32, frame, frames, row, rows int) error {
	count := f.array.Shape()
	start := make([]int, len(count))
	if f.axes.frame != absent {
		start[f.axes.frame], count[f.axes.frame] = frame, frames
	}
	if f.axes.row != absent {
		start[f.axes.row], count[f.axes.row] = row, rows
	}
	if f.axes.frame != 1 {
		return arrayfile.ReadBox(f.array, dst, start, count)
	}
	// The rows come first: read a chunk's worth of sinograms and deal them out.
	_, step := f.Chunk()
	buf := make([]float32, min(step, rows)*frames*f.width)
	for y := row; y < row+rows; y += count[0] {
		start[0], count[0] = y, min(step-y%step, row+rows-y)
		if err := arrayfile.ReadBox(f.array, buf[:count[0]*frames*f.width], start, count); err != nil {
			return err
		}
		for line := range count[0] * frames {
			copy(dst[(line%frames*rows+y-row+line/frames)*f.width:][:f.width], buf[line*f.width:])
		}
	}
	return nil
}

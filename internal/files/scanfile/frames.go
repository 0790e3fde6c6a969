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

package volume

import (
	"io"

	"github.com/scoria/scoria/internal/files/preview"
)

// cuts collects the three planes through a volume's middle, as its slices go by in order.
type cuts[T Sample] struct {
	slice, alongRows, alongColumns preview.Plane

	middle    int
	sliceOnly bool
}

func newCuts[T Sample](count, height, width int, sliceOnly bool) *cuts[T] {
	return &cuts[T]{
		slice:        preview.Plane{Height: height, Width: width},
		alongRows:    preview.Plane{Height: count, Width: width},
		alongColumns: preview.Plane{Height: count, Width: height},
		middle:       count / 2,
		sliceOnly:    sliceOnly || count == 1,
	}
}

func (c *cuts[T]) add(index int, slice []T) {
	height, width := c.slice.Height, c.slice.Width
	if index == c.middle {
		appendEvery(&c.slice, 1, slice)
	}
	if !c.sliceOnly {
		appendEvery(&c.alongRows, 1, slice[height/2*width:][:width])
		appendEvery(&c.alongColumns, width, slice[width/2:])
	}
}

func appendEvery[T Sample](plane *preview.Plane, step int, values []T) {
	for i := 0; i < len(values); i += step {
		plane.Data = append(plane.Data, float32(values[i]))
	}
}

func (c *cuts[T]) draw(w io.Writer) error {
	if c.sliceOnly {
		return preview.WritePNG(w, c.slice)
	}
	return preview.WritePNG(w, c.slice, c.alongRows, c.alongColumns)
}

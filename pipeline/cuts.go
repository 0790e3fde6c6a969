package pipeline

import (
	"io"
	"slices"

	"github.com/scoria/scoria/internal/files/preview"
)

// cuts collects the three planes through a volume's middle, as its slices go by in order.
type cuts struct{ slice, alongRows, alongColumns preview.Plane }

func newCuts(count, height, width int) *cuts {
	return &cuts{
		preview.Plane{Height: height, Width: width},
		preview.Plane{Height: count, Width: width},
		preview.Plane{Height: count, Width: height},
	}
}

func (c *cuts) add(index int, slice []float32) {
	height, width := c.slice.Height, c.slice.Width
	if index == c.alongRows.Height/2 {
		c.slice.Data = slices.Clone(slice)
	}
	c.alongRows.Data = append(c.alongRows.Data, slice[height/2*width:][:width]...)
	for y := range height {
		c.alongColumns.Data = append(c.alongColumns.Data, slice[y*width+width/2])
	}
}

func (c *cuts) draw(w io.Writer) error {
	if c.alongRows.Height == 1 {
		return preview.WritePNG(w, c.slice)
	}
	return preview.WritePNG(w, c.slice, c.alongRows, c.alongColumns)
}

package volume

import (
	"image"
	"image/png"
	"io"

	"github.com/scoria/scoria/internal/files/preview"
)

// cuts collects the three planes through a volume's middle, as its slices go by in order.
type cuts[T Sample] struct {
	slice, alongRows, alongColumns preview.Plane

	middle    int
	sliceOnly bool
	panels    func() ([]*image.Gray, error)
}

func newCuts[T Sample](count, height, width int, opts Options) *cuts[T] {
	return &cuts[T]{
		slice:        preview.Plane{Height: height, Width: width},
		alongRows:    preview.Plane{Height: count, Width: width},
		alongColumns: preview.Plane{Height: count, Width: height},
		middle:       count / 2,
		sliceOnly:    opts.MiddleSlice || count == 1,
		panels:       opts.Panels,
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

// draw puts any further panels beneath the cuts.
func (c *cuts[T]) draw(w io.Writer) error {
	planes := []preview.Plane{c.slice, c.alongRows, c.alongColumns}
	if c.sliceOnly {
		planes = planes[:1]
	}
	picture, err := preview.Render(planes...)
	if err != nil {
		return err
	}
	if c.panels != nil {
		panels, err := c.panels()
		if err != nil {
			return err
		}
		picture = preview.Beneath(picture, panels)
	}
	return png.Encode(w, picture)
}

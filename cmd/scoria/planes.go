package main

import (
	"fmt"
	"math"
	"strings"

	"github.com/scoria/scoria/internal/files/arrayfile"
)

// planeStack is an array file of one sinogram or slice, or of many.
type planeStack struct {
	array                *arrayfile.Array
	count, height, width int
	names                []string // of an index along each of those
}

// newPlaneStack takes the names of a plane's row and column, for messages.
func newPlaneStack(array *arrayfile.Array, row, column string) (planeStack, error) {
	shape := array.Shape()
	if len(shape) != 2 && len(shape) != 3 || array.Len() == 0 {
		return planeStack{}, fmt.Errorf("%s has shape %s, want (%ss, %ss) or (slices, %[3]ss, %[4]ss), and none of them 0",
			array.Name(), arrayfile.FormatShape(shape), row, column)
	}
	height, width := shape[len(shape)-2], shape[len(shape)-1]
	return planeStack{array, array.Len() / (height * width), height, width, []string{"slice", row, column}}, nil
}

func (s planeStack) read(dst []float32, first int) error {
	area, skipped := s.height*s.width, 3-len(s.array.Shape())
	start, count := []int{first, 0, 0}, []int{len(dst) / area, s.height, s.width}
	if err := arrayfile.ReadBox(s.array, dst, start[skipped:], count[skipped:]); err != nil {
		return err
	}
	if at := firstNonFinite(dst); at >= 0 {
		index := []int{first + at/area, at % area / s.width, at % s.width}
		return fmt.Errorf("%s has %v at index %s, as (%s): repair or remove it, since it would spread over the result",
			s.array.Name(), dst[at], arrayfile.FormatShape(index[skipped:]), strings.Join(s.names[skipped:], ", "))
	}
	return nil
}

// firstNonFinite returns the index of the first NaN or infinity, or -1.
func firstNonFinite(data []float32) int {
	for i, value := range data {
		if !(value >= -math.MaxFloat32 && value <= math.MaxFloat32) {
			return i
		}
	}
	return -1
}

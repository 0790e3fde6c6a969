package tiff

import (
	"cmp"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/scoria/scoria/internal/files/arrayfile/internal/element"
	"github.com/scoria/scoria/internal/files/arrayfile/internal/storage"
)

// withMeaning returns a source of the values that a stack's pixels stand for, where the file says that these differ.
func withMeaning(s *stack, description string) (storage.Source, error) {
	first, fromImageJ := s.pages[0], strings.HasPrefix(description, imageJMark)
	for i, p := range s.pages {
		if p.whiteIsZero != first.whiteIsZero {
			return nil, fmt.Errorf("one of pages 1 and %d has an inverted grey scale (WhiteIsZero), and the other has not", i+1)
		}
	}
	const inverted = "its grey scale is inverted (WhiteIsZero), "
	switch {
	case !first.whiteIsZero:
	case fromImageJ:
		s.remark(inverted + "which ImageJ means for display only, so its values are read as stored")
	case first.t.Kind() != element.Unsigned:
		s.remark(inverted+"but %v has no value that is black, so its values are read as stored", first.t)
	default:
		black := uint64(math.MaxUint64) >> (64 - cmp.Or(first.packedBits, 8*first.t.Size()))
		s.remark(inverted+"so each value is read as %d less the stored one", black)
		return toggled{s, first.t, black}, nil
	}
	if fromImageJ {
		return calibrate(s, description), nil
	}
	return s, nil
}

func (s *stack) remark(format string, args ...any) {
	s.layout.Remarks = append(s.layout.Remarks, fmt.Sprintf(format, args...))
}

// calibrate applies ImageJ's calibration function, which only its 8- and 16-bit images have.
func calibrate(s *stack, description string) storage.Source {
	const straightLine, none = "0", "20" // values of cf
	fields := map[string]string{}
	for line := range strings.Lines(description) {
		key, value, _ := strings.Cut(strings.TrimSpace(line), "=")
		fields[key] = value
	}
	stored := s.layout.Type
	if fields["cf"] == "" || fields["cf"] == none || stored != element.Uint8 && stored != element.Uint16 {
		return s
	}
	offset, offsetErr := strconv.ParseFloat(fields["c0"], 32)
	scale, scaleErr := strconv.ParseFloat(fields["c1"], 32)
	switch {
	case fields["cf"] != straightLine || offsetErr != nil || scaleErr != nil:
		s.remark("its ImageJ calibration (function %.8s) is not a straight line, so its values are read as stored; "+
			"converting it to 32 bits in ImageJ applies it", fields["cf"])
		return s
	case offset == 0 && scale == 1:
		return s
	case offset == math.MinInt16 && scale == 1 && stored == element.Uint16: // how ImageJ holds signed pixels
		return toggled{s, element.Int16, 1 << 15}
	}
	return calibrated{s, offset, scale}
}

// toggled reads integers with some of their bits inverted, as a type of the same size.
type toggled struct {
	storage.Source
	as   element.Type
	bits uint64
}

func (t toggled) Layout() storage.Layout {
	layout := t.Source.Layout()
	layout.Type = t.as
	return layout
}

func (t toggled) ReadBox(dst []byte, box storage.Box) error {
	err := t.Source.ReadBox(dst, box)
	lastByte := t.as.Size() - 1 // sizes are powers of two
	for i := range dst {
		dst[i] ^= byte(t.bits >> (8 * (i & lastByte)))
	}
	return err
}

// calibrated reads 8- or 16-bit pixels as the float32 values offset + scale × pixel.
type calibrated struct {
	storage.Source
	offset, scale float64
}

func (c calibrated) Layout() storage.Layout {
	layout := c.Source.Layout()
	layout.Type = element.Float32
	return layout
}

func (c calibrated) ReadBox(dst []byte, box storage.Box) error {
	values, stored := element.View[float32](dst), c.Source.Layout().Type
	pixels := element.Aligned(len(values) * stored.Size())
	if err := c.Source.ReadBox(pixels, box); err != nil {
		return err
	}
	if err := element.Convert(values, pixels, stored); err != nil {
		return err
	}
	for i, v := range values {
		values[i] = float32(c.offset + c.scale*float64(v))
	}
	return nil
}

package recon

import (
	"context"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/internal/files/arrayfile"
	"github.com/scoria/scoria/ops/tomo"
)

// partAlignment, in words, lets every device bind each part of an input where it lies.
const partAlignment = 64

// An input is the layout of what a slab uploads: some rows of the projections, of the darks and of the flats, and then
// the rows' numbers. Frames keep the order and the number type of their file, so they are read straight into place,
// and the device turns them into sinograms of floats.
type input struct {
	bins                      int     // of the frames
	binning                   binning // zero if there is none
	projections, darks, flats inputPart
}

// An inputPart has the shape (frames, rows, bins). It has no frames if the scan has none of its kind.
type inputPart struct {
	pixel  arrayfile.Type
	series []series // one after another
}

// A series is some rising indices among frames.
type series struct {
	frames
	chosen []int
}

func (j *job) input() input {
	in := newInput(j.scan, indexRange(0, j.scan.projections.count))
	if j.flips().LeftRight && j.scan.binning().changes() {
		in.binning = in.binning.mirrored()
	}
	return in
}

// lines is how many rows of the frames make one of the job's.
func (in input) lines() int { return max(in.binning.Rows, 1) }

// newInput is for some rising projections.
func newInput(scan *Scan, projections []int) input {
	in := input{bins: scan.binning().storedBins, binning: scan.binned}
	in.projections.add(scan.projections, projections)
	if scan.darks != nil {
		in.darks.add(*scan.darks, indexRange(0, scan.darks.count))
	}
	for _, group := range scan.flats {
		in.flats.add(group, indexRange(0, group.count))
	}
	return in
}

func (p *inputPart) add(f frames, chosen []int) {
	if len(p.series) == 0 {
		p.pixel = f.pixel
	} else if p.pixel != f.pixel {
		p.pixel = arrayfile.Float32
	}
	p.series = append(p.series, series{f, chosen})
}

func (p inputPart) count() (frames int) {
	for _, s := range p.series {
		frames += len(s.chosen)
	}
	return frames
}

// groups returns each series' frames in the part.
func (p inputPart) groups() (groups [][]int) {
	first := 0
	for _, s := range p.series {
		groups = append(groups, indexRange(first, first+len(s.chosen)))
		first += len(s.chosen)
	}
	return groups
}

func (in input) parts() []inputPart { return []inputPart{in.projections, in.darks, in.flats} }

func (in input) rowBytes(p inputPart) int { return p.count() * in.lines() * in.bins * p.pixel.Size() }

// rowPixels counts those of one row in all the frames.
func (in input) rowPixels() int {
	return (in.projections.count() + in.darks.count() + in.flats.count()) * in.lines() * in.bins
}

// words returns the room that so many rows need. It grows by rowWords with each.
func (in input) words(rows int) int { return rows*in.rowWords() + len(in.parts())*partAlignment }

func (in input) rowWords() int {
	words := 1 // the row's number
	for _, p := range in.parts() {
		words += (in.rowBytes(p) + 3) / 4
	}
	return words
}

// starts returns the word at which each part begins, and last that of the rows' numbers.
func (in input) starts(rows int) []int {
	starts := []int{0}
	for i, p := range in.parts() {
		blocks := (rows*in.rowBytes(p) + 4*partAlignment - 1) / (4 * partAlignment)
		starts = append(starts, starts[i]+blocks*partAlignment)
	}
	return starts
}

// fill reads some rows into dst.
func (in input) fill(ctx context.Context, reader *scanReader, dst []uint32, rows []int) error {
	starts := in.starts(len(rows))
	for i, p := range in.parts() {
		if err := p.fill(ctx, reader, view[byte](dst[starts[i]:]), rows); err != nil {
			return err
		}
	}
	in.number(dst, rows)
	return nil
}

// number fills in the rows' numbers.
func (in input) number(dst []uint32, rows []int) {
	starts := in.starts(len(rows))
	numbers := view[float32](dst[starts[len(starts)-1]:])
	for i, row := range rows {
		numbers[i] = float32(row)
	}
}

func (p inputPart) fill(ctx context.Context, reader *scanReader, dst []byte, rows []int) (err error) {
	for _, s := range p.series {
		b := reader.scan.binning()
		size := len(s.chosen) * len(rows) * b.Rows * b.storedBins * p.pixel.Size()
		if s.pixel == p.pixel {
			err = reader.read(ctx, dst[:size], s.frames, s.chosen, rows)
		} else { // groups of flats from files of different types
			var values []float32
			values, err = reader.storedFloats(ctx, s.frames, s.chosen, rows)
			copy(dst, view[byte](values))
		}
		if err != nil {
			return err
		}
		dst = dst[size:]
	}
	return nil
}

// onDevice records the steps that make a slab of an input of so many rows, with a margin more on each side.
func (in input) onDevice(r *engine.Recorder, src *engine.Tensor[uint32], rows, margin int) *deviceSlab {
	rows += 2 * margin
	starts := in.starts(rows)
	part := func(i int) *engine.Tensor[float32] {
		sinograms := in.parts()[i].sinograms(r, src.Slice(starts[i], starts[i+1]), rows*in.lines(), in.bins)
		if sinograms == nil || !in.binning.changes() {
			return sinograms
		}
		return tomo.Bin(r, nil, sinograms, in.binning.Binning)
	}
	numbers := starts[len(starts)-1]
	s := &deviceSlab{data: part(0), rowNumbers: engine.Reinterpret[float32](src.Slice(numbers, numbers+rows)), margin: margin}
	s.darks, s.flats = part(1), part(2)
	return s
}

// sinograms returns the part as (rows, frames, bins), or nil if it has no frames.
func (p inputPart) sinograms(r *engine.Recorder, words *engine.Tensor[uint32], rows, bins int) *engine.Tensor[float32] {
	shape := [3]int{p.count(), rows, bins}
	switch p.pixel {
	case arrayfile.Int8:
		return sinogramsOf[int8](r, words, shape)
	case arrayfile.Uint8:
		return sinogramsOf[uint8](r, words, shape)
	case arrayfile.Int16:
		return sinogramsOf[int16](r, words, shape)
	case arrayfile.Uint16:
		return sinogramsOf[uint16](r, words, shape)
	case arrayfile.Float32:
		return sinogramsOf[float32](r, words, shape)
	default:
		return nil
	}
}

func sinogramsOf[T int8 | uint8 | int16 | uint16 | float32](
	r *engine.Recorder, words *engine.Tensor[uint32], shape [3]int,
) *engine.Tensor[float32] {
	pixels := engine.Reinterpret[T](words).Slice(0, shape[0]*shape[1]*shape[2])
	return tomo.Sinograms(r, nil, pixels.Reshape(shape[:]...))
}

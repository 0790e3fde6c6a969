package scanfile

import (
	"slices"
	"unsafe"

	"github.com/scoria/scoria/internal/files/arrayfile"
	"github.com/scoria/scoria/internal/files/rowcache"
)

// Stacks returns the scan's arrays for a [rowcache.Cache] to read. Frames that share an array, as in NXtomo, may share
// chunks too, so they are one stack.
func (s *Scan) Stacks() []rowcache.Stack {
	all := []*Frames{s.Projections, s.Darks}
	for _, group := range s.Flats {
		all = append(all, group.Frames)
	}
	stacks := make([]rowcache.Stack, len(s.arrays))
	for _, f := range all {
		if f == nil {
			continue
		}
		i, indices := s.Locate(f)
		used := slices.Concat(stacks[i].Used, indices)
		slices.Sort(used)
		stacks[i] = f.stack(used)
	}
	return stacks
}

// Locate returns which of the stacks holds some of the scan's frames, and their indices in it.
func (s *Scan) Locate(f *Frames) (stack int, indices []int) {
	return slices.Index(s.arrays, f.array), f.indices
}

// Type returns the type that the pixels are read in: their own if that is an integer of 8 or 16 bits, or else float32.
func (f *Frames) Type() arrayfile.Type {
	if t := f.array.Type(); t.IsInteger() && t.Size() <= 2 {
		return t
	}
	return arrayfile.Float32
}

func (f *Frames) stack(used []int) rowcache.Stack {
	s := rowcache.Stack{
		Frames: f.size(f.axes.frame), Rows: f.height, LineBytes: f.width * f.Type().Size(),
		ChunkFrames: 1, ChunkRows: 1, Used: used,
	}
	if chunk := f.array.Chunk(); chunk != nil {
		s.ChunkBytes = f.array.Type().Size()
		for _, size := range chunk {
			s.ChunkBytes *= size
		}
		if f.axes.frame != absent {
			s.ChunkFrames = chunk[f.axes.frame]
		}
		if f.axes.row != absent {
			s.ChunkRows = chunk[f.axes.row]
		}
	} else if f.axes.frame == 1 || f.array.Transposed() {
		s.ChunkFrames = s.Frames // frames are neighbours in the file, so they are best read together
	}
	switch f.Type() {
	case arrayfile.Int8:
		s.Read = readAs[int8](f)
	case arrayfile.Uint8:
		s.Read = readAs[uint8](f)
	case arrayfile.Int16:
		s.Read = readAs[int16](f)
	case arrayfile.Uint16:
		s.Read = readAs[uint16](f)
	default:
		s.Read = readAs[float32](f)
	}
	return s
}

// readAs returns a stack's Read. The cache has the cores, so it uses one.
func readAs[T arrayfile.Number](f *Frames) func(dst []byte, frame, frames, row, rows int) error {
	array := f.array.Serial()
	return func(dst []byte, frame, frames, row, rows int) error {
		pixels := unsafe.Slice((*T)(unsafe.Pointer(&dst[0])), frames*rows*f.width)
		count := array.Shape()
		start := make([]int, len(count))
		if f.axes.frame != absent {
			start[f.axes.frame], count[f.axes.frame] = frame, frames
		}
		if f.axes.row != absent {
			start[f.axes.row], count[f.axes.row] = row, rows
		}
		if f.axes.frame != 1 || rows == 1 {
			return arrayfile.ReadBox(array, pixels, start, count)
		}
		sinograms := make([]T, len(pixels))
		err := arrayfile.ReadBox(array, sinograms, start, count)
		for line := range rows * frames {
			copy(pixels[(line%frames*rows+line/frames)*f.width:][:f.width], sinograms[line*f.width:])
		}
		return err
	}
}

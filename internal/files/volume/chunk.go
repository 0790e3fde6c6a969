package volume

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"io"
	"os"
	"slices"
	"unsafe"

	"github.com/klauspost/compress/gzip"
)

// A chunk's file is gzip, which every Zarr reader has, and whose header has room for a field of our own (RFC 1952).
// That holds a digest of the record and the chunk's name, and then the file's length.
const (
	gzipLevel   = 1
	digestBytes = 16
	fieldStart  = 12
	digestStart = fieldStart + 4
	lengthStart = digestStart + digestBytes
	headerBytes = lengthStart + 8
)

// fieldOpening is the field's two letters and its size.
var fieldOpening = []byte{'S', 'c', headerBytes - digestStart, 0}

// A chunk is known by its plane, and by its place among that plane's chunks.
type chunk struct{ level, z, y, x int }

func (c chunk) name() string { return fmt.Sprintf("%d/%d/%d/%d", c.level, c.z, c.y, c.x) }

func (s store) digest(c chunk) []byte {
	sum := sha256.Sum256([]byte(s.job + " " + c.name()))
	return sum[:digestBytes]
}

// readHeader returns the digest of a marked file that is whole.
func readHeader(path string) (digest []byte, from origin) {
	info, err := os.Lstat(path)
	if err != nil {
		return nil, absent
	}
	if !info.Mode().IsRegular() {
		return nil, foreign
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, foreign
	}
	defer file.Close()
	header := make([]byte, headerBytes)
	n, _ := io.ReadFull(file, header)
	switch {
	case n > 0 && !bytes.Equal(header[fieldStart:digestStart], fieldOpening):
		return nil, foreign
	case n < headerBytes || binary.LittleEndian.Uint64(header[lengthStart:]) != uint64(info.Size()):
		return nil, unreadable
	}
	return header[digestStart:lengthStart], marked
}

func chunkOrigin(path string) origin {
	_, from := readHeader(path)
	return from
}

// hasChunk reports whether a chunk is there, whole, and made as the record says.
func (s store) hasChunk(c chunk) bool {
	digest, _ := readHeader(s.file(c.name()))
	return bytes.Equal(digest, s.digest(c))
}

// A chunkCoder turns chunks into files and back, one at a time, and keeps its buffers between them.
type chunkCoder[T Sample] struct {
	values     []T // of the chunk in hand. One at an edge is filled up with zeros.
	sums       []float64
	encoded    bytes.Buffer
	compressor *gzip.Writer
}

// blank makes the values those of an empty chunk of some level.
func (k *chunkCoder[T]) blank(s store, level int) {
	height, width := s.chunkShape(level)
	k.values = slices.Grow(k.values[:0], height*width)[:height*width]
	clear(k.values)
}

// raw views the values, which are little-endian on every supported processor.
func (k *chunkCoder[T]) raw() []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(&k.values[0])), len(k.values)*int(unsafe.Sizeof(k.values[0])))
}

// encode writes the values as a chunk's file.
func (k *chunkCoder[T]) encode(w io.Writer, digest []byte) (err error) {
	if k.compressor == nil {
		if k.compressor, err = gzip.NewWriterLevel(nil, gzipLevel); err != nil {
			return err
		}
	}
	k.encoded.Reset()
	k.compressor.Reset(&k.encoded)
	k.compressor.Extra = slices.Concat(fieldOpening, digest, make([]byte, headerBytes-lengthStart))
	if _, err := k.compressor.Write(k.raw()); err != nil {
		return err
	}
	if err := k.compressor.Close(); err != nil {
		return err
	}
	binary.LittleEndian.PutUint64(k.encoded.Bytes()[lengthStart:], uint64(k.encoded.Len()))
	_, err = w.Write(k.encoded.Bytes())
	return err
}

// read takes the values from a chunk's file, and verifies them.
func (k *chunkCoder[T]) read(s store, c chunk) error {
	k.blank(s, c.level)
	file, err := os.Open(s.file(c.name()))
	if err != nil {
		return err
	}
	defer file.Close()
	reader, err := gzip.NewReader(file)
	if err == nil {
		_, err = io.ReadFull(reader, k.raw())
	}
	if err == nil {
		_, err = io.Copy(io.Discard, reader) // the checksum comes last
	}
	if err != nil {
		return fmt.Errorf("%s %w: %w; remove it, and resume", file.Name(), errDamaged, err)
	}
	return nil
}

// span returns the rows and columns of its level that a chunk holds.
func (s store) span(c chunk) (top, left, bottom, right int) {
	height, width := s.chunkShape(c.level)
	top, left = c.y*height, c.x*width
	return top, left, min(top+height, s.levels[c.level][1]), min(left+width, s.levels[c.level][2])
}

// cut takes the values from a slice.
func (k *chunkCoder[T]) cut(s store, c chunk, slice []T) {
	k.blank(s, 0)
	top, left, bottom, right := s.span(c)
	_, width := s.chunkShape(0)
	for y := top; y < bottom; y++ {
		copy(k.values[(y-top)*width:], slice[y*s.SliceShape[1]:][left:right])
	}
}

// paste puts the values in a slice.
func (k *chunkCoder[T]) paste(s store, c chunk, slice []T) {
	top, left, bottom, right := s.span(c)
	_, width := s.chunkShape(0)
	for y := top; y < bottom; y++ {
		copy(slice[y*s.SliceShape[1]:][left:right], k.values[(y-top)*width:])
	}
}

// halve makes each value the mean of 2x2x2 in the level below, or of those that there are at an odd end.
func (k *chunkCoder[T]) halve(s store, c chunk) error {
	below := s.levels[c.level-1]
	top, left, bottom, right := s.span(c)
	height, width := s.chunkShape(c.level)
	_, belowWidth := s.chunkShape(c.level - 1)
	k.sums = slices.Grow(k.sums[:0], height*width)[:height*width]
	clear(k.sums)
	pair := func(index, length int) int { return min(length-2*index, 2) }
	for z := range pair(c.z, below[0]) {
		for _, part := range s.chunks(c.level-1, 2*c.z+z) {
			if part.y/2 != c.y || part.x/2 != c.x {
				continue
			}
			if err := k.read(s, part); err != nil {
				return err
			}
			partTop, partLeft, partBottom, partRight := s.span(part)
			for y := partTop; y < partBottom; y++ {
				sums := k.sums[(y/2-top)*width+partLeft/2-left:]
				for x, value := range k.values[(y-partTop)*belowWidth:][:partRight-partLeft] {
					sums[x/2] += float64(value)
				}
			}
		}
	}
	k.blank(s, c.level)
	rounding := 0.5
	if _, isFloat := any(T(0)).(float32); isFloat {
		rounding = 0
	}
	for y := top; y < bottom; y++ {
		lines := pair(c.z, below[0]) * pair(y, below[1])
		for x := left; x < right; x++ {
			at := (y-top)*width + x - left
			k.values[at] = T(k.sums[at]/float64(lines*pair(x, below[2])) + rounding)
		}
	}
	return nil
}

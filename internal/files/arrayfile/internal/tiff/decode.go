package tiff

import (
	"bufio"
	"fmt"
	"io"
	"sync"

	"github.com/klauspost/compress/zlib"
	"github.com/klauspost/compress/zstd"
	"golang.org/x/image/tiff/lzw"

	"github.com/scoria/scoria/internal/files/arrayfile/internal/codec"
	"github.com/scoria/scoria/internal/files/arrayfile/internal/element"
	"github.com/scoria/scoria/internal/files/arrayfile/internal/storage"
)

// maxExpansion is the most bytes that one stored byte can decode to, for each
// supported compression.
var maxExpansion = map[int]int{
	compressionNone:       1,
	compressionPackBits:   64,
	compressionLZW:        2731, // a 12-bit code for a string of 4096 bytes
	compressionDeflate:    storage.MaxDeflateExpansion,
	compressionOldDeflate: storage.MaxDeflateExpansion,
	compressionZstd:       maxZstdExpansion,
	compressionOldZstd:    maxZstdExpansion,
}

const maxZstdExpansion = 128 << 10 / 4 // a block of one repeated byte

var otherCompressions = map[int]string{
	2: "CCITT", 3: "CCITT", 4: "CCITT", 6: "JPEG", 7: "JPEG", 34712: "JPEG 2000",
	34887: "LERC", 34925: "LZMA", 50001: "WebP", 50002: "JPEG XL",
}

// A window is the part of a block that is wanted, and where its rows go.
type window struct {
	storage.Box
	dst    []byte
	stride int
}

// A decoder holds the buffers for reading blocks. Compressed blocks stream
// through it a row at a time, so no header can make it allocate much.
type decoder struct {
	in         *bufio.Reader
	inflater   io.Reader
	zstd       *zstd.Decoder
	row, spare []byte
}

var decoders = sync.Pool{New: func() any { return &decoder{in: bufio.NewReaderSize(nil, 64<<10)} }}

func (d *decoder) readBlock(w window, s *stack, p *page, block int) error {
	if p.compression == compressionNone && p.packedBits != 0 {
		return d.readPacked(w, s, p, block)
	}
	if p.compression == compressionNone {
		return d.readPlain(w, s, p, block)
	}
	d.in.Reset(io.NewSectionReader(s.File, int64(p.offsets[block]), int64(p.sizes[block])))
	if err := d.decompress(w, p, block, s.bigEndian); err != nil {
		return fmt.Errorf("cannot decompress strip or tile %d: %w", block, err)
	}
	return nil
}

func (d *decoder) readPlain(w window, s *stack, p *page, block int) error {
	rows, run := w.Count[0], w.Count[1]*p.t.Size()
	var pixels []byte
	if run == w.stride {
		pixels = w.dst[:rows*run]
	} else {
		d.spare = resize(d.spare, rows*run)
		pixels = d.spare
	}
	err := storage.ReadDense(pixels, s.File, int64(p.offsets[block]), []int{p.blockHeight, p.blockWidth}, p.t.Size(), w.Box)
	if s.bigEndian {
		element.Swap(pixels, p.t)
	}
	if run != w.stride {
		for y := range rows {
			copy(w.dst[y*w.stride:][:run], pixels[y*run:])
		}
	}
	return err
}

// readPacked reads whole rows, which start on a byte where pixels may not.
func (d *decoder) readPacked(w window, s *stack, p *page, block int) error {
	stored := io.NewSectionReader(s.File, int64(p.offsets[block]+w.Start[0]*p.rowBytes()), int64(w.Count[0]*p.rowBytes()))
	d.in.Reset(stored)
	d.row = resize(d.row, p.rowBytes())
	for y := range w.Count[0] {
		if _, err := io.ReadFull(d.in, d.row); err != nil {
			return err
		}
		w.putRow(y, d.restoreRow(p, s.bigEndian), p.t.Size())
	}
	return nil
}

// putRow takes the window's row y from a whole row of its block.
func (w window) putRow(y int, row []byte, pixelSize int) {
	copy(w.dst[y*w.stride:][:w.Count[1]*pixelSize], row[w.Start[1]*pixelSize:])
}

func (d *decoder) decompress(w window, p *page, block int, bigEndian bool) error {
	stream, err := d.open(p.compression)
	if err != nil {
		return err
	}
	d.row = resize(d.row, p.rowBytes())
	end := w.Start[0] + w.Count[0]
	for y := range end {
		if _, err := io.ReadFull(stream, d.row); err != nil {
			return fmt.Errorf("row %d of %d: %w", y+1, p.blockRows(block), err)
		}
		if y >= w.Start[0] {
			w.putRow(y-w.Start[0], d.restoreRow(p, bigEndian), p.t.Size())
		}
	}
	if p.compression != compressionLZW && p.compression != compressionPackBits {
		// Only the end of the stream has the checksum that reveals damage.
		_, err = io.Copy(io.Discard, io.LimitReader(stream, int64((p.blockHeight-end)*len(d.row)+1)))
	}
	return err
}

func (d *decoder) open(compression int) (stream io.Reader, err error) {
	switch compression {
	case compressionLZW:
		return lzw.NewReader(d.in, lzw.MSB, 8), nil
	case compressionPackBits:
		return &packBits{in: d.in}, nil
	case compressionZstd, compressionOldZstd:
		if d.zstd != nil {
			return d.zstd, d.zstd.Reset(d.in)
		}
		// With no concurrency it starts no goroutine, and so needs no closing.
		d.zstd, err = zstd.NewReader(d.in, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(codec.MaxZstdWindow))
		return d.zstd, err
	}
	if used, ok := d.inflater.(zlib.Resetter); ok {
		return d.inflater, used.Reset(d.in, nil)
	}
	d.inflater, err = zlib.NewReader(d.in)
	return d.inflater, err
}

// restoreRow undoes the predictor and returns the row as little-endian pixels.
func (d *decoder) restoreRow(p *page, bigEndian bool) []byte {
	size := p.t.Size()
	if p.packedBits != 0 { // packed in one way, whatever the file's byte order
		d.spare = resize(d.spare, p.blockWidth*size)
		codec.UnpackBits(element.View[uint16](d.spare), d.row, p.packedBits)
		return d.spare
	}
	if p.predictor == predictorFloat {
		// The bytes are differenced in planes, most significant first,
		// whatever the file's byte order.
		accumulate(d.row)
		d.spare = resize(d.spare, len(d.row))
		for plane := range size {
			for x, b := range d.row[plane*p.blockWidth:][:p.blockWidth] {
				d.spare[x*size+size-1-plane] = b
			}
		}
		return d.spare
	}
	if bigEndian {
		element.Swap(d.row, p.t)
	}
	if p.predictor == predictorHorizontal {
		switch size {
		case 1:
			accumulate(d.row)
		case 2:
			accumulate(element.View[uint16](d.row))
		case 4:
			accumulate(element.View[uint32](d.row))
		case 8:
			accumulate(element.View[uint64](d.row))
		}
	}
	return d.row
}

func accumulate[T uint8 | uint16 | uint32 | uint64](differences []T) {
	var sum T
	for i, d := range differences {
		sum += d
		differences[i] = sum
	}
}

// resize returns n aligned bytes, reusing b if it can.
func resize(b []byte, n int) []byte {
	if n > cap(b) {
		return element.Aligned(n)
	}
	return b[:n]
}

// packBits decodes Apple's run-length coding.
type packBits struct {
	in      *bufio.Reader
	run     [128]byte
	pending []byte
}

func (p *packBits) Read(dst []byte) (int, error) {
	for len(p.pending) == 0 {
		code, err := p.in.ReadByte()
		switch n := int(int8(code)); {
		case err != nil || n == -128:
		case n >= 0:
			p.pending = p.run[:n+1]
			_, err = io.ReadFull(p.in, p.pending)
		default:
			p.pending = p.run[:1-n]
			code, err = p.in.ReadByte()
			for i := range p.pending {
				p.pending[i] = code
			}
		}
		if err != nil {
			return 0, err
		}
	}
	n := copy(dst, p.pending)
	p.pending = p.pending[n:]
	return n, nil
}

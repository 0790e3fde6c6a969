package tiff

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/scoria/scoria/internal/files/arrayfile/internal/element"
	"github.com/scoria/scoria/internal/files/arrayfile/internal/storage"
)

// maxSide bounds an image's or tile's side, and so the memory for one row.
const maxSide = 1 << 24

// A page is one image, stored as a grid of blocks: strips or tiles.
type page struct {
	height, width           int
	t                       element.Type
	packedBits              int // of a pixel that is not whole bytes, or 0
	compression, predictor  int
	whiteIsZero             bool
	tiled                   bool
	blockHeight, blockWidth int
	offsets, sizes          []int // of each block, row by row
}

func (d directory) page(fromImageJ bool) (page, error) {
	p := page{
		height: d.number(tagHeight, 0), width: d.number(tagWidth, 0), tiled: d.has(tagTileOffsets),
		compression: d.number(tagCompression, compressionNone), predictor: d.number(tagPredictor, predictorNone),
	}
	p.whiteIsZero = d.number(tagPhotometric, blackIsZero) == whiteIsZero
	if p.tiled {
		p.blockHeight, p.blockWidth = d.number(tagTileHeight, 0), d.number(tagTileWidth, 0)
		p.offsets, p.sizes = d.numbers(tagTileOffsets), d.numbers(tagTileByteCounts)
	} else {
		p.blockHeight, p.blockWidth = min(cmp.Or(d.number(tagRowsPerStrip, 0), p.height), p.height), p.width
		p.offsets, p.sizes = d.numbers(tagStripOffsets), d.numbers(tagStripByteCounts)
	}
	var err error
	p.t, err = d.pixelType(fromImageJ)
	if bits := d.number(tagBitsPerSample, 1); bits%8 != 0 {
		p.packedBits = bits
	}
	if err := cmp.Or(d.err, err, p.checkCoding()); err != nil {
		return p, err
	}
	if err := p.checkBlocks(d.parser); err != nil {
		return p, err
	}
	p.mergeStrips()
	return p, nil
}

var sampleKinds = map[int]element.Kind{
	sampleUnsigned: element.Unsigned, sampleUndefined: element.Unsigned, sampleSigned: element.Signed, sampleFloat: element.Float,
}

func (d directory) pixelType(fromImageJ bool) (element.Type, error) {
	bits, format := d.number(tagBitsPerSample, 1), d.number(tagSampleFormat, sampleUnsigned)
	samples, photometric := d.number(tagSamplesPerPixel, 1), d.number(tagPhotometric, blackIsZero)
	t, ok := element.Find(sampleKinds[format], (bits+7)/8)
	switch {
	case samples != 1:
		return 0, fmt.Errorf("it has %d samples per pixel, as RGB images do, but only greyscale is read; "+
			"save one channel (with tifffile, pass photometric='minisblack')", samples)
	// ImageJ stores a lookup table as a palette, over pixels that are still intensities.
	case photometric != whiteIsZero && photometric != blackIsZero && (photometric != palette || !fromImageJ):
		return 0, fmt.Errorf("it is a colour image (photometric interpretation %d), but only greyscale is read", photometric)
	case !ok || bits%8 != 0 && t != element.Uint16:
		return 0, fmt.Errorf("%d-bit pixels of sample format %d are not supported, "+
			"only integers and floats of 8, 16, 32 or 64 bits, and unsigned integers of 9 to 15", bits, format)
	case d.number(tagFillOrder, 1) != 1:
		return 0, errors.New("reversed bit order (FillOrder 2) is not supported")
	case d.number(tagImageDepth, 1) != 1:
		return 0, errors.New("volumes within one page (ImageDepth) are not supported; save one slice to a page")
	}
	return t, nil
}

func (p *page) checkCoding() error {
	if _, ok := maxExpansion[p.compression]; !ok {
		return fmt.Errorf("%s compression (code %d) is not supported; save it with none, LZW, Deflate, Zstandard or PackBits",
			cmp.Or(otherCompressions[p.compression], "this"), p.compression)
	}
	if p.compression == compressionNone {
		p.predictor = predictorNone // a stale tag: no writer predicts without compressing
	}
	if p.predictor < predictorNone || p.predictor > predictorFloat {
		return fmt.Errorf("predictor %d is not supported, only 1 to 3", p.predictor)
	}
	if p.packedBits != 0 && p.predictor != predictorNone {
		return fmt.Errorf("predictor %d is not supported with %d-bit pixels; save it with none", p.predictor, p.packedBits)
	}
	return nil
}

// checkBlocks makes sure that the file can hold every pixel that the page claims.
func (p *page) checkBlocks(file *parser) error {
	for _, side := range []int{p.height, p.width, p.blockHeight, p.blockWidth} {
		if side < 1 || side > maxSide {
			return fmt.Errorf("an image or tile has a side of %d pixels; it must be 1 to %d", side, maxSide)
		}
	}
	n := ceilDiv(p.height, p.blockHeight) * ceilDiv(p.width, p.blockWidth)
	raw := p.compression == compressionNone
	if raw && p.sizes == nil && len(p.offsets) == n { // some cameras leave out what can be computed
		for i := range n {
			p.sizes = append(p.sizes, p.blockBytes(i))
		}
	}
	if len(p.offsets) != n || len(p.sizes) != n {
		return fmt.Errorf("the TIFF is damaged: expected %d strips or tiles, found %d offsets and %d sizes", n, len(p.offsets), len(p.sizes))
	}
	for i, offset := range p.offsets {
		need := p.blockBytes(i)
		if offset == 0 || need > p.sizes[i]*maxExpansion[p.compression] {
			return fmt.Errorf("the TIFF is damaged: strip or tile %d has %d bytes at offset %d, which cannot hold its %d bytes of pixels",
				i, p.sizes[i], offset, need)
		}
		if raw {
			p.sizes[i] = need
		}
		if !file.holds(offset, p.sizes[i], "pixels") {
			return file.err
		}
	}
	return nil
}

// blockRows returns the rows stored in block i. Tiles are padded; strips are not.
func (p *page) blockRows(i int) int {
	if p.tiled {
		return p.blockHeight
	}
	return min(p.blockHeight, p.height-i*p.blockHeight)
}

func (p *page) blockBytes(i int) int { return p.blockRows(i) * p.rowBytes() }

// rowBytes is the length of a block's row before compression.
func (p *page) rowBytes() int { return ceilDiv(p.blockWidth*cmp.Or(p.packedBits, 8*p.t.Size()), 8) }

// mergeStrips makes one strip of uncompressed strips that follow each other.
func (p *page) mergeStrips() {
	if p.compression != compressionNone || p.tiled {
		return
	}
	size := 0
	for i, offset := range p.offsets {
		if offset != p.offsets[0]+size {
			return
		}
		size += p.sizes[i]
	}
	p.blockHeight, p.offsets, p.sizes = p.height, []int{p.offsets[0]}, []int{size}
}

// isDense reports whether the page is one run of plain pixels.
func (p *page) isDense() bool {
	return p.compression == compressionNone && p.packedBits == 0 && !p.tiled && len(p.offsets) == 1
}

func (p *page) describe() string {
	return fmt.Sprintf("%s %s", p.t, storage.Tuple([]int{p.height, p.width}))
}

func ceilDiv(a, b int) int { return (a + b - 1) / b }

package tiff

import (
	"bufio"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/scoria/scoria/internal/files/arrayfile/internal/element"
	"github.com/scoria/scoria/internal/files/arrayfile/internal/storage"
)

// An Envelope is what surrounds a C-order array to make it a TIFF file: the
// head holds the first page's directory and the tail holds the others. With
// the pixels in one run, ImageJ reads the stack quickly and tifffile can map it.
type Envelope struct {
	t                    element.Type
	pages, height, width int
	description          []byte
	resolution           []byte // a rational: pixels in a micrometre, or nil
	big                  bool
}

// description is the JSON from which tifffile restores an array's shape.
type description struct {
	Shape    []int          `json:"shape"`
	Metadata map[string]any `json:"scoria,omitempty"`
}

// jsonLine opens the line that holds that JSON in a description which is ImageJ's.
const jsonLine = "\nscoria="

// ownJSON takes the JSON out of an ImageJ description that has it, and returns any other description whole.
func ownJSON(text string) string {
	if _, rest, found := strings.Cut(text, jsonLine); found && strings.HasPrefix(text, imageJMark) {
		text, _, _ = strings.Cut(rest, "\n")
	}
	return text
}

// Metadata returns what an Envelope put in a description, or nil.
func Metadata(text string) map[string]any {
	var d description
	if json.Unmarshal([]byte(ownJSON(text)), &d) != nil {
		return nil
	}
	return d.Metadata
}

// NewEnvelope plans a file with one page for each plane of the last two axes,
// as BigTIFF if it passes 4 GiB.
func NewEnvelope(t element.Type, shape []int, metadata map[string]any) (*Envelope, error) {
	if t.IsComplex() || t == element.Bool {
		return nil, fmt.Errorf("TIFF cannot hold %s values; write .npy instead", t)
	}
	rank := len(shape)
	if rank < 2 || storage.Len(shape) == 0 || max(shape[rank-2], shape[rank-1]) > math.MaxUint32 {
		return nil, fmt.Errorf("TIFF holds images and cannot hold shape %s; write .npy instead", storage.Tuple(shape))
	}
	text, err := json.Marshal(description{shape, metadata})
	if err != nil {
		return nil, fmt.Errorf("metadata: %w", err)
	}
	e := &Envelope{
		t: t, pages: storage.Len(shape[:rank-2]), height: shape[rank-2], width: shape[rank-1],
		description: append(escapeToASCII(text), 0),
	}
	if size := storage.VoxelMicrometres(metadata); size > 0 {
		// ImageJ takes a voxel's width from the resolution, and its unit and depth from a description of its own.
		e.description = fmt.Appendf(nil, "%s1.11a\nimages=%d\nslices=%[2]d\nunit=micron\nspacing=%g%s%s\n\x00",
			imageJMark, e.pages, size, jsonLine, escapeToASCII(text))
		e.resolution = reciprocal(size)
	}
	e.big = e.directoryOffset(e.pages) > math.MaxUint32
	return e, nil
}

// reciprocal returns 1/size as a rational, with as many digits as a signed reader can take.
func reciprocal(size float64) []byte {
	numerator := 1e9
	for numerator > 1 && numerator*size > math.MaxInt32 {
		numerator /= 10
	}
	denominator := min(max(math.Round(numerator*size), 1), math.MaxInt32)
	le := binary.LittleEndian
	return le.AppendUint32(le.AppendUint32(nil, uint32(numerator)), uint32(denominator))
}

// escapeToASCII rewrites JSON in the 7 bits that TIFF allows for text.
func escapeToASCII(text []byte) []byte {
	var out []byte
	for _, unit := range utf16.Encode([]rune(string(text))) {
		if unit < utf8.RuneSelf {
			out = append(out, byte(unit))
		} else {
			out = fmt.Appendf(out, `\u%04x`, unit)
		}
	}
	return out
}

// Head returns the bytes that go before the pixels.
func (e *Envelope) Head() []byte {
	head := []byte("II\x2a\x00")
	if e.big {
		head = []byte("II\x2b\x00\x08\x00\x00\x00")
	}
	head = e.appendWord(head, e.directoryOffset(0))
	head = slices.Concat(e.appendDirectory(head, 0), e.resolution, e.description)
	return append(head, make([]byte, e.pixelOffset(0)-len(head))...)
}

// WriteTail writes the bytes that go after the pixels.
func (e *Envelope) WriteTail(w io.Writer) error {
	out := bufio.NewWriter(w)
	buf := make([]byte, e.directoryOffset(1)-e.pixelOffset(e.pages))
	for page := 1; page < e.pages; page++ {
		if _, err := out.Write(e.appendDirectory(buf, page)); err != nil {
			return err
		}
		buf = buf[:0]
	}
	return out.Flush()
}

func (e *Envelope) wordSize() int {
	if e.big {
		return 8
	}
	return 4
}

func (e *Envelope) pageBytes() int { return e.height * e.width * e.t.Size() }

func (e *Envelope) directorySize(page int) int {
	entries := 10
	if page == 0 {
		entries++ // the description
	}
	if page == 0 && e.resolution != nil {
		entries += 3
	}
	if e.big {
		return 8 + 20*entries + 8
	}
	return 2 + 12*entries + 4
}

func (e *Envelope) resolutionOffset() int { return e.directoryOffset(0) + e.directorySize(0) }

func (e *Envelope) descriptionOffset() int { return e.resolutionOffset() + len(e.resolution) }

func (e *Envelope) pixelOffset(page int) int {
	return roundUp(e.descriptionOffset()+len(e.description), 64) + page*e.pageBytes()
}

func (e *Envelope) directoryOffset(page int) int {
	if page == 0 {
		return 2 * e.wordSize()
	}
	return roundUp(e.pixelOffset(e.pages), 2) + (page-1)*e.directorySize(1)
}

func (e *Envelope) appendDirectory(b []byte, page int) []byte {
	le := binary.LittleEndian
	offsetType, format := typeLong, sampleUnsigned
	if e.big {
		offsetType = typeLong8
	}
	if e.t.IsFloat() {
		format = sampleFloat
	} else if e.t.IsSigned() {
		format = sampleSigned
	}
	type field struct{ tag, kind, count, value int }
	fields := []field{
		{tagWidth, typeLong, 1, e.width},
		{tagHeight, typeLong, 1, e.height},
		{tagBitsPerSample, typeShort, 1, 8 * e.t.Size()},
		{tagCompression, typeShort, 1, compressionNone},
		{tagPhotometric, typeShort, 1, blackIsZero},
	}
	if page == 0 {
		fields = append(fields, field{tagDescription, typeASCII, len(e.description), e.descriptionOffset()})
	}
	fields = append(fields,
		field{tagStripOffsets, offsetType, 1, e.pixelOffset(page)},
		field{tagSamplesPerPixel, typeShort, 1, 1},
		field{tagRowsPerStrip, typeLong, 1, e.height},
		field{tagStripByteCounts, offsetType, 1, e.pageBytes()},
	)
	if page == 0 && e.resolution != nil {
		const noUnit = 1
		rational := e.resolutionOffset()
		if e.big { // an entry then has room for it
			rational = int(le.Uint64(e.resolution))
		}
		fields = append(fields,
			field{tagXResolution, typeRational, 1, rational},
			field{tagYResolution, typeRational, 1, rational},
			field{tagResolutionUnit, typeShort, 1, noUnit},
		)
	}
	fields = append(fields, field{tagSampleFormat, typeShort, 1, format})
	if e.big {
		b = e.appendWord(b, len(fields))
	} else {
		b = le.AppendUint16(b, uint16(len(fields)))
	}
	for _, f := range fields {
		b = le.AppendUint16(le.AppendUint16(b, uint16(f.tag)), uint16(f.kind))
		b = e.appendWord(e.appendWord(b, f.count), f.value)
	}
	if page == e.pages-1 {
		return e.appendWord(b, 0)
	}
	return e.appendWord(b, e.directoryOffset(page+1))
}

func (e *Envelope) appendWord(b []byte, value int) []byte {
	if e.big {
		return binary.LittleEndian.AppendUint64(b, uint64(value))
	}
	return binary.LittleEndian.AppendUint32(b, uint32(value))
}

func roundUp(n, multiple int) int { return (n + multiple - 1) / multiple * multiple }

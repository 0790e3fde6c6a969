package arrayfile

import (
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"
)

// tiffTags overrides a page's tags. A value is an int, []int, string, or nil to
// leave the tag out.
type tiffTags = map[int]any

// A tiffMaker writes TIFF files in a way of its own, unlike the package's writer.
type tiffMaker struct {
	bigEndian, big         bool
	compression, predictor int
	rows, tileWidth        int // of a strip, or of a tile if tileWidth is set
	tags                   tiffTags
}

func (m tiffMaker) order() binary.ByteOrder {
	if m.bigEndian {
		return binary.BigEndian
	}
	return binary.LittleEndian
}

func (m tiffMaker) word(v int) []byte {
	if m.big {
		return encode(m.order(), uint64(v))
	}
	return encode(m.order(), uint32(v))
}

// makeTIFF stores pixels that count up from 0 through all the pages.
func makeTIFF[T uint8 | uint16 | int32 | float32 | float64](m tiffMaker, pages, height, width int) []byte {
	mark, version := map[bool]string{false: "II", true: "MM"}[m.bigEndian], map[bool][]uint16{false: {42}, true: {43, 8, 0}}[m.big]
	file := append([]byte(mark), encode(m.order(), version)...)
	link := len(file)
	file = append(file, m.word(0)...)
	rows, columns := height, width
	if m.rows > 0 {
		rows = m.rows
	}
	if m.tileWidth > 0 {
		columns = m.tileWidth
	}
	for page := range pages {
		var offsets, sizes []int
		for top := 0; top < height; top += rows {
			for left := 0; left < width; left += columns {
				var block []byte
				for y := top; y < top+rows && (y < height || m.tileWidth > 0); y++ {
					row := make([]T, columns)
					for x := range row {
						row[x] = T((page*height+y)*width + left + x)
					}
					block = append(block, predictRow(m, row)...)
				}
				block = m.compress(block)
				offsets, sizes, file = append(offsets, len(file)), append(sizes, len(block)), append(file, block...)
			}
		}
		format := 1
		switch any(T(0)).(type) {
		case int32:
			format = 2
		case float32, float64:
			format = 3
		}
		tags := tiffTags{256: width, 257: height, 258: 8 * binary.Size(T(0)), 259: max(m.compression, 1), 317: max(m.predictor, 1), 339: format}
		if m.tileWidth > 0 {
			tags[322], tags[323], tags[324], tags[325] = columns, rows, offsets, sizes
		} else {
			tags[278], tags[273], tags[279] = rows, offsets, sizes
		}
		maps.Copy(tags, m.tags)
		file, link = m.appendDirectory(file, link, tags)
	}
	return file
}

// appendDirectory points the word at link to a new directory, and returns where
// that directory's own link is.
func (m tiffMaker) appendDirectory(file []byte, link int, tags tiffTags) ([]byte, int) {
	maps.DeleteFunc(tags, func(_ int, v any) bool { return v == nil })
	directory := encode(m.order(), uint16(len(tags)))
	if m.big {
		directory = m.word(len(tags))
	}
	wordSize := len(m.word(0))
	for _, tag := range slices.Sorted(maps.Keys(tags)) {
		var content []byte
		kind, size := map[bool]uint16{false: 4, true: 16}[m.big], wordSize
		switch v := tags[tag].(type) {
		case int:
			content = m.word(v)
		case []int:
			for _, n := range v {
				content = append(content, m.word(n)...)
			}
		case string:
			content, kind, size = []byte(v+"\x00"), 2, 1
		}
		value := slices.Concat(content, m.word(0))[:wordSize]
		if len(content) > wordSize {
			value, file = m.word(len(file)), append(file, content...)
		}
		directory = slices.Concat(directory, encode(m.order(), []uint16{uint16(tag), kind}), m.word(len(content)/size), value)
	}
	copy(file[link:], m.word(len(file)))
	return slices.Concat(file, directory, m.word(0)), len(file) + len(directory)
}

func difference[T uint8 | uint16 | int32 | float32 | float64](values []T) []T {
	for i := len(values) - 1; i > 0; i-- {
		values[i] -= values[i-1]
	}
	return values
}

func predictRow[T uint8 | uint16 | int32 | float32 | float64](m tiffMaker, row []T) []byte {
	switch m.predictor {
	case 2:
		difference(row)
	case 3:
		b := encode(binary.BigEndian, row)
		planes, size := make([]byte, len(b)), len(b)/len(row)
		for i := range b {
			planes[i%size*len(row)+i/size] = b[i]
		}
		return difference(planes)
	}
	return encode(m.order(), row)
}

func (m tiffMaker) compress(block []byte) []byte {
	var out bytes.Buffer
	switch m.compression {
	case 5: // LZW as 9-bit literals, clearing the table before codes widen
		var bits, n uint
		emit := func(code uint) {
			for bits, n = bits<<9|code, n+9; n >= 8; n -= 8 {
				out.WriteByte(byte(bits >> (n - 8)))
			}
		}
		for i, b := range block {
			if i%200 == 0 {
				emit(256)
			}
			emit(uint(b))
		}
		emit(257)
		emit(0)
	case 8, 32946:
		return deflate(block)
	case 32773:
		for pair := range slices.Chunk(block, 2) {
			if len(pair) == 2 && pair[0] == pair[1] {
				out.Write([]byte{0xff, pair[0], 0x80})
			} else {
				out.Write(append([]byte{byte(len(pair) - 1)}, pair...))
			}
		}
	default:
		return block
	}
	return out.Bytes()
}

var deflater = zlib.NewWriter(nil)

func deflate(data []byte) []byte {
	var out bytes.Buffer
	deflater.Reset(&out)
	if _, err := deflater.Write(data); err != nil || deflater.Close() != nil {
		panic("cannot deflate")
	}
	return out.Bytes()
}

func TestTIFFLayouts(t *testing.T) {
	for _, compression := range []int{1, 5, 8, 32946, 32773} {
		for i, m := range []tiffMaker{{}, {rows: 4, bigEndian: true}, {rows: 8, tileWidth: 8, big: true}, {rows: 8, tileWidth: 16, big: true, bigEndian: true}} {
			m.compression = compression
			a := open(t, tempFile(t, makeTIFF[uint16](m, 2, 11, 19)))
			checkBoxes[uint16](t, a)
			want := [][]int{{1, 11, 19}, {1, 4, 19}, {1, 8, 8}, {1, 8, 16}}[i]
			if compression == 1 {
				want = nil
			}
			if !slices.Equal(a.Chunk(), want) {
				t.Errorf("%+v: chunk %v, want %v", m, a.Chunk(), want)
			}
			if compression != 1 {
				m.predictor = 2
			}
			wantArray(t, tempFile(t, makeTIFF[uint8](m, 1, 11, 19)), ramp[uint8](209), 11, 19)
			wantArray(t, tempFile(t, makeTIFF[uint16](m, 2, 11, 19)), ramp[float32](418), 2, 11, 19)
			wantArray(t, tempFile(t, makeTIFF[int32](m, 2, 11, 19)), ramp[float32](418), 2, 11, 19)
			if compression != 1 {
				m.predictor = 3
			}
			wantArray(t, tempFile(t, makeTIFF[float32](m, 2, 11, 19)), ramp[float32](418), 2, 11, 19)
			wantArray(t, tempFile(t, makeTIFF[float64](m, 2, 11, 19)), ramp[float64](418), 2, 11, 19)
		}
	}
}

func TestTIFFDescriptions(t *testing.T) {
	for _, c := range []struct {
		pages int
		tags  tiffTags
		shape []int
	}{
		{1, tiffTags{257: 2, 270: "ImageJ=1.54\nimages=6\nslices=6\n"}, []int{6, 2, 5}}, // as past 4 GiB
		{1, tiffTags{257: 2, 270: `{"shape": [6, 2, 5], "truncated": true}`}, []int{6, 2, 5}},
		{6, tiffTags{270: "ImageJ=1.54\nimages=6\nchannels=2\nslices=3\n", 262: 3}, []int{3, 2, 2, 5}},
		{6, tiffTags{270: `{"shape": [9, 2, 5]}`}, []int{6, 2, 5}},
		{1, tiffTags{279: nil, 278: nil}, []int{12, 5}},
	} {
		wantArray(t, tempFile(t, makeTIFF[uint16](tiffMaker{bigEndian: true, tags: c.tags}, c.pages, 12/c.pages, 5)), ramp[uint16](60), c.shape...)
	}
}

func TestTIFFRefusals(t *testing.T) {
	with := func(tags tiffTags) []byte { return makeTIFF[uint16](tiffMaker{tags: tags}, 1, 4, 5) }
	loop := with(nil)
	copy(loop[len(loop)-4:], loop[4:8])
	mixed, _ := tiffMaker{}.appendDirectory(with(nil), len(loop)-4, tiffTags{256: 2, 257: 2, 258: 8, 273: 8})
	for want, file := range map[string][]byte{
		"3 samples per pixel":         with(tiffTags{277: 3}),
		"colour image":                with(tiffTags{262: 3}),
		"20-bit pixels":               with(tiffTags{258: 20}),
		"JPEG compression":            with(tiffTags{259: 7}),
		"side of 0":                   with(tiffTags{256: 0}),
		"no image":                    with(tiffTags{254: 1}),
		"expected 4 strips":           with(tiffTags{278: 1}),
		"expected 40 bytes of pixels": with(tiffTags{273: 1000}),
		"cannot hold its 128000000":   with(tiffTags{259: 8, 256: 16_000_000}),
		"the 1000 images":             with(tiffTags{270: "ImageJ=1.54\nimages=1000"}),
		"claim more":                  with(tiffTags{256: 50, 278: 1, 273: []int{8, 8, 8, 8}, 279: nil}),
		"loop":                        loop,
		"page 2 is uint8 (2, 2), but": mixed,
		"bytes of directory":          with(nil)[:60],
	} {
		_, err := Open(tempFile(t, file))
		wantError(t, err, want)
	}
}

func TestTIFFDamagedStripIsNoticed(t *testing.T) {
	m := tiffMaker{compression: 8}
	file := makeTIFF[uint8](m, 1, 10, 10)
	file[8+len(m.compress(ramp[uint8](100)))-1] ^= 1
	wantError(t, ReadBox(open(t, tempFile(t, file)), make([]uint8, 10), []int{0, 0}, []int{1, 10}), "checksum")
}

func TestWriteTIFF(t *testing.T) {
	for _, shape := range [][]int{{3, 5}, {1, 3, 5}, {5, 1, 3}, {5, 3, 1, 1}} {
		path := filepath.Join(t.TempDir(), "a.tif")
		must(t, Write(path, ramp[float32](15), shape, CreateOptions{Metadata: Metadata{"sample": "007", "note": "é\n😀"}}))
		wantArray(t, path, ramp[float32](15), shape...)
		file, err := os.ReadFile(path)
		must(t, err)
		if want := `"scoria":{"note":"\u00e9\n\ud83d\ude00","sample":"007"}`; !bytes.Contains(file, []byte(want)) {
			t.Errorf("%q lacks %s", file, want)
		}
		must(t, Write(path, ramp[uint8](15), shape, CreateOptions{Force: true}))
		wantArray(t, path, ramp[uint8](15), shape...)
	}
}

package edf

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/scoria/scoria/internal/files/arrayfile/internal/element"
	"github.com/scoria/scoria/internal/files/arrayfile/internal/storage"
)

const maxHeader = 4 << 20

var (
	// The first entry tells EDF from JSON, which also starts with a brace.
	startPattern = regexp.MustCompile(`^\s*\{\s*(?:;.*\s+)*[\w .~-]+=.*;`)
	endPattern   = regexp.MustCompile(`\}\r?\n`)
)

// HasMagic reports whether a file that starts with start is an EDF file.
func HasMagic(start string) bool { return startPattern.MatchString(start) }

// A header holds the "key = value ;" entries of a frame, by key in lower case.
type header map[string]string

// readHeader also returns the offset just past the header. It returns io.EOF if
// only padding is left.
func readHeader(r io.ReaderAt, offset, size int) (header, int, error) {
	for n := 1024; ; n *= 4 {
		text := make([]byte, min(n, size-offset))
		if err := storage.ReadAt(r, text, int64(offset)); err != nil {
			return nil, 0, err
		}
		rest := bytes.TrimLeft(text, " \t\r\n\x00")
		if len(rest) > 0 && rest[0] != '{' {
			return nil, 0, fmt.Errorf("the EDF is damaged: expected a header at offset %d, found %.12q", offset, rest)
		}
		switch end, atEnd := endPattern.FindIndex(rest), len(text) == size-offset; {
		case end != nil:
			return parseHeader(string(rest[1:end[0]])), offset + len(text) - len(rest) + end[1], nil
		case atEnd && len(rest) == 0:
			return nil, 0, io.EOF
		case atEnd:
			return nil, 0, fmt.Errorf("the file is truncated: the header at offset %d has no end", offset)
		case n >= maxHeader:
			return nil, 0, fmt.Errorf("the header at offset %d is over the limit of %d bytes", offset, maxHeader)
		}
	}
}

func parseHeader(text string) header {
	h := header{}
	for entry := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == ';' || r == '\n' }) {
		if key, value, ok := strings.Cut(entry, "="); ok {
			h[strings.ToLower(strings.TrimSpace(key))] = strings.TrimSpace(value)
		}
	}
	return h
}

var dataTypes = map[string]element.Type{
	"signedbyte": element.Int8, "signed8": element.Int8,
	"signedshort": element.Int16, "signed16": element.Int16,
	"signedinteger": element.Int32, "signedlong": element.Int32, "signed32": element.Int32,
	"signed64":     element.Int64,
	"unsignedbyte": element.Uint8, "unsigned8": element.Uint8,
	"unsignedshort": element.Uint16, "unsignedshortinteger": element.Uint16, "unsigned16": element.Uint16,
	"unsignedinteger": element.Uint32, "unsignedlong": element.Uint32, "unsigned32": element.Uint32,
	"unsigned64": element.Uint64,
	"floatvalue": element.Float32, "float": element.Float32, "float32": element.Float32, "floatieee32": element.Float32,
	"doublevalue": element.Float64, "double": element.Float64, "floatieee64": element.Float64, "doubleieee64": element.Float64,
}

// frame describes the data after a header, taking what it omits from defaults.
func (h header) frame(defaults header) (f frame, err error) {
	get := func(key string) string { return cmp.Or(h[key], defaults[key]) }
	if name := h["edf_binaryfilename"]; name != "" {
		return f, fmt.Errorf("its data lies in another file, %.80q, which is not supported", name)
	}
	for axis := 1; axis == 1 || get(fmt.Sprint("dim_", axis)) != ""; axis++ {
		text := get(fmt.Sprint("dim_", axis))
		size, err := strconv.Atoi(text)
		if err != nil || size < 1 {
			return f, fmt.Errorf("the header gives Dim_%d = %.40q, not a positive number", axis, text)
		}
		f.shape = append(f.shape, size)
	}
	slices.Reverse(f.shape)

	typeName := strings.ToLower(get("datatype"))
	if f.t = dataTypes[typeName]; !f.t.Valid() {
		return f, fmt.Errorf("the header gives DataType = %.40q, not a known number type", get("datatype"))
	}
	order := strings.ToLower(get("byteorder"))
	if f.bigEndian = order == "highbytefirst"; !f.bigEndian && order != "lowbytefirst" && f.t.Size() > 1 {
		return f, fmt.Errorf("the header gives ByteOrder = %.40q, not LowByteFirst or HighByteFirst", get("byteorder"))
	}
	switch name := strings.ToLower(get("compression")); {
	case name == "" || strings.HasPrefix(name, "no") || name == "uncompressed":
	case strings.HasPrefix(name, "gzip"):
		f.compression = gzipped
	case name == "z" || name == "zcompression" || name == "zlib":
		f.compression = zlibbed
	default:
		return f, fmt.Errorf("compression %.40q is not supported, only gzip and zlib", get("compression"))
	}

	need, err := storage.ByteSize(f.shape, f.t.Size())
	if err != nil {
		return f, err
	}
	text := cmp.Or(h["edf_binarysize"], h["size"])
	if text == "" && f.compression != plain {
		return f, errors.New("the header of a compressed frame gives no Size")
	}
	if f.size, err = strconv.Atoi(cmp.Or(text, strconv.Itoa(need))); err != nil {
		return f, fmt.Errorf("the header gives Size = %.40q, not a number", text)
	}
	least := need
	switch {
	case f.compression != plain && need > maxCompressedFrame:
		return f, fmt.Errorf("a compressed frame has %d bytes, at most %d", need, maxCompressedFrame)
	case f.compression != plain:
		least = need/storage.MaxDeflateExpansion + 1
	case strings.HasSuffix(typeName, "long") && f.size == 2*need: // C's long on 64-bit Unix
		f.t, _ = element.Find(f.t.Kind(), 8)
	}
	if f.size < least {
		return f, fmt.Errorf("the header gives Size = %d, too small for the %d bytes of %s", f.size, need, f.describe())
	}
	return f, nil
}

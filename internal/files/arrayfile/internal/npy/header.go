package npy

import (
	"encoding/binary"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/scoria/scoria/internal/files/arrayfile/internal/element"
	"github.com/scoria/scoria/internal/files/arrayfile/internal/storage"
)

// Header returns the bytes that go before a C-order little-endian array.
func Header(t element.Type, shape []int) []byte {
	const prefix, alignment = len(magic) + 4, 64
	order := '<'
	if t.Size() == 1 {
		order = '|'
	}
	text := fmt.Sprintf("{'descr': '%c%c%d', 'fortran_order': False, 'shape': %s, }",
		order, t.Kind(), t.Size(), storage.Tuple(shape))
	text += strings.Repeat(" ", alignment-1-(prefix+len(text))%alignment) + "\n"
	return append(binary.LittleEndian.AppendUint16([]byte(magic+"\x01\x00"), uint16(len(text))), text...)
}

type header struct {
	kind      element.Kind
	size      int // of an element, in bytes
	bigEndian bool
	fortran   bool
	shape     []int
}

// The header is a Python dict whose values, for arrays of numbers, are a
// string, a bool and a flat tuple.
var (
	entryPattern      = regexp.MustCompile(`^\s*u?['"](\w+)['"]\s*:\s*(u?'[^']*'|"[^"]*"|True|False|\([^()]*\))\s*(?:,|$)`)
	structuredPattern = regexp.MustCompile(`['"]descr['"]\s*:\s*\[`)
	numberPattern     = regexp.MustCompile(`^([<>|=]?)([biufc])(\d{1,2})$`)
)

func parseHeader(text string) (header, error) {
	var h header
	if structuredPattern.MatchString(text) {
		return h, errors.New("it holds a structured array; save one field of it, as in np.save(path, array['name'])")
	}
	text = strings.TrimSpace(text)
	damaged := fmt.Errorf("the NPY header is damaged: %.120q", text)
	body, opened := strings.CutPrefix(text, "{")
	body, closed := strings.CutSuffix(body, "}")
	if !opened || !closed {
		return h, damaged
	}
	entries := map[string]string{}
	for strings.TrimSpace(body) != "" {
		match := entryPattern.FindStringSubmatch(body)
		if match == nil || entries[match[1]] != "" {
			return h, damaged
		}
		entries[match[1]], body = match[2], body[len(match[0]):]
	}
	descr, order := entries["descr"], entries["fortran_order"]
	shape, ok := parseShape(entries["shape"])
	if !ok || descr == "" || order != "True" && order != "False" {
		return h, damaged
	}
	h.shape, h.fortran = shape, order == "True"
	err := h.parseType(strings.Trim(strings.TrimPrefix(descr, "u"), `'"`))
	return h, err
}

func parseShape(tuple string) (shape []int, ok bool) {
	if !strings.HasPrefix(tuple, "(") {
		return nil, false
	}
	sizes := strings.TrimSuffix(strings.TrimSpace(tuple[1:len(tuple)-1]), ",")
	if sizes == "" {
		return []int{}, true
	}
	for field := range strings.SplitSeq(sizes, ",") {
		// Python 2 wrote long integers with a suffix.
		size, err := strconv.Atoi(strings.TrimSuffix(strings.TrimSpace(field), "L"))
		if err != nil {
			return nil, false
		}
		shape = append(shape, size)
	}
	return shape, true
}

func (h *header) parseType(descr string) error {
	if match := numberPattern.FindStringSubmatch(descr); match != nil {
		h.bigEndian, h.kind = match[1] == ">", element.Kind(match[2][0])
		h.size, _ = strconv.Atoi(match[3])
		if _, ok := element.Find(h.kind, h.size); ok || h.isLongDouble() {
			return nil
		}
	}
	var holds string
	switch code := strings.TrimLeft(descr, "<>|=") + " "; code[0] {
	case 'O':
		holds = "pickled Python objects"
	case 'S', 'U', 'a':
		holds = "text"
	case 'M', 'm':
		holds = "dates or durations"
	case 'c':
		return fmt.Errorf("its complex type %.20q is not supported; save it with astype('complex128')", descr)
	default:
		holds = "an unknown type"
	}
	return fmt.Errorf("it holds %s (%.20q), not numbers; save it with astype('float32') or another number type", holds, descr)
}

func (h *header) isLongDouble() bool {
	return h.kind == element.Float && (h.size == 12 || h.size == 16)
}

package hdf5

import (
	"fmt"
	"slices"
	"strings"

	"github.com/scoria/scoria/internal/files/arrayfile/internal/element"
	"github.com/scoria/scoria/internal/files/libhdf5"
)

// Values of H5T_class_t.
const (
	classInteger  = 0
	classFloat    = 1
	classString   = 3
	classCompound = 6
	classEnum     = 8
)

// complexParts lists the names that programs give the parts of a complex
// number. The first pair is h5py's.
var complexParts = [][2]string{{"r", "i"}, {"re", "im"}, {"real", "imag"}}

// memoryType returns the element type that holds a stored type's values, and
// the datatype that has libhdf5 deliver them so. Both are zero for non-numbers.
func memoryType(h *scope, stored id) (element.Type, id) {
	size := h.Size("H5Tget_size", stored)
	var t element.Type
	switch h.Call("H5Tget_class", stored) {
	case classEnum:
		return memoryType(h, h.Open("H5Tget_super", stored))
	case classCompound:
		return complexMemoryType(h, stored)
	case classInteger:
		kind := element.Unsigned
		if h.Call("H5Tget_sign", stored) != 0 {
			kind = element.Signed
		}
		for ; size <= 8 && !t.Valid(); size++ {
			t, _ = element.Find(kind, size)
		}
	case classFloat:
		switch {
		case size == 2 && h.Size("H5Tget_ebias", stored) == halfBias:
			t = element.Float16
		case size <= 4:
			t = element.Float32
		default:
			t = element.Float64
		}
	}
	if !t.Valid() {
		return 0, 0
	}
	return t, datatype(h, t)
}

func complexMemoryType(h *scope, stored id) (element.Type, id) {
	if h.Call("H5Tget_nmembers", stored) != 2 {
		return 0, 0
	}
	part, _ := memoryType(h, h.Open("H5Tget_member_type", stored, 0))
	t, ok := element.Find(element.Complex, 2*part.Size())
	names := slices.IndexFunc(complexParts, func(names [2]string) bool {
		return h.Try(func(h *scope) {
			h.Call("H5Tget_member_index", stored, names[0])
			h.Call("H5Tget_member_index", stored, names[1])
		}) == nil
	})
	if !ok || !part.IsFloat() || names < 0 {
		return 0, 0
	}
	return t, complexType(h, t, complexParts[names])
}

const halfBias = 15

// datatype returns the little-endian datatype of t, as h5py would make it.
func datatype(h *scope, t element.Type) id {
	bits := 8 * t.Size()
	switch {
	case t.IsComplex():
		return complexType(h, t, complexParts[0])
	case t == element.Float16: // predefined only since 1.14.4
		half := h.Open("H5Tcopy", datatype(h, element.Float32))
		h.Call("H5Tset_fields", half, 15, 10, 5, 0, 10)
		h.Call("H5Tset_size", half, 2)
		h.Call("H5Tset_ebias", half, halfBias)
		return half
	case t == element.Bool:
		truth := h.Open("H5Tenum_create", datatype(h, element.Int8))
		h.Call("H5Tenum_insert", truth, "FALSE", []int8{0})
		h.Call("H5Tenum_insert", truth, "TRUE", []int8{1})
		return truth
	case t.IsFloat():
		return h.Global(fmt.Sprintf("H5T_IEEE_F%dLE_g", bits))
	case t.IsSigned():
		return h.Global(fmt.Sprintf("H5T_STD_I%dLE_g", bits))
	}
	return h.Global(fmt.Sprintf("H5T_STD_U%dLE_g", bits))
}

func complexType(h *scope, t element.Type, names [2]string) id {
	part, _ := element.Find(element.Float, t.Size()/2)
	pair := h.Open("H5Tcreate", classCompound, t.Size())
	h.Call("H5Tinsert", pair, names[0], 0, datatype(h, part))
	h.Call("H5Tinsert", pair, names[1], part.Size(), datatype(h, part))
	return pair
}

// textAttribute returns an attribute's strings joined by colons, or "" if it is
// absent or is not text.
func textAttribute(h *scope, object id, name string) string {
	if h.Call("H5Aexists", object, name) == 0 {
		return ""
	}
	attribute := h.Open("H5Aopen", object, name, defaults)
	t := h.Open("H5Aget_type", attribute)
	return readText(h, t, h.Open("H5Aget_space", attribute), func(dst any) { h.Call("H5Aread", attribute, t, dst) })
}

// readText joins by colons the strings that read delivers in the datatype t. It returns "" if they are not short text.
func readText(h *scope, t, space id, read func(dst any)) string {
	const maxBytes = 1 << 16
	n, size := h.Size("H5Sget_simple_extent_npoints", space), h.Size("H5Tget_size", t)
	if h.Call("H5Tget_class", t) != classString || n == 0 || size == 0 || n > maxBytes/size {
		return ""
	}
	var texts []string
	if h.Call("H5Tis_variable_str", t) > 0 {
		pointers := make([]*byte, n)
		read(pointers)
		for _, p := range pointers {
			texts = append(texts, libhdf5.GoString(p))
			h.Call("H5free_memory", p)
		}
	} else {
		padded := make([]byte, n*size)
		read(padded)
		for field := range slices.Chunk(padded, size) {
			text, _, _ := strings.Cut(string(field), "\x00")
			texts = append(texts, strings.TrimSpace(text))
		}
	}
	return strings.Join(texts, ":")
}

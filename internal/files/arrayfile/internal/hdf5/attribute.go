package hdf5

import "github.com/scoria/scoria/internal/files/libhdf5"

// An Attribute holds text or a few numbers. It is zero if the object has no such attribute.
type Attribute struct {
	// Text has several strings joined by colons.
	Text    string
	Numbers []float64
}

// Attributes reads the named attributes of the group or dataset at path.
func Attributes(file, path string, names []string) (map[string]Attribute, error) {
	attributes := map[string]Attribute{}
	err := libhdf5.Do(func(h *scope) {
		object := openObject(h, openFile(h, file), path)
		for _, name := range names {
			attributes[name] = Attribute{textAttribute(h, object, name), numberAttribute(h, object, name)}
		}
	})
	return attributes, err
}

// Text returns the strings of the dataset at path joined by colons, or "" if it does not hold short text.
func Text(file, path string) (text string, err error) {
	err = libhdf5.Do(func(h *scope) {
		object := openObject(h, openFile(h, file), path)
		t := h.Open("H5Dget_type", object)
		read := func(dst any) { h.Call("H5Dread", object, t, defaults, defaults, defaults, dst) }
		text = readText(h, t, h.Open("H5Dget_space", object), read)
	})
	return text, err
}

// numberAttribute returns nil if an attribute is absent, is long, or does not hold numbers.
func numberAttribute(h *scope, object id, name string) []float64 {
	const maxNumbers = 64
	if h.Call("H5Aexists", object, name) == 0 {
		return nil
	}
	attribute := h.Open("H5Aopen", object, name, defaults)
	class := h.Call("H5Tget_class", h.Open("H5Aget_type", attribute))
	n := h.Size("H5Sget_simple_extent_npoints", h.Open("H5Aget_space", attribute))
	if class != classInteger && class != classFloat || n == 0 || n > maxNumbers {
		return nil
	}
	numbers := make([]float64, n)
	h.Call("H5Aread", attribute, h.Global("H5T_IEEE_F64LE_g"), numbers)
	return numbers
}

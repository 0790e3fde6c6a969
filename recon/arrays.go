package recon

import (
	"fmt"

	"github.com/scoria/scoria/internal/files/arrayfile"
	"github.com/scoria/scoria/internal/files/scanfile"
)

// An Array is a part of a scan that the caller reads on request, from wherever it lies.
type Array struct {
	// Shape is as for an array in a file: see [OpenScan] and [ScanOptions].
	Shape []int
	// Type is NumPy's name for that of the elements, such as "uint16".
	Type string
	// Chunk, if set, is the shape of the blocks that are decoded whole to reach any element in them.
	// Each is then read once.
	Chunk []int
	// File, if set, is where the elements come from. No output is written over it.
	File string
	// Read fills dst with the count elements from start on along each axis, row-major and little-endian.
	// Calls overlap. It must not keep its arguments.
	Read func(dst []byte, start, count []int) error
}

// ScanArrays stand in for the paths of a scan's parts. Any may be nil.
type ScanArrays struct{ Projections, Flats, FlatsAfter, Darks *Array }

// OpenScanArrays is [OpenScan] for a scan of which some or all parts are arrays. A part has a path or an array,
// and not both.
func OpenScanArrays(path string, opts ScanOptions, arrays ScanArrays) (*Scan, error) {
	var opened scanfile.Arrays
	inputs := []string{path, opts.Flats, opts.FlatsAfter, opts.Darks}
	for _, part := range []struct {
		name, path string
		array      *Array
		opened     **arrayfile.Array
	}{
		{"scan", path, arrays.Projections, &opened.Projections},
		{"flats", opts.Flats, arrays.Flats, &opened.Flats},
		{"flats after", opts.FlatsAfter, arrays.FlatsAfter, &opened.FlatsAfter},
		{"darks", opts.Darks, arrays.Darks, &opened.Darks},
	} {
		a := part.array
		if a == nil {
			continue
		}
		if part.path != "" || a.Read == nil {
			return nil, fmt.Errorf("%s: an array needs a Read, and no path beside it", part.name)
		}
		var err error
		*part.opened, err = arrayfile.FromReader(part.name, a.Type, a.Shape, a.Chunk, a.Read)
		if err != nil {
			return nil, err
		}
		inputs = append(inputs, a.File)
	}
	file, err := scanfile.OpenArrays(path, scanfile.Options(opts), opened)
	if err != nil {
		return nil, err
	}
	if arrays.Projections != nil {
		path = arrays.Projections.File
	}
	return scanOfFile(file, path, inputs), nil
}

// Package arrayfile reads and writes n-dimensional arrays in the file formats
// that Scoria's users have. docs/files.md lists the formats and their limits.
//
// Shapes and data are in C order whatever the file's own. Every error names
// the file.
package arrayfile

import (
	"fmt"
	"slices"

	"github.com/scoria/scoria/internal/files/arrayfile/internal/element"
	"github.com/scoria/scoria/internal/files/arrayfile/internal/storage"
)

// A Type is the type of the elements in a file. It has the methods String
// (NumPy's name), Size (bytes), IsInteger, IsSigned, IsFloat and IsComplex.
type Type = element.Type

// The element types.
const (
	Bool       = element.Bool
	Int8       = element.Int8
	Int16      = element.Int16
	Int32      = element.Int32
	Int64      = element.Int64
	Uint8      = element.Uint8
	Uint16     = element.Uint16
	Uint32     = element.Uint32
	Uint64     = element.Uint64
	Float16    = element.Float16
	Float32    = element.Float32
	Float64    = element.Float64
	Complex64  = element.Complex64
	Complex128 = element.Complex128
)

// Number is the sized integer, float and complex types of Go.
type Number = element.Number

// An Array is an open array file. It is safe for concurrent reads.
type Array struct {
	name   string
	source storage.Source
	layout storage.Layout
	serial bool
}

// Serial returns a view of the array whose reads use the calling goroutine
// alone, for a caller that shares the work among cores itself.
func (a *Array) Serial() *Array {
	view := *a
	view.serial = true
	return &view
}

// Transposed reports whether the file is in Fortran order, so that neighbours
// along the first axis are neighbours in the file.
func (a *Array) Transposed() bool { return a.layout.Transposed }

// Name returns the path that the array was opened by.
func (a *Array) Name() string { return a.name }

// Shape returns the size of each axis. It is empty for a single number.
func (a *Array) Shape() []int { return a.flip(a.layout.Shape) }

// Len returns the number of elements.
func (a *Array) Len() int { return storage.Len(a.layout.Shape) }

// Type returns the type of the stored elements.
func (a *Array) Type() Type { return a.layout.Type }

// Chunk returns the shape of the blocks that are decompressed whole to reach
// any element in them, or nil if a read costs only what it asks for. Boxes that
// start and end on multiples of it decompress nothing twice.
func (a *Array) Chunk() []int { return a.flip(a.layout.Chunk) }

// Unit returns the physical unit that the file states, or "".
func (a *Array) Unit() string { return a.layout.Unit }

// Axes returns the names that the file gives the axes, as in "theta:y:x", or "".
func (a *Array) Axes() string { return a.layout.Axes }

// Warnings tell of signs that the data is incomplete, such as a gap in a
// folder's numbering, and of values that are not read as one may expect.
// Commands should show them.
func (a *Array) Warnings() []string {
	var warnings []string
	for _, warning := range slices.Concat(a.layout.Warnings, a.layout.Remarks) {
		warnings = append(warnings, a.name+": "+warning)
	}
	return warnings
}

// CheckComplete fails if there are signs that the data is incomplete. It is for
// arrays such as angles and keys, in which a fill value passes for a real one.
func (a *Array) CheckComplete() error {
	if len(a.layout.Warnings) == 0 {
		return nil
	}
	return fmt.Errorf("%s: data is missing: %s", a.name, a.layout.Warnings[0])
}

// Close releases the file.
func (a *Array) Close() error { return a.named(a.source.Close()) }

// flip copies per-axis values from the file's axis order to the user's, or back.
func (a *Array) flip(values []int) []int {
	values = slices.Clone(values)
	if a.layout.Transposed {
		slices.Reverse(values)
	}
	return values
}

func (a *Array) named(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", a.name, err)
}

// FormatShape formats a shape for messages as NumPy does: (181, 640).
func FormatShape(shape []int) string { return storage.Tuple(shape) }

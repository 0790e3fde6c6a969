package arrayfile

import (
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/scoria/scoria/internal/files/arrayfile/internal/element"
	"github.com/scoria/scoria/internal/files/arrayfile/internal/hdf5"
	"github.com/scoria/scoria/internal/files/arrayfile/internal/npy"
	"github.com/scoria/scoria/internal/files/arrayfile/internal/storage"
	"github.com/scoria/scoria/internal/files/arrayfile/internal/tiff"
	"github.com/scoria/scoria/internal/files/atomicfile"
	"github.com/scoria/scoria/internal/files/libhdf5"
)

// Metadata records how an output was made. Values are strings, bools, finite
// numbers or anything else that encoding/json takes. NPY has no place for it.
type Metadata = map[string]any

// VoxelSizeKey names the metadata that gives a voxel's edge in micrometres, as a float64. TIFF and HDF5 files repeat
// it where ImageJ and NeXus readers look for it.
const VoxelSizeKey = storage.VoxelSizeKey

// Metadata returns what a TIFF was created with, as encoding/json decodes it, and nil for any other file.
func (a *Array) Metadata() Metadata { return tiff.Metadata(a.layout.Description) }

// CreateOptions are the options of Create, Write and WriteRaw.
type CreateOptions struct {
	// Force allows an existing file to be replaced.
	Force    bool
	Metadata Metadata
	// Batch, if set, holds the finished file back until the batch is committed.
	Batch *atomicfile.Batch
}

// A format writes what goes before an array's bytes and leaves f where they
// belong. It returns what writes the rest of the file, if there is any.
type format func(f *atomicfile.File, t Type, shape []int, metadata Metadata) (tail func(io.Writer) error, err error)

func formatOf(path string) (format, error) {
	if file, _, ok := strings.Cut(path, "::"); ok && filepath.Ext(file) != "" {
		return nil, fmt.Errorf("cannot write %s: an output is a whole new file, so leave out the part from :: on", path)
	}
	switch extension := filepath.Ext(path); strings.ToLower(extension) {
	case ".npy":
		return beginNPY, nil
	case ".tif", ".tiff":
		return beginTIFF, nil
	case ".h5", ".hdf5", ".hdf", ".nx", ".nxs":
		if err := libhdf5.Do(func(*libhdf5.Scope) {}); err != nil {
			return nil, fmt.Errorf("cannot write %s: %w", path, err)
		}
		return beginHDF5, nil
	default:
		return nil, fmt.Errorf("cannot write %s: unknown extension %q; use .npy, .tif or .h5", path, extension)
	}
}

func beginNPY(f *atomicfile.File, t Type, shape []int, _ Metadata) (func(io.Writer) error, error) {
	_, err := f.Write(npy.Header(t, shape))
	return nil, err
}

func beginTIFF(f *atomicfile.File, t Type, shape []int, metadata Metadata) (func(io.Writer) error, error) {
	envelope, err := tiff.NewEnvelope(t, shape, metadata)
	if err != nil {
		return nil, fmt.Errorf("cannot write %s: %w", f.Name(), err)
	}
	_, err = f.Write(envelope.Head())
	return envelope.WriteTail, err
}

func beginHDF5(f *atomicfile.File, t Type, shape []int, metadata Metadata) (func(io.Writer) error, error) {
	offset, err := hdf5.LayOut(f.TempPath(), t, shape, metadata)
	if err != nil {
		return nil, fmt.Errorf("cannot write %s: %w", f.Name(), err)
	}
	_, err = f.Seek(offset, io.SeekStart)
	return nil, err
}

// CheckOutput reports whether an array can be written to path, so that a
// command can refuse before it does any work.
func CheckOutput(path string, force bool) error {
	if _, err := formatOf(path); err != nil {
		return err
	}
	return atomicfile.Check(path, force)
}

// A Writer streams an array to a file, which appears only on Commit. It is not
// safe for concurrent use.
type Writer[T Number] struct {
	file           *atomicfile.File
	tail           func(io.Writer) error
	written, total int // in bytes
	elementSize    int
}

// Create starts an array of T in the format that path's extension names.
func Create[T Number](path string, shape []int, opts CreateOptions) (*Writer[T], error) {
	return create[T](path, element.Of[T](), shape, opts)
}

func create[T Number](path string, t Type, shape []int, opts CreateOptions) (*Writer[T], error) {
	begin, err := formatOf(path)
	if err != nil {
		return nil, err
	}
	w := &Writer[T]{elementSize: t.Size()}
	if w.total, err = storage.ByteSize(shape, t.Size()); err != nil {
		return nil, fmt.Errorf("cannot write %s: %w", path, err)
	}
	createFile := atomicfile.Create
	if opts.Batch != nil {
		createFile = opts.Batch.Create
	}
	if w.file, err = createFile(path, opts.Force); err != nil {
		return nil, err
	}
	if w.tail, err = begin(w.file, t, shape, opts.Metadata); err != nil {
		w.Abort()
		return nil, err
	}
	return w, nil
}

// Append writes the next elements in C order. Each call is a system call.
func (w *Writer[T]) Append(data []T) error {
	b := element.Bytes(data)
	if w.written += len(b); w.written > w.total {
		return w.countError()
	}
	_, err := w.file.Write(b)
	return err
}

// Commit completes the file, which must have all its elements. On failure
// nothing is left behind.
func (w *Writer[T]) Commit() error {
	defer w.Abort()
	if w.written != w.total {
		return w.countError()
	}
	if w.tail != nil {
		if err := w.tail(w.file); err != nil {
			return err
		}
	}
	return w.file.Commit()
}

// Abort discards the file. It does nothing after Commit, so it can be deferred.
func (w *Writer[T]) Abort() { w.file.Abort() }

func (w *Writer[T]) countError() error {
	return fmt.Errorf("cannot write %s: got %d elements, but its shape has %d",
		w.file.Name(), w.written/w.elementSize, w.total/w.elementSize)
}

// Write writes a whole array in the format that path's extension names.
func Write[T Number](path string, data []T, shape []int, opts CreateOptions) error {
	return write(path, data, element.Of[T](), shape, opts)
}

// WriteRaw is Write for little-endian elements of type t, as ReadRaw returns them.
func WriteRaw(path string, data []byte, t Type, shape []int, opts CreateOptions) error {
	if !t.Valid() {
		return fmt.Errorf("cannot write %s: %v is not an element type", path, t)
	}
	if len(data)%t.Size() != 0 {
		return fmt.Errorf("cannot write %s: %d bytes are not a whole number of %s elements", path, len(data), t)
	}
	return write(path, data, t, shape, opts)
}

func write[T Number](path string, data []T, t Type, shape []int, opts CreateOptions) error {
	w, err := create[T](path, t, shape, opts)
	if err != nil {
		return err
	}
	defer w.Abort()
	if err := w.Append(data); err != nil {
		return err
	}
	return w.Commit()
}

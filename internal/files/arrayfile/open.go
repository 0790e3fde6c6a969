package arrayfile

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/scoria/scoria/internal/files/arrayfile/internal/edf"
	"github.com/scoria/scoria/internal/files/arrayfile/internal/hdf5"
	"github.com/scoria/scoria/internal/files/arrayfile/internal/npy"
	"github.com/scoria/scoria/internal/files/arrayfile/internal/storage"
	"github.com/scoria/scoria/internal/files/arrayfile/internal/tiff"
)

// ErrUnknownFormat is matched by the error for a file that is no array file.
var ErrUnknownFormat = errors.New("not an NPY, TIFF, EDF or HDF5 file")

// Open reads the header of the array at path, which is one of:
//
//   - an NPY, TIFF or EDF file, told apart by content rather than by name;
//   - a folder of TIFF or EDF images, stacked in the order of the numbers in
//     their names, which must leave no doubt;
//   - a pattern such as "scan/proj_*.tif", stacked likewise;
//   - "file.h5::/path" for an HDF5 dataset. A file or group that holds only
//     one array of numbers stands for that array.
func Open(path string) (*Array, error) { return openArray(path, true) }

// OpenUnordered is Open for images whose order does not matter, such as flat
// fields that are to be averaged.
func OpenUnordered(path string) (*Array, error) { return openArray(path, false) }

func openArray(path string, ordered bool) (*Array, error) {
	a := &Array{name: path}
	source, err := openSource(path, ordered)
	if err != nil {
		return nil, a.named(err)
	}
	a.source, a.layout = source, source.Layout()
	return a, nil
}

func openSource(path string, ordered bool) (storage.Source, error) {
	if file, inner, ok := SplitHDF5(path); ok {
		return openHDF5(file, inner)
	}
	switch info, err := os.Stat(path); {
	case err == nil && info.IsDir():
		return openFolder(path, "", ordered)
	case err != nil && strings.ContainsAny(filepath.Base(path), "*?["):
		return openFolder(filepath.Dir(path), filepath.Base(path), ordered)
	case err != nil && strings.Contains(path, "::"):
		file, _, _ := strings.Cut(path, "::")
		if _, err := os.Stat(file); err == nil {
			return nil, errors.New("it is not an HDF5 file, so it takes no ::/path")
		}
	}
	return openFile(path)
}

// ErrTruncated is among the errors for a TIFF file that ends before its data does.
var ErrTruncated = storage.ErrTruncated

func openFile(path string) (storage.Source, error) {
	f, size, err := openRegular(path)
	if err != nil {
		return nil, err
	}
	source, err := parse(f, size)
	if err != nil {
		f.Close()
	}
	return source, err
}

func openRegular(path string) (f *os.File, size int64, err error) {
	// Opening a pipe would wait for its writer.
	info, err := os.Stat(path)
	if err == nil && !info.Mode().IsRegular() {
		return nil, 0, fmt.Errorf("%w: it is not a regular file", ErrUnknownFormat)
	}
	if err == nil {
		f, err = os.Open(path)
	}
	if target, linkErr := os.Readlink(path); errors.Is(err, fs.ErrNotExist) && linkErr == nil {
		return nil, 0, fmt.Errorf("it is a symbolic link to %s, but that %w", target, fs.ErrNotExist)
	}
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, 0, e.Err // callers name the file
	}
	return f, info.Size(), err
}

func parse(f storage.File, size int64) (storage.Source, error) {
	buf := make([]byte, min(size, 512))
	if err := storage.ReadAt(f, buf, 0); err != nil {
		return nil, err
	}
	switch start := string(buf); {
	case size == 0:
		return nil, errors.New("the file is empty")
	case npy.HasMagic(start):
		return npy.Open(f, size)
	case tiff.HasMagic(start):
		return tiff.Open(f, size)
	case edf.HasMagic(start):
		return edf.Open(f, size)
	case hdf5.HasMagic(f, size):
		return nil, errors.New("HDF5 files cannot be stacked by a pattern")
	case strings.HasPrefix(start, "PK\x03\x04"):
		return nil, errors.New("it is a zip archive, such as an .npz; unzip it, or save one array with np.save")
	case strings.HasPrefix(start, "\x1f\x8b"):
		return nil, errors.New("it is compressed with gzip; gunzip it first")
	case size > 1 && start[0] == 0x80 && start[1] <= 5:
		return nil, errors.New("it is a Python pickle; save the array with np.save")
	case strings.HasPrefix(start, "version https://git-lfs"):
		return nil, errors.New("it is a Git LFS pointer, not the data; run git lfs pull")
	default:
		return nil, fmt.Errorf("%w: it starts with %.12q", ErrUnknownFormat, start)
	}
}

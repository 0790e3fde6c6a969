package arrayfile

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"

	"github.com/scoria/scoria/internal/arrayfile/internal/npy"
	"github.com/scoria/scoria/internal/arrayfile/internal/storage"
)

// ErrUnknownFormat is matched by the error for a file that is no array file.
var ErrUnknownFormat = errors.New("not an NPY file")

// Open reads the header of the array at path. The format is told from the
// file's content, not its name.
func Open(path string) (*Array, error) {
	a := &Array{name: path}
	source, err := openFile(path)
	if e, ok := errors.AsType[*fs.PathError](err); ok && e.Path == path {
		err = e.Err
	}
	if err != nil {
		return nil, a.named(err)
	}
	a.source, a.layout = source, source.Layout()
	return a, nil
}

func openFile(path string) (source storage.Source, err error) {
	// Opening a pipe would wait for its writer.
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%w: it is not a regular file", ErrUnknownFormat)
	}
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	if source, err = parse(f, info.Size()); err != nil {
		f.Close()
	}
	return source, err
}

func parse(f storage.File, size int64) (storage.Source, error) {
	buf := make([]byte, 64)
	n, err := f.ReadAt(buf, 0)
	if err != nil && err != io.EOF {
		return nil, err
	}
	switch start := string(buf[:n]); {
	case n == 0:
		return nil, errors.New("the file is empty")
	case strings.HasPrefix(start, npy.Magic), strings.HasPrefix(npy.Magic, start):
		return npy.Open(f, size)
	case strings.HasPrefix(start, "PK\x03\x04"):
		return nil, errors.New("it is a zip archive, such as an .npz; unzip it, or save one array with np.save")
	case n > 1 && start[0] == 0x80 && start[1] <= 5:
		return nil, errors.New("it is a Python pickle; save the array with np.save")
	case strings.HasPrefix(start, "version https://git-lfs"):
		return nil, errors.New("it is a Git LFS pointer, not the data; run git lfs pull")
	default:
		return nil, fmt.Errorf("%w: it starts with %.12q", ErrUnknownFormat, start)
	}
}

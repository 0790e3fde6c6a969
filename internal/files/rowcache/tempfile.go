package rowcache

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
)

// DirBeside returns a folder for the temporary file of a job that writes path, which need not exist yet. That is the
// path's own folder, unless it is in memory, where the file would take just what it is there to spare.
func DirBeside(path string) string {
	dir := filepath.Clean(path)
	for !isDir(dir) && dir != filepath.Dir(dir) {
		dir = filepath.Dir(dir)
	}
	for _, choice := range []string{dir, os.TempDir(), "/var/tmp"} {
		if isDir(choice) && !inMemory(choice) {
			return choice
		}
	}
	return dir
}

func isDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// tempFile is made when it is first written. It has no name that could outlive the process.
type tempFile struct {
	dir      string
	required bool
	size     int64 // of the regions that are reserved
	written  atomic.Int64

	mu   sync.Mutex
	file *os.File
}

func (t *tempFile) reserve(bytes int) (offset int64) {
	offset, t.size = t.size, t.size+int64(bytes)
	return offset
}

func (t *tempFile) write(data []byte, offset int64) (err error) {
	t.mu.Lock()
	if t.file == nil {
		t.file, err = createNameless(t.dir)
	}
	file := t.file
	t.mu.Unlock()
	if err == nil {
		_, err = file.WriteAt(data, offset)
	}
	if err == nil {
		t.written.Add(int64(len(data)))
	}
	return t.describe(err)
}

func (t *tempFile) read(dst []byte, offset int64) error {
	_, err := t.file.ReadAt(dst, offset)
	return t.describe(err)
}

func (t *tempFile) describe(err error) error {
	if err == nil {
		return nil
	}
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		err = e.Err // the file's own name would only mislead
	}
	return fmt.Errorf("%w in %s after %d MiB: %w", ErrTemporaryFile, t.dir, t.written.Load()>>20, err)
}

func (t *tempFile) close() {
	if t.file != nil {
		t.file.Close() // nothing in it is wanted
	}
}

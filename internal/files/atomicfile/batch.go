package atomicfile

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// A Batch holds the outputs of one command, so that all appear or none does.
// The zero value is empty and ready. It is not safe for concurrent use.
type Batch struct {
	// LeaveFolderUnsynced is for a caller who commits many batches to one folder, and then calls SyncFolder.
	LeaveFolderUnsynced bool

	files   []*File
	names   map[string]string // by target
	folders []string          // made by MkdirAll, parents first
}

// MkdirAll makes a folder and its missing parents. Abort removes those it made,
// unless something else has been put in them.
func (b *Batch) MkdirAll(path string) error {
	path = filepath.Clean(path)
	info, err := os.Stat(path)
	if parent := filepath.Dir(path); errors.Is(err, fs.ErrNotExist) && parent != path {
		if err := b.MkdirAll(parent); err != nil {
			return err
		}
		if err = os.Mkdir(path, 0o777); err == nil {
			b.folders = append(b.folders, path)
			return nil
		} else if errors.Is(err, fs.ErrExist) { // another process was quicker
			info, err = os.Stat(path)
		}
	}
	if err != nil {
		return cannotWrite(path, err)
	}
	if !info.IsDir() {
		return fmt.Errorf("cannot write into %s: it is a file, not a folder", path)
	}
	return nil
}

// Create is like the function Create. The file's own Commit only marks it as
// complete, and must come before the batch's.
func (b *Batch) Create(path string, force bool) (*File, error) {
	f, err := Create(path, force)
	if err != nil {
		return nil, err
	}
	if other, ok := b.names[f.target]; ok {
		f.Abort()
		return nil, fmt.Errorf("the outputs %s and %s are the same file", other, path)
	}
	if b.names == nil {
		b.names = map[string]string{}
	}
	f.batched = true
	b.names[f.target] = path
	b.files = append(b.files, f)
	return f, nil
}

// Write adds the output at path from what fill writes.
func (b *Batch) Write(path string, force bool, fill func(io.Writer) error) error {
	f, err := b.Create(path, force)
	if err != nil {
		return err
	}
	return f.fillAndCommit(fill)
}

// Commit gives every file its name. If one fails, the others are taken back and
// the files they replaced are restored. Either way the batch ends up empty.
func (b *Batch) Commit() error {
	defer b.Abort()
	for _, f := range b.files {
		if f.state != staged {
			return fmt.Errorf("cannot write %s: it was not completed", f.name)
		}
	}
	if err := publish(b.files, !b.LeaveFolderUnsynced); err != nil {
		return err
	}
	b.folders = nil
	return nil
}

// Abort discards the batch. It does nothing after Commit, so it can be deferred.
func (b *Batch) Abort() {
	for _, f := range b.files {
		f.discard()
	}
	for _, folder := range slices.Backward(b.folders) {
		os.Remove(folder)
	}
	*b = Batch{}
}

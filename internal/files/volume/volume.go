// Package volume writes a stack of slices to an NPY, TIFF or HDF5 file, or to a folder or OME-Zarr store that
// several runs can fill between them. Every kind of output is a [Writer].
package volume

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"os"
	"path/filepath"

	"github.com/scoria/scoria/internal/files/arrayfile"
	"github.com/scoria/scoria/internal/files/atomicfile"
)

// Sample is the type of a volume's values.
type Sample interface{ float32 | uint16 | uint8 }

// A Writer is an output that is being filled. It is not safe for concurrent use.
type Writer[T Sample] interface {
	// Missing returns, in rising order, the slices that this writer is to be given.
	Missing() []int
	// Put takes the next of those slices, whole. It does not keep them.
	Put(ctx context.Context, slices []T) error
	// Commit completes the output, and its preview if no slice is left to other shards.
	Commit(ctx context.Context) (Outcome, error)
	// Abort discards what is not finished. It does nothing after Commit, so it can be deferred.
	Abort()
}

// Outcome tells of the slices that a Writer was not given.
type Outcome struct {
	// Kept were there already, and Missing are left to other shards.
	Kept, Missing int
}

// Options are the options of [Open] and [CreateFile].
type Options struct {
	// Force replaces an existing file, or the job in a folder.
	Force bool
	// Resume keeps the slices that a folder has.
	Resume bool
	// Shards, if not 0, cuts a folder's slices into that many runs, of which this writer has number Shard.
	Shard, Shards int

	// Preview, if set, names a PNG for the three cuts through the middle, or with MiddleSlice for that one alone.
	Preview     string
	MiddleSlice bool
	// Panels, if set, is asked during Commit for pictures to go beneath those.
	Panels func() ([]*image.Gray, error)

	// Inputs are what the job reads, as for arrayfile.CheckInputs. None of their files is written over.
	Inputs []string

	// Progress, if set, is told how many of the missing slices are written, starting with 0.
	Progress func(done, total int)
	// SetAside, if set, is told the new name of someone else's file that had a missing slice's name.
	SetAside func(path string)

	// Sink, if set, takes the bytes of whole slices in place of a path, with the index of the first and the volume's shape.
	// Its first call, before any slice is made, has none.
	Sink func(samples []byte, first int, shape []int) error
}

// Continues reports whether finished slices are kept.
func (o Options) Continues() bool { return o.Resume || o.Shards > 0 }

func (o Options) progress(done, total int) { //nolint:unparam // it does not see the calls in generic methods
	if o.Progress != nil {
		o.Progress(done, total)
	}
}

// Check reports whether the options go together and path can be written, so that a caller can refuse before
// it does any work.
func (o Options) Check(path string) error {
	shards := max(o.Shards, 1)
	switch {
	case o.Shard < 0 || o.Shards < 0 || o.Shard >= shards:
		return fmt.Errorf("shard %d of %d, want one from 0 to %d", o.Shard, o.Shards, shards-1)
	case o.Sink != nil:
		return o.checkSink(path)
	case o.Continues() && !isFolder(path):
		return fmt.Errorf("resuming and shards need a folder as the output, but %s does not end in a slash or .zarr", path)
	case o.Continues() && o.Force:
		return errors.New("resuming and shards keep finished slices, so they cannot go with force")
	case isFolder(path):
		return o.checkFolder(path)
	}
	return o.checkFile(path, sidecarOf(path))
}

// CheckFile is Check for [CreateFile].
func (o Options) CheckFile(path string) error { return o.checkFile(path, "") }

func (o Options) checkFile(path, sidecar string) error {
	err := cmp.Or(
		arrayfile.CheckInputs(o.Inputs, path, sidecar, o.Preview),
		atomicfile.CheckDistinct(o.Preview, []string{path, sidecar}),
		atomicfile.CheckDistinct(sidecar, []string{path}),
	)
	if err != nil {
		return err
	}
	if err := arrayfile.CheckOutput(path, o.Force); err != nil {
		return err
	}
	if sidecar != "" {
		if err := atomicfile.Check(sidecar, o.Force || isSidecar(sidecar)); err != nil {
			return err
		}
	}
	return o.checkPreview()
}

func (o Options) checkFolder(dir string) error {
	if err := o.checkFolderApart(dir); err != nil {
		return err
	}
	_, err := os.Stat(dir)
	if err == nil || filepath.Dir(o.Preview) != filepath.Clean(dir) { // or the preview's folder is still to be made
		if err := o.checkPreview(); err != nil {
			return err
		}
	}
	if o.Force || o.Continues() {
		return nil
	}
	if isStore(dir) {
		return checkStoreIsFree(dir)
	}
	return checkFolderIsFree(dir)
}

func (o Options) checkPreview() error {
	if o.Preview == "" {
		return nil
	}
	return atomicfile.Check(o.Preview, o.Force || o.Continues())
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir() || isStore(path) || path != "" && os.IsPathSeparator(path[len(path)-1])
}

// inside joins without cleaning, which would misread a ".." that follows a symbolic link.
func inside(dir, name string) string {
	if dir == "" || os.IsPathSeparator(dir[len(dir)-1]) {
		return dir + name
	}
	return dir + string(filepath.Separator) + name
}

// Open starts the output of a job: a store if path ends in .zarr, a folder if it is one or ends in a separator,
// or else a file in the format that its extension names. shape is (slices, height, width), or (height, width).
//
// It returns the record that stands, which is an earlier run's if that run's folder is continued.
func Open[T Sample](path string, shape []int, record Record, opts Options) (Writer[T], Record, error) {
	if err := opts.Check(path); err != nil {
		return nil, record, err
	}
	if opts.Sink != nil {
		w, err := newSinkWriter[T](shape, opts)
		return w, record, err
	}
	if isStore(path) {
		return openStore[T](path, record, opts)
	}
	if isFolder(path) {
		return openFolder[T](path, record, opts)
	}
	w, err := createFile[T](path, sidecarOf(path), shape, record.Flat(), opts)
	return w, record, err
}

// CreateFile starts a file that has metadata, where its format has room for that, in place of a record.
func CreateFile[T Sample](path string, shape []int, metadata arrayfile.Metadata, opts Options) (Writer[T], error) {
	if err := opts.CheckFile(path); err != nil {
		return nil, err
	}
	return createFile[T](path, "", shape, metadata, opts)
}

func indexRange(first, end int) []int {
	indices := make([]int, end-first)
	for i := range indices {
		indices[i] = first + i
	}
	return indices
}

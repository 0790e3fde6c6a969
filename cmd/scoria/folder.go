package main

import (
	"context"
	"fmt"
	"path/filepath"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/internal/files/arrayfile"
	"github.com/scoria/scoria/internal/files/atomicfile"
)

// outputFolder holds a command's NPY files, which appear together on Commit. Abort can be deferred.
type outputFolder struct {
	atomicfile.Batch
	dir   string
	force bool
}

// newOutputFolder makes a folder if need be, and checks that NAME.npy can be written there for each name,
// and is none of the inputs' files.
func newOutputFolder(dir string, force bool, inputs []string, names ...string) (*outputFolder, error) {
	f := &outputFolder{dir: dir, force: force}
	var outputs []string
	for _, name := range names {
		outputs = append(outputs, f.path(name))
	}
	if err := arrayfile.CheckInputs(inputs, outputs...); err != nil {
		return nil, err
	}
	err := f.MkdirAll(dir)
	for _, output := range outputs {
		if err == nil {
			err = arrayfile.CheckOutput(output, force)
		}
	}
	if err != nil {
		f.Abort()
		return nil, err
	}
	return f, nil
}

func (f *outputFolder) path(name string) string { return filepath.Join(f.dir, name+".npy") }

// fileElement is a type that both files and tensors hold.
type fileElement interface {
	arrayfile.Number
	engine.Element
}

// saveTensor adds NAME.npy to a folder.
func saveTensor[T fileElement](ctx context.Context, f *outputFolder, name string, t *engine.Tensor[T]) error {
	data, err := t.Download(ctx)
	if err != nil {
		return err
	}
	return arrayfile.Write(f.path(name), data, t.Shape(), arrayfile.CreateOptions{Force: f.force, Batch: &f.Batch})
}

// uploadArray puts a whole array on the device, converted to T. The tensor comes first, so that an array
// too large for the device is refused unread.
func uploadArray[T fileElement](ctx context.Context, dev *engine.Device, array *arrayfile.Array) (*engine.Tensor[T], error) {
	t, err := engine.Alloc[T](dev, array.Shape()...)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", array.Name(), err)
	}
	data, err := arrayfile.Read[T](array)
	if err != nil {
		return nil, err
	}
	return t, t.Write(ctx, data)
}

// uploadFile is uploadArray for the array at a path.
func uploadFile[T fileElement](a *app, dev *engine.Device, path string) (*engine.Tensor[T], error) {
	array, err := a.openArray(path)
	if err != nil {
		return nil, err
	}
	defer array.Close()
	return uploadArray[T](a.ctx, dev, array)
}

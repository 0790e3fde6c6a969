package main

import (
	"path/filepath"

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

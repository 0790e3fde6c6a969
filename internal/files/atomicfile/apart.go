package atomicfile

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// ErrIsInput is matched by the error for an output that would replace an input.
var ErrIsInput = errors.New("an input is never written over")

// CheckInputs refuses an output that is one of the inputs, by any spelling or link. Both may be files or folders.
// Empty paths, and inputs that do not exist, are ignored.
func CheckInputs(inputs, outputs []string) error {
	written := newFileSet(outputs)
	for _, path := range inputs {
		input := identify(path)
		if output, ok := written.find(input); ok && input.rest == "" {
			return fmt.Errorf("cannot write %s: it is the input %s, and %w", output, path, ErrIsInput)
		}
	}
	return nil
}

// CheckDistinct refuses an output that is one of some others, whether or not that file exists yet.
func CheckDistinct(output string, others []string) error {
	if other, ok := newFileSet(others).find(identify(output)); ok {
		return fmt.Errorf("the outputs %s and %s are the same file", other, output)
	}
	return nil
}

// An identity is a file, or for one that is still to be made, its nearest existing folder and the way from there.
type identity struct {
	path     string
	existing fs.FileInfo // nil if nothing on the way can be looked at
	rest     string
}

func identify(path string) identity {
	if path == "" {
		return identity{}
	}
	if info, err := os.Stat(path); err == nil {
		return identity{path: path, existing: info}
	}
	missing, err := Target(path) // a dangling link stands for what it leads to
	if err != nil {
		missing = filepath.Clean(path)
	}
	parent := filepath.Dir(missing)
	if parent == missing {
		return identity{path: path}
	}
	above := identify(parent)
	return identity{path, above.existing, filepath.Join(above.rest, filepath.Base(missing))}
}

// A fileSet groups identities, so that thousands of frames need not each be compared with thousands of slices.
type fileSet map[likeness][]identity

// likeness is equal for equal identities. It leaves out the time and size, which may change between two looks.
type likeness struct {
	number uint64
	rest   string
}

func (id identity) likeness() likeness { return likeness{fileNumber(id.existing), id.rest} }

func newFileSet(paths []string) fileSet {
	s := fileSet{}
	for _, path := range paths {
		if id := identify(path); id.existing != nil {
			s[id.likeness()] = append(s[id.likeness()], id)
		}
	}
	return s
}

func (s fileSet) find(id identity) (path string, found bool) {
	if id.existing == nil {
		return "", false
	}
	for _, other := range s[id.likeness()] {
		if os.SameFile(id.existing, other.existing) {
			return other.path, true
		}
	}
	return "", false
}

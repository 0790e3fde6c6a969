// Package atomicfile writes outputs that appear whole or not at all.
//
// Data goes to a hidden ".NAME.RANDOM.partial" file beside the destination, is
// flushed to disk, and only then takes the destination's name. A process that
// is killed can leave such a file behind, but never a partial output.
package atomicfile

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

// A File is an output being written. It is not safe for concurrent use.
type File struct {
	name    string // as the user gave it, for messages
	target  string // absolute, with symbolic links followed
	force   bool
	batched bool
	temp    *os.File
	state   state
	err     error // the first failed write, which dooms the file
}

type state int

const (
	writing state = iota
	staged
	published
	aborted
)

// Create starts the output at path. An existing file is an error that matches
// fs.ErrExist unless force is set; it then stays intact until Commit, and
// passes on its permissions. A symbolic link is written through.
func Create(path string, force bool) (*File, error) {
	target, old, err := inspect(path, force)
	if err != nil {
		return nil, err
	}
	temp, err := os.OpenFile(hiddenSibling(target, "partial"), os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return nil, cannotWrite(path, err)
	}
	if old != nil {
		// The owner keeps write access, which TempPath needs. File systems
		// without permissions refuse the call, and lose nothing by it.
		_ = temp.Chmod(old.Mode().Perm() | 0o600)
	}
	return &File{name: path, target: target, force: force, temp: temp}, nil
}

// Check reports whether Create would succeed, so that a command can refuse
// before it does any work.
func Check(path string, force bool) error {
	f, err := Create(path, force)
	if err == nil {
		f.Abort()
	}
	return err
}

// Write creates the output at path from what fill writes.
func Write(path string, force bool, fill func(io.Writer) error) error {
	f, err := Create(path, force)
	if err != nil {
		return err
	}
	return f.fillAndCommit(fill)
}

func (f *File) fillAndCommit(fill func(io.Writer) error) error {
	defer f.Abort()
	if err := fill(f); err != nil {
		return err
	}
	return f.Commit()
}

// Write implements io.Writer, without buffering. After a failure Commit fails too.
func (f *File) Write(p []byte) (int, error) {
	n, err := f.temp.Write(p)
	return n, f.record(err)
}

// Seek implements io.Seeker.
func (f *File) Seek(offset int64, whence int) (int64, error) {
	n, err := f.temp.Seek(offset, whence)
	return n, f.record(err)
}

func (f *File) record(err error) error {
	if err != nil && f.err == nil {
		f.err = cannotWrite(f.name, err)
	}
	return f.err
}

// Name returns the path that the file was created with.
func (f *File) Name() string { return f.name }

// TempPath returns where the data lies until Commit, for a library that opens
// files by name. The library must write it in place, not replace it.
func (f *File) TempPath() string { return f.temp.Name() }

// Commit flushes the file and gives it its name; in a Batch, naming waits for
// the batch's Commit. On failure nothing is left behind.
func (f *File) Commit() error {
	if f.state != writing {
		return fmt.Errorf("cannot write %s: it was already committed or aborted", f.name)
	}
	if f.record(f.temp.Sync()) != nil || f.record(f.temp.Close()) != nil {
		f.discard()
		return f.err
	}
	f.state = staged
	if f.batched {
		return nil
	}
	return publish([]*File{f}, true)
}

// Abort discards the file. It does nothing after Commit, so it can be deferred.
func (f *File) Abort() {
	if f.state == writing {
		f.discard()
	}
}

func (f *File) discard() {
	if f.state == writing || f.state == staged {
		f.temp.Close()
		os.Remove(f.temp.Name())
		f.state = aborted
	}
}

// inspect returns the file that writing to path would create or replace, and
// what is there now, if anything.
func inspect(path string, force bool) (target string, old fs.FileInfo, err error) {
	if path == "" || os.IsPathSeparator(path[len(path)-1]) {
		return "", nil, fmt.Errorf("cannot write %q: it names no file", path)
	}
	old, err = os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
	case err != nil:
		return "", nil, cannotWrite(path, err)
	case old.IsDir():
		return "", nil, fmt.Errorf("cannot write %s: it is a folder", path)
	case !old.Mode().IsRegular():
		return "", nil, fmt.Errorf("cannot write %s: it is a device, pipe or socket, not a file", path)
	case !force:
		return "", nil, fmt.Errorf("%s %w", path, ErrExists)
	}
	target, err = Target(path)
	if err != nil {
		return "", nil, cannotWrite(path, err)
	}
	return target, old, nil
}

// Target returns the absolute path that writing to path would write, with every
// link followed. The file need not exist, but its folder must.
func Target(path string) (string, error) {
	const maxLinks = 40
	for range maxLinks {
		dir, base := filepath.Split(path)
		resolved, err := filepath.EvalSymlinks(dir + ".")
		if errors.Is(err, fs.ErrNotExist) {
			return "", fmt.Errorf("the folder %s does not exist", filepath.Clean(dir))
		} else if err != nil {
			return "", err
		}
		path = filepath.Join(resolved, base)
		link, err := os.Readlink(path)
		if err != nil {
			return filepath.Abs(path)
		}
		if path = link; !filepath.IsAbs(link) {
			path = resolved + string(filepath.Separator) + link
		}
	}
	return "", errors.New("too many symbolic links")
}

func hiddenSibling(path, suffix string) string {
	const maxStem = 100 // keeps the whole under the usual limit of 255 bytes
	dir, base := filepath.Split(path)
	stem := strings.ToValidUTF8(base[:min(len(base), maxStem)], "")
	return filepath.Join(dir, "."+stem+"."+rand.Text()[:10]+"."+suffix)
}

// PartialOf reports whether a file name is that of an unfinished output, and gives the output's name.
func PartialOf(name string) (target string, ok bool) {
	match := partialNames.FindStringSubmatch(name)
	if match == nil {
		return "", false
	}
	return match[1], true
}

var partialNames = regexp.MustCompile(`^\.(.+)\.[A-Z2-7]{10}\.partial$`)

// ErrExists is matched by the error for an output that only force would replace. It matches fs.ErrExist.
var ErrExists error = existsError{}

type existsError struct{}

func (existsError) Error() string { return "already exists" }

func (existsError) Unwrap() error { return fs.ErrExist }

// cannotWrite words err for the user, who has never heard of the hidden file.
func cannotWrite(name string, err error) error {
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		err = e.Err
	} else if e, ok := errors.AsType[*os.LinkError](err); ok {
		err = e.Err
	}
	return fmt.Errorf("cannot write %s: %w", name, err)
}

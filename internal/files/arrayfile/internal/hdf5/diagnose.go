package hdf5

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/scoria/scoria/internal/files/libhdf5"
)

// errTooManyFiles is the error for a process that has no file descriptor to spare.
var errTooManyFiles = errors.New("too many files are open, since libhdf5 holds every source of a virtual dataset; " +
	"raise the limit on open files (ulimit -n), or copy the data into one file with h5repack")

// explainOpen names the cause, and what can be done about it, where libhdf5 refuses a sound file.
func explainOpen(err error) error {
	if err == nil {
		return nil
	}
	switch text := strings.ToLower(err.Error()); {
	case strings.Contains(text, "too many open files"):
		return errTooManyFiles
	case strings.Contains(text, "already open for write"):
		return errors.New("the file is locked: it is marked as open for writing; wait until its writer has closed it, " +
			"or if that program crashed, remove the mark with h5clear -s")
	case strings.Contains(text, "unable to lock") && strings.Contains(text, "temporarily unavailable"):
		return errors.New("the file is locked by a program that has it open for writing; close it there, " +
			"or if the data is complete, set HDF5_USE_FILE_LOCKING=FALSE")
	case strings.Contains(text, "unable to lock") || strings.Contains(text, "file locking disabled"):
		return fmt.Errorf("the file cannot be locked, as on some network drives; set HDF5_USE_FILE_LOCKING=FALSE (%w)", err)
	}
	return err
}

// diagnose finds the link at which name stops resolving, which libhdf5's own error does not always tell.
func diagnose(h *scope, file id, name string, depth int, cause error) error {
	at := "/"
	for part := range strings.SplitSeq(strings.Trim(name, "/"), "/") {
		at = path.Join(at, part)
		if h.Try(func(h *scope) { h.Open("H5Oopen", file, at, defaults) }) == nil {
			continue
		}
		exists := false
		value := make([]byte, 4096)
		err := h.Try(func(h *scope) {
			exists = h.Call("H5Lexists", file, at, defaults) > 0
			h.Call("H5Lget_val", file, at, value, len(value)-1, defaults)
		})
		switch {
		case !exists:
			return fmt.Errorf("%w %s", ErrNoObject, at)
		case err != nil || depth == maxDepth:
			return cause
		case value[0] == 0: // an external link: flags, then two strings
			target := bytes.SplitN(value[1:], []byte{0}, 3)
			holder := h.Text("H5Fget_name", h.Open("H5Oopen", file, path.Dir(at), defaults))
			// The cause is not wrapped: what the other file lacks, this one does not.
			return fmt.Errorf("%s is a link to %s::%s, but %s", at, target[0], target[1],
				diagnoseTarget(h, holder, string(target[0]), string(target[1]), depth+1, cause).Error())
		}
		target := libhdf5.GoString(&value[0])
		if !path.IsAbs(target) {
			target = path.Join(path.Dir(at), target)
		}
		if err := diagnose(h, file, target, depth+1, cause); !errors.Is(err, ErrNoObject) {
			return err
		}
		return fmt.Errorf("%s is a link to %s, which does not exist", at, target)
	}
	return cause
}

// diagnoseTarget says why an external link in holder leads nowhere.
func diagnoseTarget(h *scope, holder, file, name string, depth int, cause error) error {
	file, err := findLinked(holder, file, "HDF5_EXT_PREFIX")
	if err != nil {
		return err
	}
	return h.Try(func(h *scope) { h.Fail(diagnose(h, openFile(h, file), name, depth, cause)) })
}

// findLinked looks for the file of an external link or a virtual source where libhdf5 does, and in the same order.
// variable lists further folders.
func findLinked(holder, name, variable string) (string, error) {
	if name == "." {
		return holder, nil
	}
	var places []string
	if filepath.IsAbs(name) {
		places, name = append(places, name), filepath.Base(name)
	}
	// Names are joined uncleaned, since ".." may follow a symbolic link.
	origin, _ := filepath.Split(holder)
	for _, prefix := range filepath.SplitList(os.Getenv(variable)) {
		places = append(places, strings.Replace(prefix, "${ORIGIN}", origin, 1)+"/"+name)
	}
	places = append(places, origin+name, name)
	if resolved, err := filepath.EvalSymlinks(holder); err == nil {
		places = append(places, filepath.Dir(resolved)+"/"+name)
	}
	for _, place := range places {
		if info, err := os.Stat(place); err == nil && info.Mode().IsRegular() {
			return place, nil
		}
	}
	return "", fmt.Errorf("there is no file %s; put it there, or set %s to the folder that holds %s", origin+name, variable, name)
}

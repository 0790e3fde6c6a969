package volume

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/scoria/scoria/internal/files/arrayfile"
	"github.com/scoria/scoria/internal/files/atomicfile"
)

// The reasons why a job cannot have a folder. Each is a part of an error's sentence.
var (
	// ErrHasJob and ErrHasImages match fs.ErrExist too.
	ErrHasJob    error = occupiedError("already holds a job")
	ErrHasImages error = occupiedError("holds other images")
	ErrOtherJob        = errors.New("was started with other parameters")
	ErrReplaced        = errors.New("was taken over by another job")
)

type occupiedError string

func (e occupiedError) Error() string { return string(e) }

func (occupiedError) Unwrap() error { return fs.ErrExist }

// listFolder returns the names in a folder, which need not exist.
func listFolder(dir string) (names []string, err error) {
	entries, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names, err
}

// checkFolderIsFree refuses a folder with a record, or with images that slices would be mixed up with.
func checkFolderIsFree(dir string) error {
	names, err := listFolder(dir)
	if slices.Contains(names, recordName) {
		return fmt.Errorf("%s %w: %s already exists", dir, ErrHasJob, recordName)
	}
	for _, name := range names {
		if extension := strings.ToLower(filepath.Ext(name)); extension == ".tif" || extension == ".tiff" {
			return fmt.Errorf("%s %w: %s already exists", dir, ErrHasImages, name)
		}
	}
	return err
}

// checkFolderApart keeps the inputs and the preview clear of all that a job may write or remove in a folder.
func (o Options) checkFolderApart(dir string) error {
	names, err := listFolder(dir)
	if err != nil {
		return err
	}
	// A slice that is still to be made can be what the preview names or links to.
	if target, err := atomicfile.Target(o.Preview); err == nil {
		names = append(names, filepath.Base(target))
	}
	names = append(names, filepath.Base(o.Preview))
	outputs := []string{dir, inside(dir, recordName), inside(dir, attributesName), inside(dir, groupName)}
	for _, name := range names {
		if volumeJob.names.MatchString(name) || sweepJob.names.MatchString(name) {
			outputs = append(outputs, inside(dir, name))
		}
	}
	if err := arrayfile.CheckInputs(o.Inputs, append(outputs, o.Preview)...); err != nil {
		return err
	}
	return atomicfile.CheckDistinct(o.Preview, outputs)
}

// claim gives the folder its record. It returns the folder as an earlier run or another shard began it, if that
// job is to be continued.
func (f folder) claim(opts Options) (folder, error) {
	replace, checkIsFree := f.replace, checkFolderIsFree
	if f.kind() == storeJob {
		replace, checkIsFree = newStore(f).replace, checkStoreIsFree
	}
	if opts.Force {
		return f, replace()
	}
	err := checkIsFree(f.dir)
	if err == nil {
		err = f.writeRecord(false) // of shards that start together, one succeeds
	}
	if !errors.Is(err, fs.ErrExist) || !opts.Continues() {
		return f, err
	}
	earlier, err := readFolder(f.dir)
	if errors.Is(err, fs.ErrNotExist) {
		return f, fmt.Errorf("%s has images but no %s, so there is no telling how they were made; use another folder",
			f.dir, recordName)
	}
	if err != nil {
		return f, err
	}
	// Two devices may find slightly different ranges, and then the earlier one stands.
	if now, then := f.record.Parameters, earlier.record.Parameters; now["range_found"] == true && then["range_found"] == true {
		now["range"] = then["range"]
	}
	if differences := f.record.differences(earlier.record); differences != "" {
		return f, fmt.Errorf("cannot continue %s, which %w: %s", f.dir, ErrOtherJob, differences)
	}
	earlier.record.Parameters = f.record.Parameters // equal, and with their Go types
	return earlier, nil
}

func (f folder) writeRecord(force bool) error {
	return atomicfile.Write(inside(f.dir, recordName), force, writeJSON(f.record))
}

// replace takes the folder from an earlier job of the same kind, and removes that job's slices and nothing else.
// It changes nothing if it would have to write over any other file.
func (f folder) replace() error {
	isEarlier, err := f.earlierSlices()
	if err != nil {
		return err
	}
	for index := range f.count() {
		if originOf(f.path(index)) != absent && !isEarlier(f.name(index)) {
			return fmt.Errorf("%s is in the way, and no job recorded in that folder wrote it; move it, or use another folder",
				f.path(index))
		}
	}
	// The record goes first, which stops an earlier job that is still running.
	if err := f.writeRecord(true); err != nil {
		return err
	}
	names, err := listFolder(f.dir)
	if err != nil {
		return err
	}
	for _, name := range names {
		target, _ := atomicfile.PartialOf(name)
		if !isEarlier(name) && !f.kind().names.MatchString(target) {
			continue
		}
		if err := f.checkRecordStands(); err != nil {
			return err
		}
		if err := os.Remove(inside(f.dir, name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

// earlierSlices returns a test for the files that the folder's earlier job wrote. It refuses a job of another kind.
func (f folder) earlierSlices() (isEarlier func(name string) bool, err error) {
	var listed map[string]bool
	switch earlier, err := readFolder(f.dir); {
	case errors.Is(err, fs.ErrNotExist):
		return func(string) bool { return false }, nil
	case errors.Is(err, errDamaged): // the marks alone must tell
	case err != nil:
		return nil, err
	case earlier.kind() != f.kind():
		return nil, fmt.Errorf("%s holds a %s, which a %s does not replace; use another folder",
			f.dir, earlier.kind().noun, f.kind().noun)
	default:
		listed = earlier.names(0, earlier.count())
	}
	return func(name string) bool {
		if !f.kind().names.MatchString(name) {
			return false
		}
		from := originOf(inside(f.dir, name))
		return from == marked || from == unreadable && listed[name]
	}, nil
}

// checkRecordStands fails once the folder's record is not this job's.
func (f folder) checkRecordStands() error {
	current, err := ReadRecord(f.dir)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return fmt.Errorf("stopped, since the record was removed from %s", f.dir)
	case err == nil && current.RunID != f.record.RunID:
		return fmt.Errorf("stopped, since %s %w, which replaced its record", f.dir, ErrReplaced)
	}
	return err
}

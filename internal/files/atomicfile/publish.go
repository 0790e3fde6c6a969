package atomicfile

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// publish names every staged file, or restores what was there before.
func publish(files []*File, syncFolders bool) error {
	var backups []string // for each file named so far; empty if it replaced nothing
	for i, f := range files {
		// Nothing can fail after the last file, so it needs no way back.
		backup, err := f.takeName(i < len(files)-1)
		if err != nil {
			for j, backup := range slices.Backward(backups) {
				err = errors.Join(err, files[j].restore(backup))
			}
			for _, f := range files {
				f.discard()
			}
			return err
		}
		backups = append(backups, backup)
	}
	folders := map[string]bool{}
	for i, f := range files {
		f.state = published
		if syncFolders {
			folders[filepath.Dir(f.target)] = true
		}
		if backups[i] != "" {
			os.Remove(backups[i])
		}
	}
	for folder := range folders {
		SyncFolder(folder)
	}
	return nil
}

// takeName moves the file into place. With keepOld, the file that it replaces
// lives on under the name returned.
func (f *File) takeName(keepOld bool) (backup string, err error) {
	// Hours may have passed since Create looked.
	_, old, err := inspect(f.name, f.force)
	if err != nil {
		return "", err
	}
	if old != nil && keepOld {
		backup = hiddenSibling(f.target, "old")
		if os.Link(f.target, backup) != nil {
			if err := os.Rename(f.target, backup); err != nil {
				return "", cannotWrite(f.name, err)
			}
		}
	}
	if f.force {
		err = os.Rename(f.temp.Name(), f.target)
	} else if err = renameIfAbsent(f.temp.Name(), f.target); errors.Is(err, fs.ErrExist) {
		return "", fmt.Errorf("%s %w", f.name, ErrExists)
	}
	if err == nil {
		return backup, nil
	}
	if err = cannotWrite(f.name, err); backup != "" {
		err = errors.Join(err, f.restore(backup))
	}
	return "", err
}

// renameIfAbsent relies on link, which never replaces a file, even over NFS.
// File systems without hard links leave a short race after the caller's check.
func renameIfAbsent(from, to string) error {
	switch err := os.Link(from, to); {
	case err == nil:
		os.Remove(from)
		return nil
	case errors.Is(err, fs.ErrExist):
		return err
	}
	return os.Rename(from, to)
}

func (f *File) restore(backup string) error {
	if backup == "" {
		return os.Remove(f.target)
	}
	if err := os.Rename(backup, f.target); err != nil {
		return fmt.Errorf("the earlier %s is kept as %s: %w", f.name, backup, err)
	}
	os.Remove(backup) // renaming one link of a file onto another leaves both
	return nil
}

// SyncFolder makes new names survive a power cut where the system can: Windows
// and some network file systems do not sync folders.
func SyncFolder(path string) {
	if dir, err := os.Open(path); err == nil {
		_ = dir.Sync()
		dir.Close()
	}
}

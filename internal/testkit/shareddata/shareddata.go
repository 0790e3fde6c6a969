// Package shareddata finds the measured scans and golden cases that tests read
// from outside the repository.
package shareddata

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
)

// Dir returns the folder name, such as "data/tomo", under $SCORIA_SHARED or
// else under the folder "shared" beside the module's root. If it is absent the
// test is skipped, or fails when $CI is set.
func Dir(t testing.TB, name string) string {
	t.Helper()
	root, err := sharedRoot()
	if err != nil {
		t.Fatal(err)
	}
	dir := filepath.Join(root, filepath.FromSlash(name))
	if _, err := os.Stat(dir); err != nil {
		stop := t.Skipf
		if os.Getenv("CI") != "" {
			stop = t.Fatalf
		}
		stop("%v; set SCORIA_SHARED to the folder that holds %s", err, name)
	}
	return dir
}

func sharedRoot() (string, error) {
	if root := os.Getenv("SCORIA_SHARED"); root != "" {
		return filepath.Abs(root)
	}
	dir, err := os.Getwd()
	if err != nil {
		return "", err
	}
	for parent := filepath.Dir(dir); parent != dir; dir, parent = parent, filepath.Dir(parent) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return filepath.Join(parent, "shared"), nil
		}
	}
	return "", errors.New("no go.mod above the working directory; set SCORIA_SHARED")
}

// Package tests holds the conformance tests, which compare Scoria with other programs' results and with
// real scans. They read those from outside the repository: see package shareddata.
package tests

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"github.com/scoria/scoria/internal/files/arrayfile"
	"github.com/scoria/scoria/internal/testkit/gputest"
	"github.com/scoria/scoria/internal/testkit/shareddata"
)

func TestMain(m *testing.M) { gputest.Main(m) }

// eachCase runs a subtest for each golden case of a family, with the case's folder and its params.json.
// It fails if there are fewer than atLeast.
func eachCase[Params any](t *testing.T, family string, atLeast int, test func(t *testing.T, dir string, params Params)) {
	t.Helper()
	files, err := filepath.Glob(filepath.Join(shareddata.Dir(t, "golden/"+family), "*", "params.json"))
	if err != nil || len(files) < atLeast {
		t.Fatalf("%d golden cases of %s, want at least %d (%v)", len(files), family, atLeast, err)
	}
	for _, file := range files {
		dir := filepath.Dir(file)
		t.Run(filepath.Base(dir), func(t *testing.T) {
			text, err := os.ReadFile(file)
			gputest.Check(t, err)
			var params Params
			gputest.Check(t, json.Unmarshal(text, &params))
			test(t, dir, params)
		})
	}
}

// load reads NAME.npy from a folder.
func load[T arrayfile.Number](t *testing.T, dir, name string) (data []T, shape []int) {
	t.Helper()
	data, shape, err := arrayfile.ReadFile[T](filepath.Join(dir, name+".npy"))
	gputest.Check(t, err)
	return data, shape
}

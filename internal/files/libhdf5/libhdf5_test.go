package libhdf5

import (
	"errors"
	"path/filepath"
	"strings"
	"testing"
)

func TestMissingLibrarySaysWhatToDo(t *testing.T) {
	for _, names := range [][]string{{"absent-1"}, {"absent-1", "absent-2"}} {
		if _, err := load(names); !errors.Is(err, ErrUnavailable) || !strings.Contains(err.Error(), "install") {
			t.Errorf("%v: got %v", names, err)
		}
	}
}

func TestFirstErrorSticks(t *testing.T) {
	err := Do(func(h *Scope) {
		if h.Has("H5Absent") || h.Try(func(h *Scope) { h.Call("H5Iget_ref", -1) }) == nil || h.Err() != nil {
			t.Error("an inner scope's error was lost, or reached the outer scope")
		}
		h.Open("H5Fopen", filepath.Join(t.TempDir(), "absent.h5"), ReadOnly, Default)
		if space := h.Open("H5Screate", 0); space != 0 {
			t.Error("a call was made after an error")
		}
	})
	if err == nil || !strings.Contains(err.Error(), "unable to open file: No such file or directory") {
		t.Errorf("got %v, want the library's own account", err)
	}
}

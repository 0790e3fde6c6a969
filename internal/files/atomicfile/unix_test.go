//go:build unix

package atomicfile

import (
	"errors"
	"io"
	"os"
	"strings"
	"testing"

	"golang.org/x/sys/unix"
)

func TestPermissions(t *testing.T) {
	t.Chdir(t.TempDir())
	defer unix.Umask(unix.Umask(0o027))
	must(t, os.WriteFile("private", nil, 0o600))
	for name, want := range map[string]os.FileMode{"new": 0o640, "private": 0o600} {
		must(t, Write(name, true, text("a")))
		info, err := os.Stat(name)
		must(t, err)
		if info.Mode() != want {
			t.Errorf("%s has mode %v, want %v", name, info.Mode(), want)
		}
	}
}

func TestLinksAreWrittenThrough(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, os.Mkdir("d", 0o777))
	must(t, os.Symlink("../real", "d/link"))
	must(t, Write("d/link", false, text("first")))
	must(t, Write("d/link", true, text("second")))
	wantTree(t, map[string]string{"d": "/", "d/link": "second", "real": "second"})
}

func TestSpecialFilesAreKept(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, unix.Mkfifo("pipe", 0o666))
	if err := Write("pipe", true, text("a")); err == nil || !strings.Contains(err.Error(), "pipe or socket") {
		t.Errorf("got %v, want a refusal", err)
	}
}

// A limit on file size stands in for a full disk.
func TestFullDiskLeavesNothing(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, Write("a", false, text("old")))
	var limit unix.Rlimit
	must(t, unix.Getrlimit(unix.RLIMIT_FSIZE, &limit))
	must(t, unix.Setrlimit(unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: 1 << 20, Max: limit.Max}))
	err := Write("a", true, func(w io.Writer) error {
		_, _ = w.Write(make([]byte, 2<<20)) // a careless caller
		return nil
	})
	must(t, unix.Setrlimit(unix.RLIMIT_FSIZE, &limit))
	if !errors.Is(err, unix.EFBIG) || strings.Contains(err.Error(), "partial") {
		t.Errorf("got %v, want the write's error under the output's name", err)
	}
	wantTree(t, map[string]string{"a": "old"})
}

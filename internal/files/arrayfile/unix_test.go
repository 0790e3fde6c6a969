//go:build unix

package arrayfile

import (
	"errors"
	"os"
	"testing"

	"golang.org/x/sys/unix"
)

// A limit on file size stands in for a full disk.
func TestFullDiskLeavesNothing(t *testing.T) {
	t.Chdir(t.TempDir())
	var limit unix.Rlimit
	must(t, unix.Getrlimit(unix.RLIMIT_FSIZE, &limit))
	data := make([]float32, 1<<20)
	for _, name := range []string{"a.npy", "a.tif", "a.h5", "b.h5"} {
		must(t, unix.Setrlimit(unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: 1 << 20, Max: limit.Max}))
		err := Write(name, data, []int{1024, 1024}, CreateOptions{})
		must(t, unix.Setrlimit(unix.RLIMIT_FSIZE, &limit))
		wantError(t, err, "cannot write "+name)
	}
	if left, err := os.ReadDir("."); err != nil || len(left) > 0 {
		t.Errorf("left %v, %v", left, err)
	}
	must(t, Write("a.h5", data[:4], []int{4}, CreateOptions{}))
	wantArray(t, "a.h5", data[:4], 4)
}

func TestOpenDoesNotWaitOnPipe(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, unix.Mkfifo("pipe", 0o666))
	if _, err := Open("pipe"); !errors.Is(err, ErrUnknownFormat) {
		t.Errorf("got %v, want ErrUnknownFormat", err)
	}
}

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/scoria/scoria/internal/testkit/gputest"
	h5 "github.com/scoria/scoria/internal/testkit/hdf5test"
	"github.com/scoria/scoria/internal/testkit/shareddata"
)

// underLimit runs scoria as a process of its own under a ulimit, and checks its exit status and its messages.
func underLimit(t *testing.T, limit string, status int, part string, args ...string) {
	t.Helper()
	command := asScoria(t, "sh", slices.Concat([]string{"-c", "ulimit " + limit + `; exec "$@"`, "sh", program(t)}, args)...)
	text, _ := command.CombinedOutput()
	if got := command.ProcessState.ExitCode(); got != status || !strings.Contains(string(text), part) {
		t.Errorf("scoria %q under ulimit %s: exit %d, want %d and %q\n%.1000s", args, limit, got, status, part, text)
	}
}

func TestSharedFilesUnderLimits(t *testing.T) {
	t.Chdir(shareddata.Dir(t, "files"))
	output := filepath.Join(t.TempDir(), "out.npy")
	for file, limit := range map[string]string{"tall.h5": "at most 1048576", "bigchunk.h5": "limit of 1 GiB"} {
		underLimit(t, "-v 6000000", 1, limit, append(sharedFileArgs(file+" --memory 512M --slice-shape 8x8"), "-o", output)...)
	}
	underLimit(t, "-n 30", 0, "", append(sharedFileArgs("vds_ulimit/many.h5"), "-o", output)...)
	wantSameVolume(t, output, cleanVolume(t, "clean.h5"))
}

func TestSourcesPastTheLimitOnOpenFilesAreNotFilledIn(t *testing.T) {
	inNewFolder(t)
	var sources []h5.ExternalLink
	for i := range 80 {
		// Only libhdf5 can read sources of another type, and it keeps them all open.
		sources = append(sources, h5.ExternalLink{File: fmt.Sprint(i, ".h5"), Path: "d"})
		h5.Write(t, sources[i].File, h5.Objects{"d": h5.Dataset{Data: []uint8{1, 2, 3, 4}, Shape: []int{1, 4}}})
	}
	h5.Write(t, "all.h5", h5.Objects{"v": h5.Virtual{Sources: sources, SourceShape: []int{1, 4}}})
	underLimit(t, "-n 60", 1, "ulimit -n", "fbp", "all.h5", "-o", "out.npy")
}

func TestAnArrayPastTheAddressSpaceIsRefused(t *testing.T) {
	inNewFolder(t)
	h5.Write(t, "a.h5", h5.Objects{"a": h5.Dataset{Data: []int64{}, Shape: []int{1 << 29}, Chunk: []int{1 << 10}}})
	underLimit(t, "-v 4000000", 1, "needs 4.0 GiB",
		strings.Fields("graph-cache a.h5 --indptr a.h5 --edges a.h5 --capacity 1 --threshold 1")...)
}

func TestALockedFileIsNamed(t *testing.T) {
	inNewFolder(t)
	t.Setenv("HDF5_USE_FILE_LOCKING", "TRUE")
	h5.Write(t, "frames.h5", h5.Objects{"d": h5.Dataset{Data: []uint16{1, 2, 3, 4}, Shape: []int{2, 2}}})
	link := h5.ExternalLink{File: "frames.h5", Path: "d"}
	h5.Write(t, "link.h5", h5.Objects{"exchange/data": link})
	h5.Write(t, "virtual.h5", h5.Objects{"exchange/data": h5.Virtual{Sources: []h5.ExternalLink{link}, SourceShape: []int{2, 2}}})
	writer, err := os.Open("frames.h5")
	gputest.Check(t, err)
	defer writer.Close()
	gputest.Check(t, syscall.Flock(int(writer.Fd()), syscall.LOCK_EX))
	for _, file := range []string{"frames.h5", "link.h5", "virtual.h5"} {
		wantRefusal(t, 1, []string{"recon", file, "-o", "out.npy"}, "frames.h5", "locked by a program", "HDF5_USE_FILE_LOCKING=FALSE")
	}
	// The advice works. libhdf5 reads the variable once, so this takes a new process.
	t.Setenv("HDF5_USE_FILE_LOCKING", "FALSE")
	if text, err := asScoria(t, program(t), "fbp", "link.h5", "-o", "out.npy").CombinedOutput(); err != nil {
		t.Errorf("without locking: %v\n%s", err, text)
	}
}

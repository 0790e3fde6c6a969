package arrayfile

import (
	"bytes"
	"os"
	"strings"
	"testing"

	"github.com/scoria/scoria/internal/files/atomicfile"
)

func TestWriteNPYAsNumPyDoes(t *testing.T) {
	t.Chdir(t.TempDir())
	data := []byte{0x01, 0x7e, 0x00, 0x3c} // a NaN with a payload, and 1
	must(t, WriteRaw("a.NPY", data, Float16, []int{2}, CreateOptions{}))
	header := "{'descr': '<f2', 'fortran_order': False, 'shape': (2,), }"
	want := npyWithHeader(1, header+strings.Repeat(" ", 117-len(header))+"\n", data)
	if got, err := os.ReadFile("a.NPY"); err != nil || !bytes.Equal(got, want) {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
}

func TestStreamIntoBatch(t *testing.T) {
	t.Chdir(t.TempDir())
	var batch atomicfile.Batch
	w, err := Create[float32]("a.npy", []int{2, 3}, CreateOptions{Batch: &batch})
	must(t, err)
	data := ramp[float32](6)
	must(t, w.Append(data[:1]))
	must(t, w.Append(data[1:]))
	must(t, w.Commit())
	w.Abort()
	must(t, CheckOutput("a.npy", false))
	must(t, batch.Commit())
	wantError(t, CheckOutput("a.npy", false), "already exists")
	wantArray(t, "a.npy", data, 2, 3)
}

func TestFailedWritesLeaveNothing(t *testing.T) {
	t.Chdir(t.TempDir())
	var opts CreateOptions
	four := ramp[float32](4)
	wantError(t, Write("a.npy", four, []int{5}, opts), "got 4 elements, but its shape has 5")
	wantError(t, Write("a.npy", four, []int{3}, opts), "got 4 elements, but its shape has 3")
	wantError(t, Write("a.npy", four, []int{-2, -2}, opts), "negative")
	wantError(t, Write("a.jpg", four, []int{4}, opts), `unknown extension ".jpg"`)
	wantError(t, Write("a.tif", four, []int{4}, opts), "cannot hold shape (4,)")
	wantError(t, Write("a.tif", []complex64{1}, []int{1, 1}, opts), "cannot hold complex64")
	wantError(t, WriteRaw("a.npy", make([]byte, 3), Int16, []int{1}, opts), "whole number")
	wantError(t, CheckOutput("no/a.npy", false), "folder no does not exist")
	if left, err := os.ReadDir("."); err != nil || len(left) > 0 {
		t.Errorf("left %v, %v", left, err)
	}
}

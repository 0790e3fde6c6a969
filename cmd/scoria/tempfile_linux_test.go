package main

import (
	"os"
	"slices"
	"testing"

	"github.com/scoria/scoria/internal/testkit/gputest"
	h5 "github.com/scoria/scoria/internal/testkit/hdf5test"
)

func TestRowsThatDoNotFitGoThroughATemporaryFile(t *testing.T) {
	inNewFolder(t)
	counts, shape := loadArray[uint16](t, saveScan(t, "scan.npy", 100, 24, 64))
	h5.Write(t, "scan.h5", h5.Objects{"exchange/data": h5.Dataset{Data: counts, Shape: shape, Chunk: []int{1, 24, 64}}})
	gputest.Check(t, os.Mkdir("scratch", 0o777))
	args := []string{"recon", "scan.h5", "--axis", "34", "--slice-shape", "8x8", "--memory", "1M", "--temp-dir", "scratch", "-o"}

	// A limit on file size fails a write as a full disk does.
	underLimit(t, "-f 100", 1, "temporary file failed in scratch", slices.Concat(args, []string{"full.npy"})...)
	wantNone(t, "*full*")
	underLimit(t, "-f unlimited", 0, "went through a temporary file in scratch", slices.Concat(args, []string{"v.npy"})...)
	wantNone(t, "scratch/*")
}

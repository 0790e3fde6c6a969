package main

import (
	"path/filepath"
	"strings"
	"testing"

	h5 "github.com/scoria/scoria/internal/testkit/hdf5test"
	"github.com/scoria/scoria/internal/testkit/shareddata"
)

// sharedFileArgs reconstructs one of the small files that are easy to misread.
func sharedFileArgs(args string) []string { return strings.Fields("recon --axis 23.5 " + args) }

// cleanVolume reconstructs a file that has no catch, and returns the output's path.
func cleanVolume(t *testing.T, file string) string {
	t.Helper()
	output := filepath.Join(t.TempDir(), "clean.npy")
	scoria(t, 0, append(sharedFileArgs(file), "-o", output)...)
	return output
}

func TestAwkwardFilesGiveTheCleanVolume(t *testing.T) {
	t.Chdir(shareddata.Dir(t, "files"))
	for clean, twins := range map[string][]string{
		"clean.npy":     {"decimal", "neg", "neg/proj_*.tif", "flatafter/proj_*.tif", "imagej_signed16.tif", "whiteiszero.tif", "clean.npy --angles mrad.txt"},
		"keys_clean.nx": {"x_flipped.nx"},
		"clean.h5":      {"vds_ulimit/many.h5"},
	} {
		truth := cleanVolume(t, clean)
		for _, args := range twins {
			t.Run(args, caseRun{Args: sharedFileArgs(args), Truth: truth, Tolerance: 1e-5}.check)
		}
	}
}

func TestFaultyFilesAreRefusedWithTheCause(t *testing.T) {
	t.Chdir(shareddata.Dir(t, "files"))
	for args, parts := range map[string][]string{
		"theta_unwritten.h5": {"/exchange/theta", "3 of its 36 chunks were never written", "--angles"},
		"keys_unwritten.nx":  {"image_key", "never written"},
		"twoscans":           {"several scans", "'twoscans/scan1_*.tif'"},
		"flatafter":          {"more than one series", "'flatafter/proj_*.tif'"},
		"vds_unlimited_short/us.h5::/exchange/data": {"us_1.h5", "too short"},
		"clean.npy --angles tempcol.txt":            {"which column"},
		"tall.h5":                                   {"17179869184 rows", "at most"},
	} {
		wantRefusal(t, 1, append(sharedFileArgs(args), "-o", filepath.Join(t.TempDir(), "out.npy")), parts...)
	}
}

func TestListsThatWereNeverWrittenAreRefusedByEveryCommand(t *testing.T) {
	inNewFolder(t)
	h5.Write(t, "half.h5", h5.Objects{"a": h5.Dataset{Data: []int64{1}, Shape: []int{2}, Chunk: []int{1}}})
	saveArray(t, "indptr.npy", []int64{0, 1, 2}, 3)
	saveArray(t, "a.npy", []int64{1, 0}, 2)
	saveArray(t, "sino.npy", []float32{1, 2, 3, 4}, 2, 2)
	for _, args := range []string{
		"graph-cache half.h5 --indptr indptr.npy --edges a.npy --capacity 1 --threshold 1",
		"fbp sino.npy --angles half.h5 -o out.npy",
		"recon sino.npy --angles half.h5 -o out.npy",
	} {
		wantRefusal(t, 1, strings.Fields(args), "half.h5", "1 of its 2 chunks were never written")
	}
}

package main

import (
	"os"
	"slices"
	"strings"
	"testing"
)

// graphCacheArgs writes a graph of degrees 2, 3, 4, 1, 0, 3 and four batches, and returns a command line.
func graphCacheArgs(t *testing.T, more ...string) []string {
	t.Helper()
	saveArray(t, "indptr.npy", []int32{0, 2, 5, 9, 10, 10, 13}, 7)
	saveArray(t, "ids.npy", []int64{1, 2, 0, 2, 3, 0, 1, 3, 5, 2, 0, 1, 2}, 13)
	saveArray(t, "a,b.npy", []uint8{10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22}, 13)
	return slices.Concat([]string{
		"graph-cache", "--indptr", "indptr.npy", "--edges", "ids.npy", "--edges", "a,b.npy", "--capacity", "6", "--threshold", "1",
		saveArray(t, "k0.npy", []int64{0}, 1), saveArray(t, "k1.npy", []uint8{1, 2, 4}, 3),
		saveArray(t, "k2.npy", []int32{3, 5}, 2), saveArray(t, "k3.npy", []int64{5, 1, 0, 4}, 4),
	}, more)
}

func TestGraphCache(t *testing.T) {
	inNewFolder(t)
	args := graphCacheArgs(t, "--edge-positions", "-o", "out")
	stdout, stderr := scoria(t, 0, args...)
	table := strings.Join(strings.Fields(stdout), " ")
	if !strings.Contains(table, "1 3 3 1.0000 7 7 1 2 refused 3") || !strings.HasSuffix(table, "3 4 2 0.5000 8 3 3 6 all 10 8 0.8000 21 16 3 6") ||
		!strings.Contains(stderr, "3 of them found no room") {
		t.Errorf("the report is\n%s%s", stdout, stderr)
	}
	for name, want := range map[string][]int64{
		"missing_keys_001": {4, 2, 1}, "missing_keys_003": {4, 1}, "indptr_003": {0, 3, 6, 8, 8},
		"edge_tensor_0_003": {0, 1, 2, 0, 2, 3, 1, 2}, "edge_tensor_1_003": {20, 21, 22, 12, 13, 14, 10, 11},
		"edge_ids_003": {10, 11, 12, 2, 3, 4, 0, 1},
	} {
		if got, _ := loadArray[int64](t, "out", name+".npy"); !slices.Equal(got, want) {
			t.Errorf("%s is %v, want %v", name, got, want)
		}
	}
	wantRefusal(t, 1, args, "missing_keys_000.npy", "--force")
	scoria(t, 0, append(args, "--force")...)
}

func TestGraphCacheSummary(t *testing.T) {
	inNewFolder(t)
	for flags, want := range map[string][3]int{
		"--lookahead=0":                   {8, 6, 1},
		"--lookahead=1":                   {9, 6, 1},
		"--lookahead=9223372036854775807": {10, 6, 1},
		"--capacity=1000000000000":        {6, 13, 0},
		"--capacity=0":                    {10, 0, 3},
		"--threshold=3":                   {10, 0, 0},
	} {
		s := summaryOf[graphCacheSummary](t, graphCacheArgs(t, saveArray(t, "empty.npy", []float64{}, 0), flags)...)
		if got := [3]int{s.TotalMiss, s.CachedEdges, s.Refusals}; got != want || s.TotalQueries != 10 || len(s.Batches) != 5 {
			t.Errorf("%s: misses, edges and refusals are %v, want %v, in %+v", flags, got, want, s)
		}
	}
}

func TestGraphCacheRefusals(t *testing.T) {
	inNewFolder(t)
	for want, flag := range map[string]string{
		"--capacity -1": "--capacity=-1", "--threshold 0": "--threshold=0", "--lookahead -2": "--lookahead=-2",
	} {
		wantRefusal(t, 2, graphCacheArgs(t, flag), want)
	}
	wantRefusal(t, 2, []string{"graph-cache", "k0.npy"}, "--indptr")

	for want, spoil := range map[string]func(){
		"k3.npy: key 1 is -1, want a vertex from 0 to 5": func() { saveArray(t, "k3.npy", []int32{0, -1}, 2) },
		"k2.npy: key 0 is 6":                             func() { saveArray(t, "k2.npy", []int32{6}, 1) },
		"k0.npy holds float32, want integer keys":        func() { saveArray(t, "k0.npy", []float32{1}, 1) },
		"k0.npy has shape (1, 1)":                        func() { saveArray(t, "k0.npy", []int32{1}, 1, 1) },
		"k1.npy":                                         func() { os.Remove("k1.npy") },
		"indptr.npy: no offsets":                         func() { saveArray(t, "indptr.npy", []int64{}, 0) },
		"indptr.npy: offset 0 is 1":                      func() { saveArray(t, "indptr.npy", []int64{1, 13}, 2) },
		"offset 2 is 13, below the 14":                   func() { saveArray(t, "indptr.npy", []int64{0, 14, 13}, 3) },
		"want offsets of int32 or int64":                 func() { saveArray(t, "indptr.npy", []float64{0, 13}, 2) },
		"ids.npy holds float32":                          func() { saveArray(t, "ids.npy", make([]float32, 13), 13) },
		"a,b.npy has 12 edges, but indptr.npy ends at":   func() { saveArray(t, "a,b.npy", make([]int8, 12), 12) },
		"a,b.npy holds complex64":                        func() { saveArray(t, "a,b.npy", make([]complex64, 13), 13) },
	} {
		args := graphCacheArgs(t, "-o", "new/out")
		spoil()
		wantRefusal(t, 1, args, want)
	}
}

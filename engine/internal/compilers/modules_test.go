//go:build compilers

package compilers

import (
	"path"
	"path/filepath"
	"strings"
	"testing"

	"github.com/scoria/scoria/engine"
)

// softwareOnly matches the modules that the GPU family never uses, and says why.
var softwareOnly = map[string]string{
	"array/*_serial":             "one thread does a tile's work, to spare a processor the barriers",
	"attention/*_long":           "64-bit loads, which halve a processor's count of loads",
	"attention/walk_*":           "one group for each map would leave a GPU idle",
	"fft/packed32x*":             "64-bit loads",
	"sparse/gather_pairs":        "64-bit loads",
	"nearest/exhaustive_shuffle": "shuffles in place of shared memory",
	"nearest/grid_search":        "a search that keeps a processor's lanes together",
	"points/*_shuffle":           "shuffles in place of barriers",
	"sparse/run_*":               "sums in runs, for a kernel with no loop",
	"tomo/ring_sort_first":       "one thread merges a tile's runs, to spare a processor the barriers",
	"tomo/ring_sort_later":       "the same",
	"*/*lanes*":                  "written for the SIMD lanes of a processor",
}

// needs lists the modules that a GPU may lack the feature for.
var needs = map[string]engine.Features{
	"*/*64":             engine.Float64,
	"attention/scatter": engine.FloatAtomicAdd,
	"sparse/scatter":    engine.FloatAtomicAdd,
}

func lookUp[V any](table map[string]V, module string) (value V, found bool) {
	for pattern, value := range table {
		if matches, _ := path.Match(pattern, module); matches {
			return value, true
		}
	}
	return value, false
}

// wantEveryModule fails if a module in shaders was not compiled and has no excuse, or has an excuse that is untrue.
func wantEveryModule(t *testing.T, info engine.Info, kernels []kernel) {
	t.Helper()
	compiled := map[string]bool{}
	for _, k := range kernels {
		module, _, _ := strings.Cut(k.Name, " ")
		compiled[module] = true
	}
	files, _ := filepath.Glob(root + "/shaders/*/*.spv")
	if len(files) == 0 {
		t.Fatal("found no module")
	}
	for _, file := range files {
		module := strings.TrimSuffix(strings.TrimPrefix(file, root+"/shaders/"), ".spv")
		_, software := lookUp(softwareOnly, module)
		features, _ := lookUp(needs, module)
		switch {
		case compiled[module] && software:
			t.Errorf("%s is listed in softwareOnly, but the GPU family uses it", module)
		case !compiled[module] && !software && info.Features.Has(features):
			t.Errorf("%s was never compiled: add a job that needs it to gpuJobs", module)
		}
	}
}

package catalog

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/scoria/scoria/engine"
)

// Kernel is what a kernel takes of a device, as the driver compiled it.
type Kernel struct {
	Name        string             `json:"name"`
	Threads     int                `json:"threads"` // in a group
	SharedBytes int                `json:"shared_bytes"`
	Statistics  map[string]float64 `json:"statistics,omitempty"` // under the driver's own names
}

// Each driver names its statistics in its own way. These are the words for registers, occupancy and spills.
var (
	mainStatistic  = regexp.MustCompile(`(?i)gpr|register|per simd|occupancy|waves|warps|spill|scratch|slm|local memory`)
	minorStatistic = regexp.MustCompile(`(?i)pre-sched|available|physical`)
)

// Usage gives the threads and shared memory, and the registers, occupancy and spills that the driver reports.
func (k Kernel) Usage() string {
	parts := []string{fmt.Sprintf("%d threads", k.Threads), fmt.Sprintf("%d shared bytes", k.SharedBytes)}
	for _, name := range slices.Sorted(maps.Keys(k.Statistics)) {
		if mainStatistic.MatchString(name) && !minorStatistic.MatchString(name) {
			parts = append(parts, fmt.Sprintf("%s %g", name, k.Statistics[name]))
		}
	}
	return strings.Join(parts, ", ")
}

// KernelLog collects the kernels that a device compiles. Its Add is for engine.Options.Compiled.
type KernelLog struct {
	mu      sync.Mutex
	kernels []Kernel
}

// Add may be called from any goroutine.
func (l *KernelLog) Add(compiled engine.CompiledKernel) {
	k := Kernel{compiled.Name, product(compiled.GroupSize[:]), compiled.SharedBytes, map[string]float64{}}
	for _, statistic := range compiled.Statistics {
		k.Statistics[statistic.Name] = statistic.Value
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.kernels = append(l.kernels, k)
}

// Kernels lists them by name. One that was compiled with several sets of constants appears for each.
func (l *KernelLog) Kernels() []Kernel {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.SortedFunc(slices.Values(l.kernels), func(a, b Kernel) int {
		return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Usage(), b.Usage()))
	})
}

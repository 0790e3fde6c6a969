//go:build compilers

package compilers

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"text/tabwriter"

	"github.com/scoria/scoria/engine"
)

// usage is what a kernel takes of a GPU.
type usage struct {
	registers int    // vector registers of a thread
	resident  int    // subgroups that fit at once: on a SIMD of AMD's, or on a multiprocessor of NVIDIA's
	spilt     string // the statistics that show private data in memory
}

// usageOf fails on statistics that it does not know, so that a spill cannot hide behind a new name.
func usageOf(t *testing.T, k kernel) usage {
	t.Helper()
	find := func(name string) int {
		return slices.IndexFunc(k.Statistics, func(s engine.Statistic) bool { return s.Name == name })
	}
	value := func(name string) int {
		if find(name) < 0 {
			t.Fatalf("%s has no statistic %q, only %v", k.Name, name, k.Statistics)
		}
		return int(k.Statistics[find(name)].Value)
	}
	var u usage
	var spills []string
	if find("VGPRs") >= 0 {
		u.registers, u.resident = value("VGPRs"), value("Subgroups per SIMD")
		spills = []string{"Spilled VGPRs", "Spilled SGPRs", "Scratch size"}
	} else {
		u.registers = value("Number of GPRs")
		u.resident = warpsOnAmpere(u.registers, k.SharedBytes, k.GroupSize[0]*k.GroupSize[1]*k.GroupSize[2])
		spills = []string{"SLM Size"}
	}
	for _, name := range spills {
		if value(name) > 0 {
			u.spilt += fmt.Sprintf("%s is %d. ", name, value(name))
		}
	}
	return u
}

// warpsOnAmpere works out the occupancy, which NVK does not report. A multiprocessor of compute capability 8.6 holds
// 48 warps, 16 groups, 100 KiB of shared memory with 1 KiB reserved for each group, and in each of its four parts
// 16,384 registers, which a warp takes 256 at a time.
func warpsOnAmpere(registers, sharedBytes, threads int) int {
	groupWarps := (threads + 31) / 32
	byRegisters := 4 * (16384 / ((registers + 7) / 8 * 256))
	return groupWarps * min(min(48, byRegisters)/groupWarps, 16, 100<<10/(sharedBytes+1<<10))
}

// printUsage gives a line to each kernel. Of those that differ only in their constants and use the same, it has the first.
func printUsage(t *testing.T, info engine.Info, kernels []kernel) {
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "KERNEL\tTHREADS\tREGISTERS\tSHARED BYTES\tRESIDENT SUBGROUPS\tFIRST NEEDED BY")
	printed := map[string]bool{}
	slices.SortStableFunc(kernels, func(a, b kernel) int { return strings.Compare(a.Name, b.Name) })
	for _, k := range kernels {
		u, threads := usageOf(t, k), k.GroupSize[0]*k.GroupSize[1]*k.GroupSize[2]
		line := fmt.Sprintf("%s\t%d\t%d\t%d\t%d", k.Name, threads, u.registers, k.SharedBytes, u.resident)
		if !printed[line] {
			fmt.Fprintf(table, "%s\t%s\n", line, k.Job)
		}
		printed[line] = true
	}
	table.Flush()
	t.Logf("%d kernels on %s, %s\n%s", len(kernels), info.Name, info.Driver, &text)
}

package recon

import (
	"fmt"
	"math"
	"os"
	"slices"
	"sort"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/internal/slab"
	"github.com/scoria/scoria/recon/internal/hostmemory"
)

const (
	minMemoryBytes = 1 << 20
	// usualMemoryBytes is the default where the system does not tell what it can spare.
	usualMemoryBytes = 4 << 30
	// processBytes is what the program and its driver take besides a job's buffers.
	processBytes = 400 << 20
	// smallRowBytes is allowed for a slab of one row whatever the budget. It is less than the driver takes.
	smallRowBytes = 64 << 20
	// goodSlabBytes of input and slices make a submission's overhead negligible. More only delays the first slice.
	goodSlabBytes = 64 << 20
	// goodSlabCount lets even a short job's reading and writing overlap its work.
	goodSlabCount = 16
)

// memoryPlan is the slabs' share of a run's budget. The rest is for decompressed rows.
type memoryPlan struct {
	slab.Memory
	slabRows int
}

func (m memoryPlan) slabBytes() int { return m.DeviceBytes + m.HostBytes }

// defaultMemory leaves a third of what the process may take to the page cache and to other programs.
func defaultMemory() int {
	room, known := hostmemory.Room()
	if !known {
		return usualMemoryBytes
	}
	return max((room-processBytes)/3*2, smallRowBytes)
}

// shareMemory allows for shards that run on one machine, and would each take its default.
func (j *job) shareMemory(shards int) {
	if j.opts.MemoryBytes == 0 && shards > 1 {
		j.info.MemoryBytes = max(j.info.MemoryBytes/shards, min(j.info.MemoryBytes, usualMemoryBytes))
	}
}

// checkOptions refuses what no survey can mend, before any frame is read.
func (j *job) checkOptions() error {
	if j.info.MemoryBytes < minMemoryBytes {
		return fmt.Errorf("%d bytes of memory, want at least %s", j.info.MemoryBytes, formatBytes(minMemoryBytes))
	}
	if j.opts.SlabRows < 0 {
		return fmt.Errorf("a slab of %d rows, want at least 0", j.opts.SlabRows)
	}
	if info, err := os.Stat(j.opts.TempDir); j.opts.TempDir != "" && (err != nil || !info.IsDir()) {
		return fmt.Errorf("the folder for temporary files, %s, does not exist", j.opts.TempDir)
	}
	need, most := 4*max(j.input().rowPixels(), j.info.Height*j.info.Width), j.dev.Info().Limits.TensorBytes
	if need > most {
		return fmt.Errorf("%w: a sinogram or slice takes %s, at most %s in one tensor on this device",
			engine.ErrOutOfMemory, formatBytes(need), formatBytes(most))
	}
	if j.iterates() {
		if err := j.checkSolver(); err != nil {
			return err
		}
	}
	// An empty slab meets every check of the ops.
	byRows := j
	if g, _ := j.backprojection(); j.streamsCone() || j.iterates() {
		byRows = j.forSinograms(g.Bins)
	}
	_, err := byRows.slabChain(j.chain()).Measure(j.dev, 0)
	return err
}

// planMemory chooses the slab for a job that has runs of so many rows, by measuring what the stages record.
func (j *job) planMemory(stages chain, runs []int) (memoryPlan, error) {
	budget := j.info.MemoryBytes
	sizes := []int{min(j.opts.SlabRows, slices.Max(runs))}
	if j.opts.SlabRows == 0 {
		sizes = j.slabSizes(stages, slices.Max(runs))
	}
	plan, err := j.measure(stages, runs, sizes[0])
	if err != nil {
		return plan, err
	}
	if need := plan.slabBytes(); need > budget && (plan.slabRows > 1 || need > smallRowBytes) {
		what := fmt.Sprintf("a slab of %d of these rows", plan.slabRows)
		if halo := stages.halo(); halo > 0 {
			what += fmt.Sprintf(", with %d more on each side,", halo)
		}
		return plan, fmt.Errorf("%w: the memory is %s, but %s needs %s", ErrMemory, formatBytes(budget), what, formatBytes(need))
	}

	// A temporary file costs more than a small slab does.
	forSlabs := max(budget-j.scan.bytesToHold(runs, stages.halo()), budget/4)
	// Sizes are tried from the largest, which usually fits. Each that fits is larger than the last that did.
	fits := func(i int) bool {
		larger, err := j.measure(stages, runs, sizes[i])
		if err != nil || larger.slabBytes() > forSlabs || larger.DeviceBytes > j.dev.Info().Limits.MemoryBytes/2 {
			return false
		}
		plan = larger
		return true
	}
	if last := len(sizes) - 1; last > 0 && !fits(last) {
		sort.Search(last-1, func(i int) bool { return !fits(i + 1) })
	}
	return plan, nil
}

// slabSizes lists the numbers of rows that are worth trying, from 1 up.
func (j *job) slabSizes(stages chain, longestRun int) (sizes []int) {
	good := min(goodSlabBytes/(4*(j.input().rowPixels()+j.info.Height*j.info.Width)), slab.Multiple+longestRun/goodSlabCount)
	// Every slab computes its halo again, so a wide halo wants more rows of the slab's own.
	most := min(max(good, slab.Multiple, 8*stages.afterWindow().halo()), longestRun)
	for rows := 1; rows <= most; rows++ {
		if rows < slab.Multiple || rows%slab.Multiple == 0 {
			sizes = append(sizes, rows)
		}
	}
	return sizes
}

// measure returns what slabs of so many rows take. A run's short last slab can need more scratch than a full one,
// where an op cuts its work otherwise, so those are measured too.
func (j *job) measure(stages chain, runs []int, slabRows int) (memoryPlan, error) {
	c := j.slabChain(stages)
	full, err := c.Measure(j.dev, slabRows)
	plan := memoryPlan{Memory: full, slabRows: slabRows}
	measured := map[int]bool{0: true}
	for _, run := range runs {
		rows := run % slabRows
		if measured[rows] || err != nil {
			continue
		}
		measured[rows] = true
		var short slab.Memory
		short, err = c.Measure(j.dev, rows)
		plan.DeviceBytes = max(plan.DeviceBytes, full.DeviceBytes-full.ProgramBytes+short.ProgramBytes)
	}
	if stages.windowed() >= 0 && err == nil {
		var least slab.Memory
		w := j.newWindow(stages)
		least, err = w.measure(w.leastRows(slabRows))
		plan.DeviceBytes, plan.HostBytes = plan.DeviceBytes+least.DeviceBytes, plan.HostBytes+least.HostBytes
	}
	return plan, err
}

// formatBytes rounds up, so that a size in a message is enough.
func formatBytes(n int) string {
	if n >= 10<<30 {
		return fmt.Sprintf("%.0f GiB", math.Ceil(float64(n)/(1<<30)))
	}
	return fmt.Sprintf("%.0f MiB", math.Ceil(float64(n)/(1<<20)))
}

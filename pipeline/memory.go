package pipeline

import (
	"cmp"
	"fmt"
	"math"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/ops/tomo"
)

const (
	defaultMemoryBytes = 4 << 30
	minMemoryBytes     = 1 << 20
	// smallRowBytes is allowed for a slab of one row whatever the budget. It is less than the driver takes.
	smallRowBytes = 64 << 20
	// goodSlabBytes on the device make a submission's overhead negligible. More only delays the first slice.
	goodSlabBytes = 128 << 20
	// slabMultiple is how many slices GPU kernels take at a time.
	slabMultiple = 4
)

// memoryPlan divides a Recon's budget between slabs and decompressed rows.
type memoryPlan struct {
	fixedBytes   int // on the device, whatever the slab's size
	deviceBytes  int // for each row of a slab
	hostBytes    int // the same, in the stream's buffers
	heldRowBytes int // for each decompressed row; 0 if the scan is not compressed
	heldRows     int
}

func (m memoryPlan) slabBytes(rows int) int { return m.fixedBytes + rows*(m.deviceBytes+m.hostBytes) }

func (r *Recon) memoryToHold(rows int) int { return r.memory.slabBytes(1) + rows*r.memory.heldRowBytes }

func (r *Recon) planMemory() error {
	budget := cmp.Or(r.opts.MemoryBytes, defaultMemoryBytes)
	if budget < minMemoryBytes {
		return fmt.Errorf("%d bytes of memory, want at least %s", budget, formatBytes(minMemoryBytes))
	}
	if r.opts.SlabRows < 0 {
		return fmt.Errorf("a slab of %d rows, want at least 0", r.opts.SlabRows)
	}
	if err := checkItemsFit(r.dev, r.slabRowLen(), r.info.Height*r.info.Width); err != nil {
		return err
	}
	m, scan := &r.memory, r.scan
	in, out, sinogram := 4*r.slabRowLen(), 4*r.info.Height*r.info.Width, 4*scan.projections.count*scan.bins
	// A short last slab has a program, and so scratch, of its own.
	lanes := laneCount(r.dev)
	m.deviceBytes, m.hostBytes = lanes*(in+out+2*sinogram), carrierCount(lanes)*(in+out)
	if r.opts.Rings != nil {
		const sortBytes = 64 << 20
		m.fixedBytes = 2 * lanes * (2*sinogram + min(8*sinogram, sortBytes))
	}
	if r.opts.Method == tomo.Fourier {
		m.fixedBytes = max(m.fixedBytes, 2*lanes*r.fourierScratchBytes())
	}
	chunkRows := 0
	for _, s := range newScanReader(scan, indexRange(0, scan.projections.count), nil, 0).sources {
		if s.chunkRows == 1 {
			continue
		}
		chunkRows = max(chunkRows, s.chunkRows)
		if m.heldRowBytes += 2 * s.lines() * scan.bins; !s.holdsNarrow() {
			m.heldRowBytes += 2 * s.lines() * scan.bins
		}
	}
	if chunkRows > 0 {
		m.heldRowBytes += (8 + 4 + 4) * scan.bins // a field's sums, and a frame before and after its conversion
	}

	// Decompressing again costs far more than a small slab does.
	forSlabs := max(budget-chunkRows*m.heldRowBytes, 0)
	if forSlabs < m.slabBytes(1) {
		forSlabs = budget / 16
	}
	limits := r.dev.Info().Limits
	rows := min(max(goodSlabBytes/m.deviceBytes, slabMultiple), (forSlabs-m.fixedBytes)/(m.deviceBytes+m.hostBytes),
		limits.MemoryBytes/2/m.deviceBytes, limits.TensorBytes/max(in, out))
	if rows > slabMultiple {
		rows -= rows % slabMultiple
	}
	rows = min(cmp.Or(r.opts.SlabRows, max(rows, 1)), scan.rows)
	if need := m.slabBytes(rows); need > budget && (rows > 1 || need > smallRowBytes) {
		return fmt.Errorf("the memory is %s, but a slab of %d of these rows needs %s", formatBytes(budget), rows, formatBytes(need))
	}
	if chunkRows > 0 {
		m.heldRows = max((budget-m.slabBytes(rows))/m.heldRowBytes, 1)
	}
	r.info.SlabRows, r.info.DeviceBytes = rows, m.fixedBytes+rows*m.deviceBytes
	return nil
}

// fourierScratchBytes bounds what one slice, or a batch of small ones, takes in the Fourier method.
func (r *Recon) fourierScratchBytes() int {
	diagonal := int(math.Hypot(float64(r.info.Height), float64(r.info.Width)))
	spokes, lines := 14*r.scan.projections.count*diagonal, 8*r.info.Height*r.info.Width
	if r.dev.Info().Variant == engine.Hardware {
		return max(spokes+3*lines, 256<<20)
	}
	return spokes + lines + 8<<20
}

// formatBytes rounds up, so that a size in a message is enough.
func formatBytes(n int) string {
	if n >= 10<<30 {
		return fmt.Sprintf("%.0f GiB", math.Ceil(float64(n)/(1<<30)))
	}
	return fmt.Sprintf("%.0f MiB", math.Ceil(float64(n)/(1<<20)))
}

func laneCount(dev *engine.Device) int {
	if info := dev.Info(); info.Kind == engine.CPU && !info.Staging {
		return 1
	}
	return 2
}

func carrierCount(lanes int) int { return 2*lanes + 1 }

// checkItemsFit refuses a sinogram or slice that no tensor can hold, before the host has allocated one.
func checkItemsFit(dev *engine.Device, sinogramLen, sliceLen int) error {
	if need, most := 4*max(sinogramLen, sliceLen), dev.Info().Limits.TensorBytes; need > most {
		return fmt.Errorf("%w: a sinogram or slice takes %s, at most %s in one tensor on this device", engine.ErrOutOfMemory, formatBytes(need), formatBytes(most))
	}
	return nil
}

func product(shape []int) int {
	n := 1
	for _, size := range shape {
		n *= size
	}
	return n
}

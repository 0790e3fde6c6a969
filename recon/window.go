package recon

import (
	"context"
	"iter"
	"slices"
	"sort"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/internal/files/arrayfile"
	"github.com/scoria/scoria/internal/slab"
)

// A stage that works on whole projections may need hundreds of rows beyond a slab's own. Slabs with such a halo would
// fit on no device, and would repeat every earlier stage for each row of it. So the chain is cut there:
//
//	scan → earlier stages, by rows → window on the host ⇄ the stage, by projections → later stages, by rows
//
// Each row goes through the earlier stages once, and the window holds it once.

// windowStepBytes go through the device at a time, on either side of the window.
const windowStepBytes = 8 << 20

// windowed returns the index of the stage that works on a window, or -1.
func (c chain) windowed() int {
	return slices.IndexFunc(c, func(s stage) bool { return s.onProjections != nil })
}

// afterWindow returns the stages that the last slabs go through, which is all of them if there is no window.
func (c chain) afterWindow() chain { return c[c.windowed()+1:] }

// inputOf returns the input of those slabs.
func (j *job) inputOf(stages chain) input {
	if stages.windowed() < 0 {
		return j.input()
	}
	w := j.newWindow(stages)
	in := input{bins: w.bins}
	in.projections.add(frames{pixel: arrayfile.Float32}, indexRange(0, w.angles))
	return in
}

// A window holds consecutive rows of line integrals in a ring. A row's result takes the place of the row that is
// shift above it, which no later result needs.
type window struct {
	job          *job
	before       chain
	stage        stage
	laterHalo    int
	angles, bins int // of what the earlier stages make

	ring       [][]float32
	spans      [][2]int // of the results that are still to be made, far enough apart to share no row
	base       int      // the row at the start of the ring
	shift      int
	read, made int // the ends of the rows that have come in, and of their results
	rowsRead   int

	reader *scanReader
	runner *slab.Runner[float32, uint32]
}

func (j *job) newWindow(stages chain) *window {
	at := stages.windowed()
	w := &window{job: j, before: stages[:at], stage: stages[at], laterHalo: stages[at+1:].halo(), angles: 1, bins: 1}
	// An error here is met again, and reported, when the window is measured.
	_, _ = j.dev.Measure(func(r *engine.Recorder) {
		in, halo := j.input(), w.before.halo()
		s := in.onDevice(r, engine.Placeholder[uint32](r, in.words(2*halo)), 0, halo)
		if w.before.record(r, nil, s); r.Err() == nil {
			w.angles, w.bins = s.data.Shape()[1], s.data.Shape()[2]
		}
	})
	return w
}

func (w *window) rowLen() int { return w.angles * w.bins }

// rowChain returns the earlier stages, and the rows of their slabs.
func (w *window) rowChain() (c slab.Chain[float32, uint32], rows int) {
	in, halo := w.job.input(), w.before.halo()
	return slab.Chain[float32, uint32]{
		DstLen: w.rowLen(), SrcLen: in.rowWords(), SrcExtra: in.words(2 * halo),
		Record: func(r *engine.Recorder, dst *engine.Tensor[float32], src *engine.Tensor[uint32], rows int) {
			w.before.record(r, dst.Reshape(rows, w.angles, w.bins), in.onDevice(r, src, rows, halo))
		},
	}, min(max(w.stepBytes()/(4*in.rowPixels()), 1), w.job.scan.rows)
}

func (w *window) stepBytes() int { return min(windowStepBytes, w.job.info.MemoryBytes/128) }

// projectionChain returns the stage for so many rows, and the projections of its slabs. They are an even number, so
// that the same ones share a transform whatever the memory.
func (w *window) projectionChain(rows, above, below int) (c slab.Chain[float32, float32], projections int) {
	made := rows - above - below
	return slab.Chain[float32, float32]{
		DstLen: made * w.bins, SrcLen: rows * w.bins,
		Record: func(r *engine.Recorder, dst, src *engine.Tensor[float32], count int) {
			r.Section(w.stage.name, func() {
				w.stage.onProjections(r, dst.Reshape(made, count, w.bins), src.Reshape(rows, count, w.bins), above, below)
			})
		},
	}, min(2*max(w.stepBytes()/(8*rows*w.bins), 1), w.angles)
}

// leastRows is the window for slabs of so many rows. It moves on by at least a quarter of the halo at a time, so the
// stage sees each row at most nine times.
func (w *window) leastRows(slabRows int) int {
	return min(2*(w.stage.halo+w.laterHalo)+slabRows+w.stage.halo/4, w.job.scan.rows)
}

// measure returns what a window of so many rows takes, with the slabs on both sides of it.
func (w *window) measure(rows int) (slab.Memory, error) {
	byRows, slabRows := w.rowChain()
	first, err := byRows.Measure(w.job.dev, slabRows)
	if err != nil {
		return first, err
	}
	byProjections, projections := w.projectionChain(rows, 0, 0)
	second, err := byProjections.Measure(w.job.dev, projections)
	return slab.Memory{
		DeviceBytes: first.DeviceBytes + second.DeviceBytes,
		HostBytes:   max(first.HostBytes, second.HostBytes) + 4*rows*w.rowLen(),
	}, err
}

// open prepares for some rising rows. The least window is paid for already, and spare bytes are shared between
// a larger one and the reader.
func (w *window) open(rows []int, slabRows, spare int) error {
	j, halo, extent := w.job, w.stage.halo, 0
	for _, run := range consecutive(withHalos(rows, w.laterHalo, j.scan.rows)) {
		if last := len(w.spans) - 1; last < 0 || run[0]-w.spans[last][1] > 2*halo {
			w.spans = append(w.spans, [2]int{run[0], 0})
		}
		span := &w.spans[len(w.spans)-1]
		span[1] = run[0] + len(run)
		extent = max(extent, span[1]-span[0])
	}
	least := w.leastRows(slabRows)
	paid, err := w.measure(least)
	if err != nil {
		return err
	}
	extraBytes := func(extraRows int) int {
		m, err := w.measure(least + extraRows)
		if err != nil {
			return spare + 1
		}
		return m.DeviceBytes + m.HostBytes - paid.DeviceBytes - paid.HostBytes
	}
	// Past eight halos, more rows would save under a fifth of the stage's time.
	extra := max(min(8*halo, min(extent+2*halo, j.scan.rows)-least), 0)
	room := max(spare-j.scan.bytesToHold([]int{extent + 2*halo}, 0), spare/2)
	if extraBytes(extra) > room {
		extra = sort.Search(extra, func(i int) bool { return extraBytes(i+1) > room })
	}
	w.ring = make([][]float32, least+extra)
	w.reader = j.readerForRun(rows, w.before.halo()+halo+w.laterHalo, spare-extraBytes(extra))
	byRows, stepRows := w.rowChain()
	w.runner = slab.NewRunner(j.dev, byRows, stepRows)
	w.startSpan()
	return nil
}

func (w *window) startSpan() {
	first, halo := w.spans[0][0], w.stage.halo
	w.read, w.made = max(first-halo, 0), first
	w.base, w.shift = first-halo, halo
	if w.readEnd()-w.read <= len(w.ring) { // all of it is made at once, in place
		w.base, w.shift = w.read, 0
	}
}

func (w *window) readEnd() int { return min(w.spans[0][1]+w.stage.halo, w.job.scan.rows) }

func (w *window) row(row int) []float32 { return w.ring[(row-w.base)%len(w.ring)] }

func (w *window) result(row int) []float32 { return w.row(row - w.shift) }

// fill is that of the later stages' input. Its slabs must come in order.
func (w *window) fill(ctx context.Context, in input, dst []uint32, own []int) error {
	rows := slabRows(own, w.laterHalo)
	onDetector := func(row int) int { return min(max(row, 0), w.job.scan.rows-1) }
	first, last := onDetector(rows[0]), onDetector(rows[len(rows)-1])
	if first >= w.spans[0][1] {
		w.spans = w.spans[1:]
		w.startSpan()
	}
	for w.made <= last {
		if err := w.advance(ctx, min(first, w.made)); err != nil {
			return err
		}
	}
	lines := view[float32](dst)
	for i, row := range rows {
		for angle, line := range enumerate(w.result(onDetector(row)), w.bins) {
			copy(lines[(angle*len(rows)+i)*w.bins:], line)
		}
	}
	in.number(dst, rows)
	return nil
}

// advance makes as many more results as the ring has room for, and keeps those from a row on.
func (w *window) advance(ctx context.Context, kept int) error {
	limit := w.base + len(w.ring) // of the rows that the ring can hold
	if w.shift > 0 {
		limit = kept - w.shift + len(w.ring)
	}
	readEnd, end := min(limit, w.readEnd()), w.spans[0][1]
	if w.shift > 0 && limit < w.job.scan.rows {
		end = min(limit-w.shift, end)
	}
	for i := range min(readEnd-w.base, len(w.ring)) {
		if w.ring[i] == nil {
			w.ring[i] = make([]float32, w.rowLen())
		}
	}
	if err := w.readTo(ctx, readEnd); err != nil {
		return err
	}

	top, first := max(w.made-w.stage.halo, 0), w.made
	byProjections, projections := w.projectionChain(w.read-top, first-top, w.read-end)
	runner := slab.NewRunner(w.job.dev, byProjections, projections)
	defer runner.Close()
	fill := func(_ context.Context, dst []float32, angle, count int) error {
		for i, part := range enumerate(dst, count*w.bins) {
			copy(part, w.row(top + i)[angle*w.bins:])
		}
		return nil
	}
	drain := func(src []float32, angle int) error {
		for i, part := range enumerate(src, len(src)/(end-first)) {
			copy(w.result(first + i)[angle*w.bins:], part)
		}
		return nil
	}
	w.made = end
	return runner.Stream(ctx, drain, fill, w.angles)
}

// readTo takes more rows through the earlier stages.
func (w *window) readTo(ctx context.Context, end int) error {
	in, halo, rows := w.job.input(), w.before.halo(), indexRange(w.read, end)
	fill := func(ctx context.Context, dst []uint32, first, count int) error {
		w.reader.advance(rows[first:first+count], halo)
		return in.fill(ctx, w.reader, dst, slabRows(rows[first:first+count], halo))
	}
	drain := func(src []float32, first int) error {
		for i, row := range enumerate(src, w.rowLen()) {
			copy(w.row(rows[first+i]), row)
		}
		return nil
	}
	w.read, w.rowsRead = end, w.rowsRead+len(rows)
	return w.runner.Stream(ctx, drain, fill, len(rows))
}

// enumerate numbers the parts of so many values.
func enumerate(values []float32, size int) iter.Seq2[int, []float32] {
	return slices.All(slices.Collect(slices.Chunk(values, size)))
}

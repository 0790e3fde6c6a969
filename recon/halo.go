package recon

import "context"

// consecutive cuts rising rows at every gap.
func consecutive(rows []int) (runs [][]int) {
	for len(rows) > 0 {
		n := 1
		for n < len(rows) && rows[n] == rows[0]+n {
			n++
		}
		runs, rows = append(runs, rows[:n]), rows[n:]
	}
	return runs
}

// withHalos returns the detector rows that some rising rows need, each once.
func withHalos(rows []int, halo, detectorRows int) (needed []int) {
	next := 0
	for _, row := range rows {
		for next = max(next, row-halo); next <= min(row+halo, detectorRows-1); next++ {
			needed = append(needed, next)
		}
	}
	return needed
}

// haloReader fills slabs that have a halo of rows on each side of their own. Neighbouring slabs overlap, so it
// keeps the end of each for the next, and asks the scan for no row twice however wide the halo is.
type haloReader struct {
	rowReader          // of the rows that withHalos gives
	layout             layout
	halo, detectorRows int

	position int      // of the next row that rowReader gives
	kept     hostSlab // the last 2*halo rows of the latest slab
	keptEnd  int      // the detector row after those
}

// newHaloReader is for a job of some rising rows. Each compressed source keeps up to heldRows rows.
func (j *job) newHaloReader(rows []int, halo, heldRows int) *haloReader {
	l, projections := j.layout(), indexRange(0, j.scan.projections.count)
	return &haloReader{
		rowReader: newScanReader(j.uprightScan(), projections, withHalos(rows, halo, j.scan.rows), heldRows),
		layout:    l, halo: halo, detectorRows: j.scan.rows,
		kept: l.onHost(make([]float32, 2*halo*l.rowLen())), keptEnd: -halo,
	}
}

// fill makes the input of the job's next slab, whose own rows are given. With a halo they must be consecutive.
func (h *haloReader) fill(ctx context.Context, input []float32, own []int) error {
	dst := h.layout.onHost(input)
	if h.halo == 0 {
		return h.readNext(ctx, dst)
	}
	top, bottom := own[0]-h.halo, own[0]+len(own)+h.halo
	rows := func(from, to int) hostSlab { return dst.slice(from-top, to-top) }

	overlap := max(h.keptEnd-top, 0)
	dst.copyFrom(h.kept.slice(2*h.halo-overlap, 2*h.halo))
	if from, to := max(top+overlap, 0), min(bottom, h.detectorRows); from < to {
		if err := h.readNext(ctx, rows(from, to)); err != nil {
			return err
		}
	}
	for row := top; row < bottom; row++ {
		if edge := min(max(row, 0), h.detectorRows-1); edge != row {
			rows(row, row+1).copyFrom(rows(edge, edge+1))
			dst.parts[partRowNumbers][row-top] = float32(row)
		}
	}
	h.kept.copyFrom(rows(bottom-2*h.halo, bottom))
	h.keptEnd = bottom
	return nil
}

func (h *haloReader) readNext(ctx context.Context, dst hostSlab) error {
	first := h.position
	h.position += dst.rows()
	return h.read(ctx, dst, first)
}

package recon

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

// slabRows returns the rows of a slab's input, which are its own and a halo on each side. With a halo they are
// consecutive, and count on beyond the detector's edges.
func slabRows(own []int, halo int) []int {
	if halo == 0 {
		return own
	}
	return indexRange(own[0]-halo, own[0]+len(own)+halo)
}

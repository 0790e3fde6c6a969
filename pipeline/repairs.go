package pipeline

import "sync/atomic"

// Repairs counts bad pixels in projections. See tomo.Correct.
type Repairs struct {
	// Repaired pixels were dead, negative or not finite.
	Repaired int
	// Isolated ones are those among them that had no good neighbour, and were taken as air.
	Isolated int
}

// repairTally adds up the counts of slabs, which may finish at the same time.
type repairTally struct{ repaired, isolated atomic.Int64 }

func (t *repairTally) add(counts []uint32) error {
	t.repaired.Add(int64(counts[0]))
	t.isolated.Add(int64(counts[1]))
	return nil
}

func (r *Recon) reportRepairs(tally *repairTally, rows int) Repairs {
	const manyPercent = 2
	repairs := Repairs{int(tally.repaired.Load()), int(tally.isolated.Load())}
	percent := 100 * float64(repairs.Repaired) / float64(rows*r.scan.projections.count*r.scan.bins)
	switch {
	case percent > manyPercent:
		r.notef("Warning: repaired %d dead, negative or non-finite pixels, %.1f%% of all. Check the flats and darks.", repairs.Repaired, percent)
	case repairs.Repaired > 0:
		r.notef("Repaired %d dead, negative or non-finite pixels from their neighbours.", repairs.Repaired)
	}
	if repairs.Isolated > 0 {
		r.notef("Warning: %d of them had no good neighbour, and were taken as air.", repairs.Isolated)
	}
	return repairs
}

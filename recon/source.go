package recon

import "context"

// A source fills the input of a run's slabs, from the scan or from a window.
type source struct {
	in     input
	halo   int
	reader *scanReader
	window *window // or nil
}

// openSource is for some rising rows, and may take spare bytes. The caller must close it.
func (j *job) openSource(stages chain, rows []int, slabRows, spare int) (source, error) {
	s := source{in: j.inputOf(stages), halo: stages.afterWindow().halo()}
	if stages.windowed() < 0 {
		s.reader = j.readerForRun(rows, s.halo, spare)
		return s, nil
	}
	s.window = j.newWindow(stages)
	err := s.window.open(rows, slabRows, spare)
	s.reader = s.window.reader
	return s, err
}

// fill takes the own rows of the next slab.
func (s source) fill(ctx context.Context, dst []uint32, own []int) error {
	if s.window != nil {
		return s.window.fill(ctx, s.in, dst, own)
	}
	s.reader.advance(own, s.halo)
	return s.in.fill(ctx, s.reader, dst, slabRows(own, s.halo))
}

// rowsCounted returns how many rows the stages' counts are of, in a run that made so many.
func (s source) rowsCounted(made int) int {
	if s.window != nil {
		return s.window.rowsRead
	}
	return made
}

func (s source) close() {
	if s.window != nil {
		s.window.runner.Close()
	}
	s.reader.cache.Close()
}

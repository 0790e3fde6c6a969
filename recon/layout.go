package recon

import "github.com/scoria/scoria/engine"

// The parts of a survey's sample. They lie one after another, so that one transfer brings all that a program needs.
const (
	partCounts     = iota // (rows, projections, bins)
	partDarks             // (rows, bins): the mean dark
	partFlats             // (rows, groups, bins): the mean of each group of flats
	partRowNumbers        // (rows)
	partCount
)

// A layout says how many values each part has for one detector row.
type layout struct {
	bins    int
	rowLens [partCount]int
}

// layoutOf is for slabs that have so many of the scan's projections.
func layoutOf(scan *Scan, projections int) layout {
	l := layout{bins: scan.bins}
	l.rowLens[partCounts] = projections * scan.bins
	if scan.darks != nil {
		l.rowLens[partDarks] = scan.bins
	}
	l.rowLens[partFlats] = len(scan.flats) * scan.bins
	l.rowLens[partRowNumbers] = 1
	return l
}

func (l layout) rowLen() (n int) {
	for _, rowLen := range l.rowLens {
		n += rowLen
	}
	return n
}

// onDevice views a sample, which has one dimension.
func (l layout) onDevice(input *engine.Tensor[float32], margin int) *deviceSlab {
	rows, start := input.Len()/l.rowLen(), 0
	var parts [partCount]*engine.Tensor[float32]
	for part, rowLen := range l.rowLens {
		if rowLen > 0 {
			parts[part] = input.Slice(start, start+rows*rowLen)
			start += rows * rowLen
		}
	}
	lines := func(part int) *engine.Tensor[float32] {
		return parts[part].Reshape(rows, l.rowLens[part]/l.bins, l.bins)
	}
	s := &deviceSlab{data: lines(partCounts), rowNumbers: parts[partRowNumbers], margin: margin}
	if parts[partDarks] != nil {
		s.darks = parts[partDarks].Reshape(rows, l.bins)
	}
	if parts[partFlats] != nil {
		s.flats = lines(partFlats)
	}
	return s
}

// hostSlab views some rows of a sample on the host.
type hostSlab struct {
	layout
	parts [partCount][]float32
}

func (l layout) onHost(input []float32) hostSlab {
	s, rows := hostSlab{layout: l}, len(input)/l.rowLen()
	for part, rowLen := range l.rowLens {
		s.parts[part], input = input[:rows*rowLen], input[rows*rowLen:]
	}
	return s
}

func (s hostSlab) rows() int { return len(s.parts[partRowNumbers]) }

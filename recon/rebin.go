package recon

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"

	"github.com/scoria/scoria/recon/internal/axis"
)

// A fan's opposite projections are no mirror images. But the ray at γ from the central one, in the projection at θ, is
// parallel to the central ray at θ + γ. So a survey gathers each column from another projection, and searches the
// parallel views that this makes as it would a parallel beam's. An error in the axis turns all the views alike, to
// first order, so a rough one serves.

// A rebinning makes parallel views of a fan or cone beam's scan.
type rebinning struct {
	job        *job
	first, arc float64
	views      []float64 // their angles
	slants     []float64 // the γ of each stored column
	lost       []int     // rising
	leastLevel float64
}

// newRebinning takes an axis in the job's stored columns, and 1, or -1 for a scanner that turns the other way.
func (j *job) newRebinning(first *sample, column, sense float64) *rebinning {
	g := j.geometry()
	b := &rebinning{job: j, lost: first.lost, leastLevel: first.leastLevel}
	b.first, b.arc = g.Arc()
	if j.flips().LeftRight {
		sense = -sense
	}
	for x := range g.Bins {
		b.slants = append(b.slants, sense*math.Atan((float64(x)-column)/g.Beam.SourceDistance))
	}

	// The views have exact opposites. A short scan's are those that have all their columns, and at least one pair.
	perHalfTurn := min(max(math.Round(math.Pi*float64(len(g.Angles))/b.arc), 2), 4096)
	step, count := math.Pi/perHalfTurn, 2*int(perHalfTurn)
	if b.arc < 2*math.Pi {
		fan := slices.Max(b.slants) - slices.Min(b.slants)
		count = min(max(int((b.arc-fan)/step), int(min(b.arc*1.25/step, perHalfTurn))+1), count)
	}
	middle := b.first + b.arc/2 + (b.slants[0]+b.slants[g.Bins-1])/2
	for i := range count {
		b.views = append(b.views, middle+(float64(i)-float64(count-1)/2)*step)
	}
	return b
}

// A ray is one column of one view, with the share of it that some projection gives.
type ray struct {
	view, column int
	share        float32
}

// rays lists those of some views that each projection has a share in.
func (b *rebinning) rays(views []int) map[int][]ray {
	const turn = 2 * math.Pi
	type source struct {
		place      float64 // in the arc
		projection int
	}
	var sources []source
	for _, p := range allBut(len(b.job.opts.Angles), b.lost) {
		way := b.job.opts.Angles[p] - b.first
		sources = append(sources, source{way - turn*math.Floor(way/turn), p})
	}
	slices.SortStableFunc(sources, func(a, b source) int { return cmp.Compare(a.place, b.place) })
	if first, last := sources[0], sources[len(sources)-1]; b.arc == turn {
		sources = slices.Concat([]source{{last.place - turn, last.projection}}, sources, []source{{first.place + turn, first.projection}})
	}

	rays := map[int][]ray{}
	for _, view := range views {
		for column, slant := range b.slants {
			place := b.views[view] - slant - b.first
			if b.arc == turn {
				place -= turn * math.Floor(place/turn)
			}
			at, _ := slices.BinarySearchFunc(sources, place, func(s source, place float64) int { return cmp.Compare(s.place, place) })
			before, after := sources[max(at-1, 0)], sources[min(at, len(sources)-1)]
			share := float32(0)
			if after.place > before.place {
				share = float32((place - before.place) / (after.place - before.place))
			}
			rays[before.projection] = append(rays[before.projection], ray{view, column, 1 - share})
			rays[after.projection] = append(rays[after.projection], ray{view, column, share})
		}
	}
	return rays
}

// read returns the line integrals of some rising views in some rows. It starts again each time that a projection
// turns out to have had no beam.
func (b *rebinning) read(ctx context.Context, views, rows []int) (*sample, error) {
	const mostRounds, batchBytes = 32, 8 << 20
	j := b.job
	fields, err := j.readRows(ctx, []int{0}, rows)
	if err != nil {
		return nil, err
	}
	fields.leastLevel = b.leastLevel
	for round := 1; ; round++ {
		rebinned, rays := newSample(fields.layout, views, len(rows)), b.rays(views)
		rebinned.takeFields(fields)
		lost := slices.Clone(b.lost)
		for batch := range slices.Chunk(slices.Sorted(maps.Keys(rays)), max(batchBytes/(4*len(rows)*j.scan.bins), 1)) {
			s, err := j.readLike(ctx, fields, batch)
			if err == nil {
				lost = append(lost, s.darkProjections()...)
				err = j.correctSample(ctx, s)
			}
			if err != nil {
				return nil, err
			}
			rebinned.addRays(s, rays)
		}
		if len(lost) == len(b.lost) || len(lost) == len(j.opts.Angles) || round == mostRounds {
			return rebinned, nil
		}
		b.lost = slices.Sorted(slices.Values(lost))
	}
}

func (s *sample) addRays(from *sample, rays map[int][]ray) {
	for _, projection := range from.projections {
		for row := range s.rows() {
			line := from.line(row, projection)
			for _, r := range rays[projection] {
				s.line(row, r.view)[r.column] += r.share * line[r.column]
			}
		}
	}
}

// opposites reads what a search of the views needs, in bands of rows.
func (b *rebinning) opposites(ctx context.Context, needed func(*axis.Search) []int, rows []int, bandRows int) (*opposites, error) {
	o := &opposites{search: axis.NewSearch(b.views, b.job.scan.bins), lit: indexRange(0, len(b.views)), readRows: b.read}
	var err error
	if o.sample, err = b.read(ctx, needed(o.search), rows); err != nil {
		return nil, err
	}
	o.bandRows = bandRows
	return o, nil
}

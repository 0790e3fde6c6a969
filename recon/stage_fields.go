package recon

import (
	"context"
	"math"
	"slices"
	"sync/atomic"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/ops/tomo"
)

// mendsSince is the first format version that leaves out outliers and lost projections, and weighs an overlap.
const mendsSince = 2

// A fieldChoice is what the survey makes of the darks and flats.
type fieldChoice struct {
	// badDarks and badFlats are left out. Flats are counted on through their groups.
	badDarks, badFlats []int
	// tolerance, in counts, is too small a share of the beam to be worth leaving a value out for.
	tolerance float64
}

// outlierTally adds up the counts of slabs, which may finish at the same time.
type outlierTally struct{ atomic.Int64 }

func (t *outlierTally) add(count []uint32) error {
	t.Add(int64(count[0]))
	return nil
}

// fieldsInUse is the survey's choice, unless the output's format takes every frame.
func (j *job) fieldsInUse() fieldChoice {
	if j.formatVersion < mendsSince {
		return fieldChoice{}
	}
	return j.fields
}

// fieldStage averages the darks, and each group of flats, without their outliers.
func fieldStage(j *job) stage {
	choice, plain := j.fieldsInUse(), j.formatVersion < mendsSince
	parameters := values{}
	for name, frames := range map[string][]int{"darks_left_out": choice.badDarks, "flats_left_out": choice.badFlats} {
		if len(frames) > 0 {
			parameters[name] = frames
		}
	}
	var outliers outlierTally
	average := func(r *engine.Recorder, frames *engine.Tensor[float32], groups [][]int, margin int) *engine.Tensor[float32] {
		rows := frames.Shape()[0]
		means := engine.Scratch[float32](r, rows, len(groups), frames.Shape()[2])
		for i, part := range [][2]int{{margin, rows - margin}, {0, margin}, {rows - margin, rows}} {
			opts := tomo.FieldOptions{Groups: groups, Plain: plain, Tolerance: choice.tolerance}
			if i > 0 && margin == 0 {
				break
			}
			opts.Outliers = engine.Scratch[uint32](r, 1)
			tomo.MeanFields(r, means.Slice(part[0], part[1]), frames.Slice(part[0], part[1]), opts)
			if i == 0 { // the margins are another slab's to count
				r.Check(opts.Outliers, outliers.add)
			}
		}
		return means
	}
	in := j.input()
	return stage{
		name:       "fields",
		parameters: parameters,
		record: func(r *engine.Recorder, s *deviceSlab) {
			if s.darks != nil {
				means := average(r, s.darks, without(in.darks.groups(), choice.badDarks), s.margin)
				s.darks = means.Reshape(means.Shape()[0], means.Shape()[2])
			}
			if s.flats != nil {
				s.flats = average(r, s.flats, without(in.flats.groups(), choice.badFlats), s.margin)
			}
		},
		finish: func(*outcome) {
			if n := int(outliers.Load()); n > 0 {
				j.note(FieldOutliers, values{"pixels": n}, "Left %d outlying pixels of single flats and darks out of their means.", n)
			}
		},
	}
}

// without takes some frames out of groups. A group that has none left borrows those of the nearest that has.
func without(groups [][]int, bad []int) [][]int {
	kept := make([][]int, len(groups))
	for g, group := range groups {
		kept[g] = slices.DeleteFunc(slices.Clone(group), func(frame int) bool { return slices.Contains(bad, frame) })
	}
	filled := slices.Clone(kept)
	for g := range filled {
		for away := 1; len(filled[g]) == 0 && away < len(kept); away++ {
			if filled[g] = kept[max(g-away, 0)]; len(filled[g]) == 0 {
				filled[g] = kept[min(g+away, len(kept)-1)]
			}
		}
	}
	return filled
}

// A level is a frame's mean count, with the standard error that its noise gives that.
type level struct{ mean, doubt float64 }

// levelOf looks at a few thousand pixels, each through the median of three so that no hot one counts.
// What is not finite counts as 0.
func levelOf(frame []float32) (l level) {
	const probes = 4096
	n := min(len(frame), probes)
	for i := range n {
		at := i * len(frame) / n
		a, b, c := float64(frame[max(at-1, 0)]), float64(frame[at]), float64(frame[min(at+1, len(frame)-1)])
		if middle := max(min(a, b), min(max(a, b), c)); math.Abs(a+b+c) <= math.MaxFloat32 {
			l.mean += middle / float64(n)
			l.doubt += min(math.Abs(a-b), math.Abs(c-b)) / float64(n)
		}
	}
	l.doubt *= 2 / math.Sqrt(float64(n))
	return l
}

// quantile returns the mean that a share of some levels lie under, rounded down, or 0 if there are none.
func quantile(levels []level, share float64) float64 {
	means := make([]float64, max(len(levels), 1))
	for i, l := range levels {
		means[i] = l.mean
	}
	slices.Sort(means)
	return means[int(share*float64(len(means)-1))]
}

// chooseFields finds the darks that saw the beam, and the flats that saw little of it or are unlike their group.
// The levels are those of the darks, of each group of flats, and of some projections.
func chooseFields(darks []level, flats [][]level, projections []level) (c fieldChoice) {
	// A fault may be in most frames, but it always brightens a dark and mostly dims a flat.
	bright := max(quantile(slices.Concat(flats...), 0.75), quantile(projections, 0.5))
	floor := quantile(darks, 0)
	shut := slices.DeleteFunc(slices.Clone(darks), func(l level) bool { return l.mean > floor+(bright-floor)/4 })
	dark := quantile(shut, 0.25)
	beam := bright - dark
	if !(beam > 0) {
		return c
	}
	c.tolerance = min(beam/50, math.MaxFloat32)
	for i, l := range darks {
		if math.Abs(l.mean-dark) > max(beam/200, 6*l.doubt) {
			c.badDarks = append(c.badDarks, i)
		}
	}
	unlit := func(l level) bool { return l.mean-dark < beam/4 }
	if !slices.ContainsFunc(slices.Concat(flats...), func(l level) bool { return !unlit(l) }) {
		return c // such flats are on another scale than the projections
	}
	first := 0
	for _, group := range flats {
		lit := slices.DeleteFunc(slices.Clone(group), unlit)
		usual := quantile(lit, 0.5+0.5/float64(max(len(lit), 1))) // of two in the middle, the brighter
		var misses []level
		for _, l := range lit {
			misses = append(misses, level{mean: math.Abs(l.mean - usual)})
		}
		for i, l := range group {
			if unlit(l) || math.Abs(l.mean-usual) > max((usual-dark)/10, 10*quantile(misses, 0.5), 6*l.doubt) {
				c.badFlats = append(c.badFlats, first+i)
			}
		}
		first += len(group)
	}
	return c
}

func (j *job) reportFields() {
	if darks := j.fields.badDarks; len(darks) > 0 {
		j.note(DarksLeftOut, values{"frames": darks}, "Left out %d of %d darks, whose level is unlike the rest: %s.",
			len(darks), j.scan.darks.count, formatRuns(darks))
	}
	if flats := j.fields.badFlats; len(flats) > 0 {
		j.note(FlatsLeftOut, values{"frames": flats}, "Left out %d of %d flats, which had no beam or are unlike the rest: %s.",
			len(flats), j.input().flats.count(), formatRuns(flats))
	}
}

// A fieldSum adds up some darks or flats for the survey, which holds only a few frames at a time.
type fieldSum struct {
	sums        []float64
	least, most []float32
	levels      []level
}

// sumField takes frames that are counted on through the series of a part of the input.
func (j *job) sumField(ctx context.Context, part inputPart, members, rows []int) (*fieldSum, error) {
	const batch = 16
	size := len(rows) * j.scan.bins
	f := &fieldSum{
		sums:  make([]float64, size),
		least: slices.Repeat([]float32{math.MaxFloat32}, size), most: slices.Repeat([]float32{-math.MaxFloat32}, size),
	}
	series, first := part.series, 0
	for members[0] >= first+series[0].count {
		series, first = series[1:], first+series[0].count
	}
	for some := range slices.Chunk(members, batch) {
		indices := slices.Clone(some)
		for i := range indices {
			indices[i] -= first
		}
		frames, err := j.reader.floats(ctx, series[0].frames, indices, rows)
		if err != nil {
			return nil, err
		}
		for frame := range slices.Chunk(frames, size) {
			f.levels = append(f.levels, levelOf(frame))
			for i, value := range frame {
				f.sums[i] += float64(value)
				f.least[i], f.most[i] = min(f.least[i], value), max(f.most[i], value)
			}
		}
	}
	return f, nil
}

// mean leaves out a pixel's brightest value if it is far above the others, and by more than a tolerance.
func (f *fieldSum) mean(pixel int, tolerance float64) float32 {
	n, most := float64(len(f.levels)), float64(f.most[pixel])
	if others := (f.sums[pixel] - most) / (n - 1); n > 2 && most-others > max(tolerance, 8*(others-float64(f.least[pixel]))) {
		return float32(others)
	}
	return float32(f.sums[pixel] / n)
}

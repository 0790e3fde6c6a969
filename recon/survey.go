package recon

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"math"
	"slices"
)

// The part of a scan that is looked at before any run. A folder's record holds a digest of it,
// so these numbers belong to that format.
const (
	sampleProjections = 16
	sampleBands       = 16
	sampleBandRows    = 4
)

// A sample is some projections, with the mean darks and flats, in bands of rows from the detector's whole height.
type sample struct {
	hostSlab
	input       []float32 // which hostSlab views
	projections []int
	bandRows    int

	// lost lists the job's projections that are skipped, or known to have had no beam. None of them is in the sample
	// that stages are given. A projection had none if its level is under leastLevel.
	lost       []int
	leastLevel float64
}

// survey lets each stage, in order, settle what has to be the same for every slab and shard.
func (j *job) survey(ctx context.Context) error {
	s, err := j.firstSample(ctx)
	if err != nil {
		return err
	}
	for _, makeStage := range j.stages {
		stage := makeStage(j) // only now, so that it sees what earlier ones found
		if stage.survey == nil {
			continue
		}
		if err := stage.survey(ctx, s); err != nil {
			return err
		}
	}
	return nil
}

// firstSample takes the scan's digest, and chooses among the darks, the flats and its own projections.
func (j *job) firstSample(ctx context.Context) (*sample, error) {
	bandRows := max(1, min(sampleBandRows, j.scan.rows/sampleBands))
	var rows []int
	for _, middle := range spread(j.scan.rows, sampleBands) {
		top := middle - bandRows/2
		rows = append(rows, indexRange(top, top+bandRows)...)
	}
	s, err := j.readCounts(ctx, spread(j.scan.projections.count, sampleProjections), rows)
	if err != nil {
		return nil, err
	}
	s.bandRows = bandRows
	darks, flats, err := j.readFields(ctx, s, fieldChoice{tolerance: math.Inf(1)}) // the digest has plain means
	if err != nil {
		return nil, err
	}
	j.scanDigest = digest(s.parts[partCounts], s.parts[partDarks], s.parts[partFlats])

	j.fields = chooseFields(slices.Concat(levelsOf(darks)...), levelsOf(flats), s.levels())
	j.reportFields()
	if len(j.fields.badDarks)+len(j.fields.badFlats) == 0 {
		s.setFields(darks, flats, j.fields.tolerance)
	} else if _, _, err = j.readFields(ctx, s, j.fields); err != nil {
		return nil, err
	}
	return j.withoutLost(ctx, s)
}

// withoutLost takes the projections that are skipped or had no beam out of the first sample.
func (j *job) withoutLost(ctx context.Context, s *sample) (*sample, error) {
	n := j.scan.projections.count
	s.leastLevel = math.Inf(-1)
	levels, dark := s.levels(), levelOf(s.parts[partDarks])
	if beam := quantile(levels, 0.8) - dark.mean; !j.opts.NoLog && beam > 20*dark.doubt {
		s.leastLevel = dark.mean + beam/8
	}
	lost := slices.Clone(j.skipped)
	for i, projection := range s.projections {
		if levels[i].mean >= s.leastLevel {
			continue
		}
		lost = append(lost, projection)
		if i > 0 && levels[i-1].mean < s.leastLevel { // then so are those between, most likely
			lost = append(lost, indexRange(s.projections[i-1], projection)...)
		}
	}
	s.lost = slices.Compact(slices.Sorted(slices.Values(lost)))
	if len(s.lost) == n {
		s.lost = j.skipped
	}
	kept := slices.DeleteFunc(slices.Clone(s.projections), func(p int) bool { return slices.Contains(s.lost, p) })
	if len(kept) == 0 {
		left := allBut(n, s.lost)
		return j.readLike(ctx, s, pick(left, spread(len(left), sampleProjections)))
	}
	return s.keeping(kept), nil
}

// newSample has room for some rising projections in some rows.
func newSample(l layout, projections []int, rows int) *sample {
	l.rowLens[partCounts] = len(projections) * l.bins
	s := &sample{projections: projections, input: make([]float32, rows*l.rowLen()), bandRows: 1}
	s.hostSlab = l.onHost(s.input)
	return s
}

// line views one of the job's projections in one of the sample's rows.
func (s *sample) line(row, projection int) []float32 {
	at, _ := slices.BinarySearch(s.projections, projection)
	return s.parts[partCounts][(row*len(s.projections)+at)*s.bins:][:s.bins]
}

func (s *sample) rowList() (rows []int) {
	for _, number := range s.parts[partRowNumbers] {
		rows = append(rows, int(number))
	}
	return rows
}

// levels has one for each projection.
func (s *sample) levels() (levels []level) {
	var frame []float32
	for _, projection := range s.projections {
		frame = frame[:0]
		for row := range s.rows() {
			frame = append(frame, s.line(row, projection)...)
		}
		levels = append(levels, levelOf(frame))
	}
	return levels
}

func (s *sample) darkProjections() (dark []int) {
	for i, l := range s.levels() {
		if l.mean < s.leastLevel {
			dark = append(dark, s.projections[i])
		}
	}
	return dark
}

// keeping returns a copy that has only some of the projections.
func (s *sample) keeping(projections []int) *sample {
	kept := newSample(s.layout, projections, s.rows())
	kept.takeFields(s)
	for row := range s.rows() {
		for _, projection := range projections {
			copy(kept.line(row, projection), s.line(row, projection))
		}
	}
	return kept
}

// takeFields copies all but the counts from a sample of the same rows.
func (s *sample) takeFields(from *sample) {
	copy(s.input[len(s.parts[partCounts]):], from.input[len(from.parts[partCounts]):])
	s.bandRows, s.lost, s.leastLevel = from.bandRows, from.lost, from.leastLevel
}

// readCounts leaves the darks and flats to be filled.
func (j *job) readCounts(ctx context.Context, projections, rows []int) (*sample, error) {
	counts, err := j.reader.floats(ctx, j.scan.projections, projections, rows)
	if err != nil {
		return nil, err
	}
	s := newSample(layoutOf(j.scan, len(projections)), projections, len(rows))
	for row, number := range rows {
		s.parts[partRowNumbers][row] = float32(number)
		for i, projection := range projections {
			copy(s.line(row, projection), counts[(i*len(rows)+row)*s.bins:])
		}
	}
	return s, nil
}

// readLike reads other rising projections in a sample's rows, whose darks and flats it need not read again.
func (j *job) readLike(ctx context.Context, like *sample, projections []int) (*sample, error) {
	s, err := j.readCounts(ctx, projections, like.rowList())
	if err == nil {
		s.takeFields(like)
	}
	return s, err
}

// readRows reads some rising projections in any rows, with the darks and flats that were chosen.
func (j *job) readRows(ctx context.Context, projections, rows []int) (*sample, error) {
	s, err := j.readCounts(ctx, projections, rows)
	if err == nil {
		_, _, err = j.readFields(ctx, s, j.fields)
	}
	return s, err
}

// readFields fills a sample's darks and flats, and returns the sums of each group.
func (j *job) readFields(ctx context.Context, s *sample, choice fieldChoice) (darks, flats []*fieldSum, err error) {
	sumEach := func(part inputPart, bad []int) (sums []*fieldSum) {
		for _, members := range without(part.groups(), bad) {
			if err == nil {
				sums = append(sums, nil)
				sums[len(sums)-1], err = j.sumField(ctx, part, members, s.rowList())
			}
		}
		return sums
	}
	darks, flats = sumEach(j.input().darks, choice.badDarks), sumEach(j.input().flats, choice.badFlats)
	if err == nil {
		s.setFields(darks, flats, choice.tolerance)
	}
	return darks, flats, err
}

func (s *sample) setFields(darks, flats []*fieldSum, tolerance float64) {
	for part, groups := range map[int][]*fieldSum{partDarks: darks, partFlats: flats} {
		for g, group := range groups {
			for pixel := range group.sums {
				s.parts[part][(pixel/s.bins*len(groups)+g)*s.bins+pixel%s.bins] = group.mean(pixel, tolerance)
			}
		}
	}
}

func levelsOf(groups []*fieldSum) (levels [][]level) {
	for _, group := range groups {
		levels = append(levels, group.levels)
	}
	return levels
}

// spread returns the middles of up to count equal parts of [0, n).
func spread(n, count int) (indices []int) {
	count = min(n, count)
	for i := range count {
		indices = append(indices, (2*i+1)*n/(2*count))
	}
	return indices
}

// digest identifies numbers by their bits.
func digest[T float32 | float64](lists ...[]T) string {
	hash := sha256.New()
	for _, list := range lists {
		for part := range slices.Chunk(list, 1<<16) {
			_ = binary.Write(hash, binary.LittleEndian, part) // floats always encode, and a hash never fails
		}
	}
	return fmt.Sprintf("%x", hash.Sum(nil)[:16])
}

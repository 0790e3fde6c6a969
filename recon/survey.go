package recon

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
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
}

// survey lets each stage, in order, settle what has to be the same for every slab and shard.
func (j *job) survey(ctx context.Context) error {
	s, err := j.readSample(ctx, spread(j.scan.projections.count, sampleProjections))
	if err != nil {
		return err
	}
	j.scanDigest = digest(s.parts[partCounts], s.parts[partDarks], s.parts[partFlats])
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

// readSample takes rising projections.
func (j *job) readSample(ctx context.Context, projections []int) (*sample, error) {
	s := &sample{projections: projections, bandRows: max(1, min(sampleBandRows, j.scan.rows/sampleBands))}
	var rows []int
	for _, middle := range spread(j.scan.rows, sampleBands) {
		top := middle - s.bandRows/2
		rows = append(rows, indexRange(top, top+s.bandRows)...)
	}
	l := layoutOf(j.scan, len(projections))
	s.input = make([]float32, len(rows)*l.rowLen())
	s.hostSlab = l.onHost(s.input)
	return s, j.reader.readSample(ctx, s.hostSlab, projections, rows)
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

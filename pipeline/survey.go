package pipeline

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"math"
	"slices"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/internal/axis"
	"github.com/scoria/scoria/ops/tomo"
)

// The part of a scan that is looked at before the job. A folder's record holds a digest of it,
// so these numbers belong to that format.
const (
	sampleProjections = 16
	sampleBands       = 16
	sampleBandRows    = 4
)

// spread returns the middles of up to count equal parts of [0, n).
func spread(n, count int) (indices []int) {
	count = min(n, count)
	for i := range count {
		indices = append(indices, (2*i+1)*n/(2*count))
	}
	return indices
}

// sampleRows returns bands of neighbouring rows from the whole height of the detector.
func (s *Scan) sampleRows() (rows []int, bandRows int) {
	bandRows = max(1, min(sampleBandRows, s.rows/sampleBands))
	for _, middle := range spread(s.rows, sampleBands) {
		rows = append(rows, indexRange(middle-bandRows/2, middle-bandRows/2+bandRows)...)
	}
	return rows, bandRows
}

// readSample returns a slab of some projections.
func (r *Recon) readSample(ctx context.Context, projections, rows []int) ([]float32, error) {
	reader := newScanReader(r.scan, projections, rows, 0)
	slab := make([]float32, len(rows)*reader.rowLen())
	return slab, reader.read(ctx, slab, 0)
}

// survey settles all that has to be the same for every slab and shard.
func (r *Recon) survey(ctx context.Context) error {
	rows, _ := r.scan.sampleRows()
	projections := spread(r.scan.projections.count, sampleProjections)
	slab, err := r.readSample(ctx, projections, rows)
	if err != nil {
		return err
	}
	r.sample = digest(slab)
	if len(r.scan.flats) == 0 {
		if err := r.findOpenBeam(slab, len(rows), len(projections)); err != nil {
			return err
		}
	}

	search := axis.NewSearch(r.geometry.Angles, r.scan.bins)
	if wedge := search.MissingWedge(); wedge > 0 {
		r.notef("Warning: the angles fall %.3g° short of a half turn, so slices will be streaked.", wedge*180/math.Pi)
	}
	if r.opts.Axis == nil {
		if err := r.findAxis(ctx, search); err != nil {
			return err
		}
	}
	if bins := float64(r.scan.bins); math.Abs(r.info.Axis-(bins-1)/2) > bins/4 {
		r.notef("Warning: the axis %g is far from the middle of the detector's %g columns. "+
			"Values are right only as far from it as the detector's nearer end.", r.info.Axis, bins)
	}
	return nil
}

// digest identifies numbers by their bits.
func digest[T float32 | float64](values []T) string {
	hash := sha256.New()
	for part := range slices.Chunk(values, 1<<16) {
		_ = binary.Write(hash, binary.LittleEndian, part) // floats always encode, and a hash never fails
	}
	return fmt.Sprintf("%x", hash.Sum(nil)[:16])
}

// findOpenBeam takes the brightest sixteenth of the detector's width as clear of the sample.
func (r *Recon) findOpenBeam(slab []float32, rows, projections int) error {
	if r.opts.NoLog {
		r.notef("There are no flats and no logarithm is taken, so the values are not normalised.")
		return nil
	}
	bins := r.scan.bins
	sums, counts := make([]float64, bins+1), make([]int, bins+1) // over the columns before each
	for i, value := range slab[:rows*projections*bins] {
		if r.scan.darks != nil {
			value -= slab[(rows*projections+i/(projections*bins))*bins+i%bins]
		}
		if value > 0 && value <= math.MaxFloat32 {
			sums[i%bins+1] += float64(value)
			counts[i%bins+1]++
		}
	}
	for x := range bins {
		sums[x+1] += sums[x]
		counts[x+1] += counts[x]
	}
	width, brightest := max(bins/16, 1), 0
	mean := func(x int) float64 { return (sums[x+width] - sums[x]) / float64(max(counts[x+width]-counts[x], 1)) }
	for x := range bins - width + 1 {
		if mean(x) > mean(brightest) {
			brightest = x
		}
	}
	if r.info.OpenBeam = float64(float32(mean(brightest))); r.info.OpenBeam == 0 {
		return fmt.Errorf("there are no flats, and none of %d sampled pixels is above the dark level; "+
			"if the scan holds line integrals, use --no-log", rows*projections*bins)
	}
	r.notef("There are no flats, so the scan is normalised by %.6g, the mean of its brightest columns, %d to %d.",
		r.info.OpenBeam, brightest, brightest+width-1)
	if max(mean(0), mean(bins-width)) < r.info.OpenBeam/2 {
		r.notef("Warning: the scan is darker at both ends than inside. If it holds line integrals and not counts, use --no-log.")
	}
	return nil
}

func (r *Recon) findAxis(ctx context.Context, search *axis.Search) error {
	rows, bandRows := r.scan.sampleRows()
	projections, bins := search.Projections(), r.scan.bins
	sinograms, err := r.correctSample(ctx, projections, rows)
	if err != nil {
		return err
	}
	estimate := search.Find(len(rows)/bandRows, func(band, projection int) []float64 {
		at, _ := slices.BinarySearch(projections, projection)
		sum := make([]float64, bins)
		for row := band * bandRows; row < (band+1)*bandRows; row++ {
			for x, value := range sinograms[(row*len(projections)+at)*bins:][:bins] {
				sum[x] += float64(value)
			}
		}
		return sum
	})
	r.info.Axis, r.info.AxisDoubt = estimate.Axis, estimate.Doubt
	r.notef("Found the rotation axis at column %.2f, %+.2f from the detector's middle.", estimate.Axis, estimate.Axis-float64(bins-1)/2)
	if estimate.Doubt != "" {
		r.notef("Warning: that estimate is weak: %s. Compare others with --sweep, and give one with --axis.", estimate.Doubt)
	}
	return nil
}

// correctSample returns the line integrals of some projections, as (rows, projections, bins).
func (r *Recon) correctSample(ctx context.Context, projections, rows []int) ([]float32, error) {
	slab, err := r.readSample(ctx, projections, rows)
	if err != nil {
		return nil, err
	}
	onDevice, err := engine.Upload(ctx, r.dev, slab, len(rows), len(slab)/len(rows))
	if err != nil {
		return nil, err
	}
	defer onDevice.Close()
	counts, opts := r.unpack(onDevice)
	// Each group of flats keeps its place among the projections that are left, which is near enough.
	opts.FlatPositions = slices.Clone(opts.FlatPositions)
	for i, position := range opts.FlatPositions {
		opts.FlatPositions[i], _ = slices.BinarySearch(projections, position)
	}
	if err := r.runOnce(ctx, func(rec *engine.Recorder) { tomo.Correct(rec, counts, counts, opts) }); err != nil {
		return nil, err
	}
	return slab[:counts.Len()], counts.Read(ctx, slab[:counts.Len()])
}

package recon_test

import (
	"slices"
	"testing"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/internal/testkit/gputest"
	h5 "github.com/scoria/scoria/internal/testkit/hdf5test"
	"github.com/scoria/scoria/recon"
)

// halved averages 2 by 2 pixels of frames with an even number of rows, within the columns [first, end).
func halved(frames []float32, bins, first, end int) (means []float32) {
	for rows := range slices.Chunk(frames, 2*bins) {
		for x := first; x+1 < end; x += 2 {
			means = append(means, (rows[x]+rows[x+1]+rows[bins+x]+rows[bins+x+1])/4)
		}
	}
	return means
}

func TestBinningEqualsAScanWithLargerPixels(t *testing.T) {
	const first, end = 3, 62 // the last column fills no block
	dev, setup := gputest.Open(t, engine.Options{}), grainSetup(24)
	setup.Tilt, setup.Flats, setup.Darks = 2, 1, 1
	fine := setup.Scan()
	coarse := *fine
	coarse.Rows, coarse.Bins = fine.Rows/2, (end-first)/2
	for _, frames := range []*[]float32{&coarse.Projections, &coarse.FlatFrames, &coarse.DarkFrames} {
		*frames = halved(*frames, fine.Bins, first, end)
	}
	for name, opts := range map[string]recon.Options{
		"tilt":    {Tilt: &fine.Tilt, Unit: "mm"},
		"Paganin": {Paganin: 100, Energy: 25, DetectorDistance: 20e-3, Unit: "mm"},
	} {
		opts.Axis, opts.PixelSize = new((fine.Axis-first-0.5)/2), 4e-6
		want := tryScan(t, dev, &coarse, opts).volume(t)
		opts.Axis, opts.PixelSize = &fine.Axis, 2e-6
		opts.Bin, opts.FirstColumn, opts.EndColumn, opts.SlabRows = 2, first, end, 5
		wantWithin(t, name, tryScan(t, dev, fine, opts).volume(t), want, 1e-4)
	}
}

func TestBinningAFlippedScanTakesItsStoredColumns(t *testing.T) {
	const first, end, axis = 5, 61, 33.25
	dev, yes := gputest.Open(t, engine.Options{}), h5.Dataset{Data: []int8{1}}
	upright := newPlan(t, dev, rawData(), recon.Options{Axis: new(axis), Bin: 2, FirstColumn: first, EndColumn: end})
	want, _ := volumeOf(t.Context(), t, upright, 2, 10)

	frames := rawFrames()
	for frame := range slices.Chunk(frames, frameSize) {
		slices.Reverse(frame)
	}
	scan := openNXtomo(t, frames, h5.Objects{detector + "x_flipped": yes, detector + "y_flipped": yes})
	opts := recon.Options{Axis: new(rawBins - 1 - axis), Bin: 2, FirstColumn: rawBins - end, EndColumn: rawBins - first}
	flipped, _ := planAndKinds(t, dev, scan, opts)
	got, _ := volumeOf(t.Context(), t, flipped, 2, 10)
	wantWithin(t, "the volume", got, want, 1e-6)
}

package recon_test

import (
	"slices"
	"sync/atomic"
	"testing"
	"unsafe"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/internal/testkit/gputest"
	"github.com/scoria/scoria/ops/tomo"
	"github.com/scoria/scoria/recon"
)

func floatsOf(data []byte) []float32 {
	return unsafe.Slice((*float32)(unsafe.Pointer(unsafe.SliceData(data))), len(data)/4)
}

// arrayOf reads frames from memory, and counts the lines that it is asked for.
func arrayOf(frames []float32, lines *atomic.Int64) *recon.Array {
	return &recon.Array{
		Shape: []int{len(frames) / (rawRows * rawBins), rawRows, rawBins}, Type: "float32",
		Read: func(dst []byte, start, count []int) error {
			for line := range count[0] * count[1] {
				frame, row := start[0]+line/count[1], start[1]+line%count[1]
				copy(floatsOf(dst)[line*count[2]:][:count[2]], frames[(frame*rawRows+row)*rawBins+start[2]:])
				lines.Add(1)
			}
			return nil
		},
	}
}

func TestArraysAreReadOnceForEachChunkAndASinkTakesTheVolume(t *testing.T) {
	dev := gputest.Open(t, engine.Options{Device: gputest.Drivers[0]})
	data, opts := rawData(), recon.Options{Angles: tomo.HalfTurn(rawAngles), SlabRows: 8}
	want, _ := volumeOf(t.Context(), t, newPlan(t, dev, data, opts), 0, rawRows)

	var lines, fieldLines atomic.Int64
	arrays := recon.ScanArrays{
		Projections: arrayOf(data.Projections, &lines),
		Flats:       arrayOf(data.Flats, &fieldLines), Darks: arrayOf(data.Darks, &fieldLines),
	}
	arrays.Projections.Chunk = []int{7, rawRows, rawBins}
	scan, err := recon.OpenScanArrays("", recon.ScanOptions{}, arrays)
	gputest.Check(t, err)
	plan, err := recon.NewPlan(t.Context(), dev, scan, opts)
	gputest.Check(t, err)
	got := make([]float32, len(want))
	save := recon.SaveOptions{Sink: func(samples []byte, first int, shape []int) error {
		copy(got[first*shape[1]*shape[2]:], floatsOf(samples))
		return nil
	}}
	_, err = plan.Save(t.Context(), "", save)
	gputest.Check(t, err)
	if !slices.Equal(got, want) || lines.Load() != rawAngles*rawRows {
		t.Errorf("read %d lines, want %d; the volumes are equal: %v", lines.Load(), rawAngles*rawRows, slices.Equal(got, want))
	}

	_, err = plan.Save(t.Context(), "volume.npy", save)
	gputest.WantError(t, err, "both a path and a sink")
	_, err = recon.OpenScanArrays("scan.npy", recon.ScanOptions{}, arrays)
	gputest.WantError(t, err, "no path beside it")
	arrays.Darks.Type = "float"
	_, err = recon.OpenScanArrays("", recon.ScanOptions{}, arrays)
	gputest.WantError(t, err, "darks", `"float"`)
}

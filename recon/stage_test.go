package recon

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/internal/files/arrayfile"
	"github.com/scoria/scoria/internal/files/volume"
	"github.com/scoria/scoria/internal/reference"
	"github.com/scoria/scoria/internal/testkit/gputest"
	"github.com/scoria/scoria/ops/tomo"
)

const noiseAngles, noiseRows, noiseBins = 6, 13, 8

// noiseScan differs in every row of its projections, flats and darks, and has one dead pixel in each row.
func noiseScan(t *testing.T) *Scan {
	t.Helper()
	const frame = noiseRows * noiseBins
	noise := func(seed uint64, frames int, level float32) []float32 {
		values := reference.Uniform(seed, frames*frame)
		for i := range values {
			values[i] = level * (1 + values[i]/4)
		}
		return values
	}
	data := ScanData{
		Rows: noiseRows, Bins: noiseBins,
		Projections: noise(1, noiseAngles, 500), Flats: noise(2, 1, 1000), FlatsAfter: noise(3, 1, 900), Darks: noise(4, 1, 50),
	}
	for row := range noiseRows {
		data.Projections[row*noiseBins+3] = 0
	}
	scan, err := NewScan(data)
	gputest.Check(t, err)
	return scan
}

// borrowStage gives each row the data of the one so many rows further on, and so has a halo.
func borrowStage(offset int) func(*job) stage {
	halo := max(offset, -offset)
	return func(*job) stage {
		return stage{
			name: "borrow", parameters: values{fmt.Sprint("borrow", offset): true}, halo: halo, since: 2,
			record: func(r *engine.Recorder, s *deviceSlab) {
				borrowed := s.data.Slice(halo+offset, s.data.Shape()[0]-halo+offset)
				s.data = engine.Scratch[float32](r, borrowed.Shape()...)
				r.Copy(s.data, borrowed)
			},
		}
	}
}

// withBorrowing puts one such stage on line integrals and one on slices.
func withBorrowing(onIntegrals, onSlices int) []func(*job) stage {
	return append(slices.Insert(slices.Clone(stages), len(stages)-2, borrowStage(onIntegrals)), borrowStage(onSlices))
}

func planWith(t *testing.T, dev *engine.Device, scan *Scan, opts Options, stages []func(*job) stage) *Plan {
	t.Helper()
	opts.Angles, opts.Axis = tomo.HalfTurn(noiseAngles), new(3.5)
	plan, err := newPlan(t.Context(), dev, scan, opts, stages)
	gputest.Check(t, err)
	return plan
}

func slicesOf(t *testing.T, plan *Plan, rows []int) (stack []float32, repairs Repairs) {
	t.Helper()
	repairs, err := plan.job.stream(t.Context(), func(samples []byte, first int) error {
		slab := view[float32](samples)
		if want := rows[len(stack)/(noiseBins*noiseBins)]; first != want {
			t.Errorf("a slab begins at row %d, want %d", first, want)
		}
		stack = append(stack, slab...)
		return nil
	}, rows)
	gputest.Check(t, err)
	return stack, repairs
}

// borrowed picks from a whole volume the slices that lie offset beyond some rows, with the edges repeated.
func borrowed(whole []float32, rows []int, offset int) (stack []float32) {
	const area = noiseBins * noiseBins
	for _, row := range rows {
		stack = append(stack, whole[min(max(row+offset, 0), noiseRows-1)*area:][:area]...)
	}
	return stack
}

func TestAStageGetsTheRowsBeyondItsSlab(t *testing.T) {
	all := indexRange(0, noiseRows)
	for _, device := range []engine.Options{{}, {Variant: engine.Hardware, ForceStaging: true}} {
		dev, scan := gputest.Open(t, device), noiseScan(t)
		whole, _ := slicesOf(t, planWith(t, dev, scan, Options{}, stages), all)
		for _, offsets := range [][2]int{{1, 0}, {-2, -1}, {2, 1}, {3, -1}, {-15, 0}} {
			for _, slabRows := range []int{1, 4} {
				plan := planWith(t, dev, scan, Options{SlabRows: slabRows}, withBorrowing(offsets[0], offsets[1]))
				for _, rows := range [][]int{all, {6}, {0, 2, 3, 4, 5, 6, 12}, {1, 9, 10}} {
					got, repairs := slicesOf(t, plan, rows)
					if !slices.Equal(got, borrowed(whole, rows, offsets[0]+offsets[1])) || repairs.Repaired != len(rows) {
						t.Errorf("offsets %v, slabs of %d, rows %v: other slices, or %+v", offsets, slabRows, rows, repairs)
					}
				}
			}
		}
	}
}

func TestASweepHasTheHaloToo(t *testing.T) {
	dev, scan := gputest.Open(t, engine.Options{}), noiseScan(t)
	sweep := func(plan *Plan, row int) (stack []float32) {
		_, err := plan.Sweep(t.Context(), func(slice []float32, _ int) error {
			stack = append(stack, slice...)
			return nil
		}, row, []float64{3, 4.25})
		gputest.Check(t, err)
		return stack
	}
	plain, borrowing := planWith(t, dev, scan, Options{}, stages), planWith(t, dev, scan, Options{}, withBorrowing(2, 1))
	for row, from := range map[int]int{0: 3, 11: 12} {
		if !slices.Equal(sweep(borrowing, row), sweep(plain, from)) {
			t.Errorf("row %d is not made from row %d", row, from)
		}
	}
}

func TestAStageKnowsItsRowsNumbers(t *testing.T) {
	const halo = 2
	var seen []float32
	watch := func(*job) stage {
		return stage{name: "watch", halo: halo, record: func(r *engine.Recorder, s *deviceSlab) {
			r.Check(engine.Reinterpret[uint32](s.rowNumbers), func(words []uint32) error {
				for _, word := range words {
					seen = append(seen, math.Float32frombits(word))
				}
				return nil
			})
		}}
	}
	plan := planWith(t, gputest.Open(t, engine.Options{}), noiseScan(t), Options{}, slices.Insert(slices.Clone(stages), 0, watch))
	slicesOf(t, plan, []int{0, 1, 12})
	if want := []float32{-2, -1, 0, 1, 2, 3, 10, 11, 12, 13, 14}; !slices.Equal(seen, want) {
		t.Errorf("the stage saw the rows %v, want %v", seen, want)
	}
}

func TestAHaloIsCountedInTheMemoryAndReadOnce(t *testing.T) {
	dev, scan := gputest.Open(t, engine.Options{}), noiseScan(t)
	var lines atomic.Int64
	stack := &scan.stacks[scan.projections.stack]
	read := stack.Read
	stack.Read = func(dst []byte, first, count, row, rows int) error {
		lines.Add(int64(count * rows))
		return read(dst, first, count, row, rows)
	}
	plan := planWith(t, dev, scan, Options{SlabRows: 1}, withBorrowing(3, 0))
	slicesOf(t, plan, []int{0}) // takes over what the survey read
	lines.Store(0)
	slicesOf(t, plan, []int{0, 1, 2, 4, 12})
	if want := len([]int{0, 1, 2, 3, 4, 5, 6, 7, 9, 10, 11, 12}) * noiseAngles; lines.Load() != int64(want) {
		t.Errorf("read %d lines, want %d", lines.Load(), want)
	}

	opts := Options{Angles: tomo.HalfTurn(noiseAngles), Axis: new(3.5), SlabRows: 2, MemoryBytes: 1 << 20}
	planWith(t, dev, scan, opts, stages)
	if _, err := newPlan(t.Context(), dev, scan, opts, withBorrowing(1000, 0)); !errors.Is(err, ErrMemory) {
		t.Errorf("with a halo of 1000 rows: %v", err)
	}
}

func TestTheRecordTheResumeCheckAndTheProfileDeriveFromTheStages(t *testing.T) {
	dev, scan, dir := gputest.Open(t, engine.Options{}), noiseScan(t), t.TempDir()
	plain, borrowing := planWith(t, dev, scan, Options{}, stages), planWith(t, dev, scan, Options{}, withBorrowing(2, 0))
	var profile engine.Profile
	saved, err := borrowing.Save(engine.WithProfile(t.Context(), &profile), dir, SaveOptions{Shard: 1, Shards: 3})
	gputest.Check(t, err)
	var sections []string
	for _, step := range profile.Steps() {
		sections = append(sections, step.Section)
	}
	want := []string{"", "fields", "lost", "correct", "inspect", "weights", "borrow", "filter", "backproject", ""}
	if !slices.Equal(slices.Compact(sections), want) {
		t.Errorf("the profile has the sections %q, want %q", sections, want)
	}
	if saved.Record["borrow2"] != true {
		t.Errorf("the record is %v", saved.Record)
	}
	_, err = plain.Save(t.Context(), dir, SaveOptions{Resume: true})
	gputest.WantError(t, err, "borrow2 was true and is now not set")

	_, err = borrowing.Save(t.Context(), dir, SaveOptions{Resume: true})
	gputest.Check(t, err)
	all := indexRange(0, noiseRows)
	whole, _ := slicesOf(t, plain, all)
	wantFolder(t, dir, borrowed(whole, all, 2))
}

func wantFolder(t *testing.T, dir string, want []float32) {
	t.Helper()
	got, _, err := arrayfile.ReadFile[float32](dir)
	if gputest.Check(t, err); !slices.Equal(got, want) {
		t.Errorf("%s has another volume", dir)
	}
}

func TestAnOlderFolderIsFinishedWithoutLaterStages(t *testing.T) {
	dev, scan, dir := gputest.Open(t, engine.Options{}), noiseScan(t), t.TempDir()
	older := planWith(t, dev, scan, Options{}, stages)
	older.job.formatVersion = 1
	_, err := older.Save(t.Context(), dir, SaveOptions{})
	gputest.Check(t, err)
	gputest.Check(t, os.Remove(filepath.Join(dir, "slice_00004.tif")))

	newer := planWith(t, dev, scan, Options{}, withBorrowing(2, 0))
	_, err = newer.Save(t.Context(), dir, SaveOptions{Resume: true})
	gputest.Check(t, err)
	whole, _ := slicesOf(t, older, indexRange(0, noiseRows))
	wantFolder(t, dir, whole)
	if newer.job.formatVersion != volume.FormatVersion {
		t.Error("the folder changed the plan")
	}
}

func TestASurveyDecidesItsStagesHalo(t *testing.T) {
	dev, scan := gputest.Open(t, engine.Options{}), noiseScan(t)
	found := 0
	surveyed := func(j *job) stage {
		s := borrowStage(found)(j)
		s.survey = func(_ context.Context, sample *sample) error {
			found = len(sample.projections) / 2
			return nil
		}
		return s
	}
	all := indexRange(0, noiseRows)
	got, _ := slicesOf(t, planWith(t, dev, scan, Options{}, append(slices.Clone(stages), surveyed)), all)
	whole, _ := slicesOf(t, planWith(t, dev, scan, Options{}, stages), all)
	if !slices.Equal(got, borrowed(whole, all, noiseAngles/2)) {
		t.Error("the run does not use what the survey found")
	}
}

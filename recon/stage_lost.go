package recon

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/ops/tomo"
)

// A Range is every Step-th index from First up to, but without, End. An End of 0 means all the rest, and a Step of 0
// means 1, so the zero value is everything.
type Range struct{ First, End, Step int }

// chooseProjections narrows the job's scan and angles to Options.Projections, and finds Options.Skip among them.
func (j *job) chooseProjections() error {
	count, choice := j.scan.projections.count, j.opts.Projections
	if choice.End == 0 {
		choice.End = count
	}
	if choice.First < 0 || choice.First >= choice.End || choice.End > count || choice.Step < 0 {
		return fmt.Errorf("projections %d:%d:%d, want at least one within the scan's 0:%d, in steps of at least 1",
			choice.First, choice.End, choice.Step, count)
	}
	step := min(max(choice.Step, 1), count)
	for projection := choice.First; projection < choice.End; projection += step {
		j.chosen = append(j.chosen, projection)
	}
	for _, projection := range slices.Compact(slices.Sorted(slices.Values(j.opts.Skip))) {
		if projection < 0 || projection >= count {
			return fmt.Errorf("projection %d is to be skipped, want 0 to %d", projection, count-1)
		}
		if at, found := slices.BinarySearch(j.chosen, projection); found {
			j.skipped = append(j.skipped, at)
		}
	}
	if len(j.skipped) == len(j.chosen) {
		return fmt.Errorf("all %d projections are to be skipped, want at least one left", len(j.chosen))
	}
	j.opts.Projections = Range{}
	if len(j.chosen) < count {
		j.opts.Projections = Range{choice.First, j.chosen[len(j.chosen)-1] + 1, step}
		j.opts.Angles, j.scan = pick(j.opts.Angles, j.chosen), j.scan.narrowed(j.chosen)
	}
	return nil
}

// narrowed returns a view of the scan that has only some rising projections.
func (s *Scan) narrowed(chosen []int) *Scan {
	view := *s
	view.chosen = chosen
	view.projections.count, view.projections.indices = len(chosen), pick(s.projections.indices, chosen)
	view.flatPositions = make([]int, len(s.flatPositions))
	for i, position := range s.flatPositions {
		view.flatPositions[i], _ = slices.BinarySearch(chosen, position)
	}
	// The other frames are never read: in an aborted scan they may not be there.
	dropped := map[int]bool{}
	for _, index := range pick(s.projections.indices, allBut(s.projections.count, chosen)) {
		dropped[index] = true
	}
	view.stacks = slices.Clone(s.stacks)
	stack := &view.stacks[s.projections.stack]
	stack.Used = slices.DeleteFunc(slices.Clone(stack.Used), func(index int) bool { return dropped[index] })
	return &view
}

func pick[T any](all []T, indices []int) (picked []T) {
	for _, index := range indices {
		picked = append(picked, all[index])
	}
	return picked
}

// allBut returns the indices below n that are not among some rising ones.
func allBut(n int, rising []int) []int {
	return slices.DeleteFunc(indexRange(0, n), func(index int) bool {
		_, found := slices.BinarySearch(rising, index)
		return found
	})
}

// lostStage patches the projections that had no beam or are to be skipped, and marks them for weightStage.
// It judges each sinogram as it passes, so the scan need not be read beforehand.
func lostStage(j *job) stage {
	parameters := values{}
	if choice := j.opts.Projections; choice != (Range{}) {
		parameters["projections"] = []int{choice.First, choice.End, choice.Step}
	}
	if len(j.skipped) > 0 {
		parameters["skip"] = pick(j.chosen, j.skipped)
	}
	searches := !j.opts.NoLog && j.formatVersion >= mendsSince
	if !searches && len(j.skipped) == 0 {
		return stage{name: "lost", parameters: parameters}
	}
	n := len(j.opts.Angles)
	found := make([]uint32, (n+31)/32)
	var mutex sync.Mutex // slabs may finish at the same time
	return stage{
		name:       "lost",
		parameters: parameters,
		record: func(r *engine.Recorder, s *deviceSlab) {
			const checkWords = 1024
			rows := s.data.Shape()[0]
			opts := tomo.LostOptions{
				Darks: s.darks, Skip: j.skipped, SkipOnly: !searches, Monitor: j.monitor.Projections,
				Lost: engine.Scratch[uint32](r, rows, n), Found: engine.Scratch[uint32](r, len(found)),
			}
			tomo.PatchLost(r, s.data, s.data, j.opts.Angles, opts)
			s.lost = engine.Reinterpret[float32](opts.Lost).Reshape(rows, n)
			for first := 0; first < len(found); first += checkWords {
				r.Check(opts.Found.Slice(first, min(first+checkWords, len(found))), func(words []uint32) error {
					mutex.Lock()
					defer mutex.Unlock()
					for i, word := range words {
						found[first+i] |= word
					}
					return nil
				})
			}
		},
		finish: func(*outcome) {
			j.reportLost(slices.DeleteFunc(indexRange(0, n), func(p int) bool { return found[p/32]>>(p%32)&1 == 0 }))
		},
	}
}

// reportLost takes the rising projections that were left out, the skipped ones included.
func (j *job) reportLost(leftOut []int) {
	const bridged = math.Pi / 18 // neighbours stand in well for a narrower gap
	n := len(j.opts.Angles)
	if dark := pick(j.chosen, allBut(n, slices.Sorted(slices.Values(slices.Concat(allBut(n, leftOut), j.skipped))))); dark != nil {
		mend := "weighed their neighbours up"
		if j.iterates() {
			mend = "solved without them"
		}
		if phaseStage(j).onProjections != nil { // a window keeps no marks
			mend = "put copies of their neighbours in their place"
		}
		j.note(ProjectionsLost, values{"projections": dark},
			"Left out %d of %d projections, which had no beam, and %s: %s.", len(dark), n, mend, formatRuns(dark))
	}
	if len(leftOut) == 0 || len(leftOut) == n {
		return
	}
	known := j.gaps(j.opts.Angles)
	for _, gap := range j.gaps(pick(j.opts.Angles, allBut(n, leftOut))) {
		if degrees := gap.Width * 180 / math.Pi; gap.Width > bridged && !slices.Contains(known, gap) {
			j.warn(LostGap, values{"degrees": degrees},
				"the projections that were left out leave a gap of %.3g°, so slices will be streaked.", degrees)
			return
		}
	}
}

// formatRuns writes rising numbers as "3, 7 to 9", and cuts a long list short.
func formatRuns(numbers []int) string {
	const most = 12
	var parts []string
	for _, run := range consecutive(numbers) {
		part := fmt.Sprint(run[0])
		if len(run) > 1 {
			part += fmt.Sprint(" to ", run[len(run)-1])
		}
		parts = append(parts, part)
	}
	if len(parts) > most {
		parts = append(parts[:most], "and more")
	}
	return strings.Join(parts, ", ")
}

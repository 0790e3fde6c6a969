package engine

import "slices"

// maxUnordered bounds the uses that one step is compared with, which keeps recording linear.
const maxUnordered = 256

// placeBarriers marks each step that touches bytes which a step since the last barrier wrote, or writes bytes
// which one read. It compares places in blocks, so it also sees scratch tensors that share memory.
// An image counts as a whole.
func placeBarriers(steps []*step) {
	var unordered []use
	var unorderedImages []imageUse
	for _, s := range steps {
		conflicts := func(earlier use) bool { return slices.ContainsFunc(s.uses, earlier.conflicts) }
		imageConflicts := func(earlier imageUse) bool { return slices.ContainsFunc(s.images, earlier.conflicts) }
		s.afterBarrier = len(unordered)+len(unorderedImages) > maxUnordered ||
			slices.ContainsFunc(unordered, conflicts) || slices.ContainsFunc(unorderedImages, imageConflicts)
		if s.afterBarrier {
			unordered, unorderedImages = unordered[:0], unorderedImages[:0]
		}
		unordered = append(unordered, s.uses...)
		unorderedImages = append(unorderedImages, s.images...)
	}
}

func (u use) conflicts(other use) bool {
	return (u.writes || other.writes) && u.memory.block.buffer == other.memory.block.buffer &&
		u.start() < other.start()+other.size && other.start() < u.start()+u.size
}

func (u imageUse) conflicts(other imageUse) bool {
	return u.image == other.image && (u.writes || other.writes)
}

// batch is the steps of one submission, and the barriers around them.
type batch struct {
	steps            []*step
	opening, closing *barrier
}

// cutBatches divides the steps into submissions of at most budget work, or of one step that is past it.
// There is always one.
func cutBatches(steps []*step, budget int) (batches []batch) {
	first, work := 0, 0
	for i, s := range steps {
		if i > first && s.work > budget-work {
			batches = append(batches, batch{steps: steps[first:i]})
			first, work = i, 0
		}
		work += s.work
	}
	return append(batches, batch{steps: steps[first:]})
}

func totalWork(steps []*step) (work float64) {
	for _, s := range steps {
		work += float64(s.work)
	}
	return work
}

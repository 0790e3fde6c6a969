package graphcache

import (
	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/ops/internal/op"
)

// The words of the header in findings.glsl.
const (
	wordHits = iota
	wordDue
	wordHitEdges
	wordHitEdgesOverflow
	wordFault
	wordUncounted
	wordKeysBefore
	wordKeysAfter
	wordFaultValue
	_
	wordFaultPrevious
	_
	wordAdmitted
	wordEdgesAfter
	headerWords
)

// alignWords is the coarsest alignment that Vulkan may ask of a binding. The header and each plane are
// padded to it, so that any of them can be bound alone.
const alignWords = 64

// planeWords returns the size of a plane that has an entry for n keys and one past the end.
func planeWords(n int) int { return op.CeilDiv(n+1, alignWords) * alignWords }

// maxQueryKeys returns how many keys a query may have, since up to four planes are bound together.
func maxQueryKeys(dev *engine.Device) int {
	const planes, most = 4, 1 << 27
	return max(0, min(most, (bindable(dev)/4-alignWords)/planes/alignWords*alignWords-1))
}

// findings is what a query knows about its keys. See findings.glsl.
type findings struct {
	words *engine.Tensor[uint32]
	keys  int
	plane int
}

func allocFindings(h *holdings, l layout, keys int) findings {
	planes := 2
	if l.positions {
		planes += l.offsets.size() / 4
	}
	return findings{h.words(alignWords + planes*planeWords(keys)), keys, planeWords(keys)}
}

func (f findings) header() *engine.Tensor[uint32] { return f.words.Slice(0, headerWords) }

func (f findings) word(i int) *engine.Tensor[uint32] { return f.words.Slice(i, i+1) }

func (f findings) addresses() *engine.Tensor[uint32] {
	return f.words.Slice(alignWords, alignWords+f.keys)
}

func (f findings) degrees() *engine.Tensor[uint32] {
	return f.words.Slice(alignWords+f.plane, alignWords+f.plane+f.keys)
}

func (f findings) firstPositions() *engine.Tensor[uint32] {
	return f.words.Slice(alignWords+2*f.plane, f.words.Len())
}

// header is the host's copy of a query's header.
type header []uint32

// fault returns the place of the first bad key or offset, if there is one.
func (h header) fault() (place int, ok bool) { return int(^h[wordFault]), h[wordFault] != 0 }

func (h header) int64At(word int) int64 { return int64(h[word]) | int64(h[word+1])<<32 }

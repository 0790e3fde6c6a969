// Package array holds the steps that other ops share: fill, transpose, prefix sum, partition and sort. It also
// has those that summarise an array and put it on a display: sum, extremes, histogram, quantiles and window.
//
// Each records into an [engine.Recorder], takes tensors past the device's binding limit, and gives the same
// bits in every run. Those that do no float arithmetic give the same bits on every device. None needs an optional
// feature, or assumes that groups run at the same time.
package array

import (
	"math"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/ops/internal/op"
)

// maxLen keeps every place, and twice a count, within a uint32.
const maxLen = math.MaxInt32 - 1

// groupThreads is the group size of every kernel in which a group shares a tile.
const groupThreads = 128

// vectorLen checks that an argument has one dimension, and returns its length.
func vectorLen(c op.Call, name string, t engine.AnyTensor) int {
	n := c.Shape(name, t, op.Any)[0]
	if n > maxLen {
		c.Failf("%s has %d elements, at most %d", name, n, maxLen)
	}
	return n
}

func onHardware(r *engine.Recorder) bool { return r.Device().Info().Variant == engine.Hardware }

// serialTile returns how many of n words one thread of a software kernel walks. Long walks let the CPU
// prefetch, up to a bound that keeps well within old lavapipe's 65,535 loop steps. An odd number of cache
// lines gives neighbouring threads different cache sets.
func serialTile(n, least int) int {
	const wantedTiles, most, line = 128, 16384, 16
	return (min(max(n/wantedTiles, least), most)/line | 1) * line
}

// stridedGrid covers n words with a kernel whose threads take eight each.
func stridedGrid(n int) engine.Grid { return engine.Grid{op.CeilDiv(n, 8*groupThreads) * groupThreads} }

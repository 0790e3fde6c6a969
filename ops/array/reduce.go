package array

import (
	"reflect"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/ops/internal/op"
)

// Sum adds up all the elements of src, which has any shape. dst is (1), and nil gives scratch. It returns dst.
//
// Integers wrap modulo 2³². Floats carry their rounding errors along, so the result is about that of a sum in
// float64, rounded once; its last bit may differ between devices. A NaN, or infinities of both signs, give NaN, and
// otherwise an infinity gives itself. So may a partial sum that overflows. The sum of nothing is 0.
func Sum[T ~float32 | ~int32 | ~uint32](r *engine.Recorder, dst, src *engine.Tensor[T]) *engine.Tensor[T] {
	return reduce(r, "array.Sum", dst, src, reduction{sum: true})
}

// Min finds the least element of src, which has any shape. dst is (1), and nil gives scratch. It returns dst.
//
// NaN is left out, and -0 counts as less than 0. If nothing is left, the result is +Inf or the greatest integer.
func Min[T ~float32 | ~int32 | ~uint32](r *engine.Recorder, dst, src *engine.Tensor[T]) *engine.Tensor[T] {
	return reduce(r, "array.Min", dst, src, reduction{})
}

// Max is [Min] for the greatest element. If there is none, the result is -Inf or the least integer.
func Max[T ~float32 | ~int32 | ~uint32](r *engine.Recorder, dst, src *engine.Tensor[T]) *engine.Tensor[T] {
	return reduce(r, "array.Max", dst, src, reduction{firstWord: 1, lastWord: 1})
}

// Range finds the least and the greatest finite element of src in one pass, for [WindowBy] or [Bins.Range].
// dst is (2), and nil gives scratch. With no finite element the result is +Inf and -Inf. It returns dst.
func Range(r *engine.Recorder, dst, src *engine.Tensor[float32]) *engine.Tensor[float32] {
	return reduce(r, "array.Range", dst, src, reduction{finite: true, lastWord: 1})
}

// reduction is a use of the kernels of reduce.glsl.
type reduction struct {
	element             int // TYPE
	sum, finite         bool
	firstWord, lastWord int // those of the final pair that are wanted
}

var elementCodes = map[reflect.Kind]int{reflect.Float32: 0, reflect.Int32: 1, reflect.Uint32: 2}

func reduce[T engine.Element](r *engine.Recorder, name string, dst, src *engine.Tensor[T], how reduction) *engine.Tensor[T] {
	c := op.Begin(r, name)
	c.Usable("src", src)
	dst = op.Output(c, "dst", dst, how.lastWord-how.firstWord+1)
	c.Apart("dst", dst, src)
	if c.Failed() {
		return dst
	}
	how.element = elementCodes[reflect.TypeFor[T]().Kind()]
	how.record(r, engine.Reinterpret[uint32](dst), engine.Reinterpret[uint32](src))
	return dst
}

type reduceParams struct {
	TileSize, Count, Tiles int
	Last                   bool
	FirstWord, LastWord    int
}

func (how reduction) kernel(name string, items int) engine.Kernel {
	k := op.Kernel(name, 16*items, how.element, how.sum, how.finite)
	k.PreserveNaN = how.sum // to see an overflow
	return k
}

// minLanesLen is about where the kernel with vector loads saves as much in a few runs as it takes to compile.
const minLanesLen = 1 << 18

// shrinkByLanes returns a far shorter array with the same result: a pair for each whole tile, and then the rest of src.
func (how reduction) shrinkByLanes(r *engine.Recorder, src *engine.Tensor[uint32]) *engine.Tensor[uint32] {
	const runs = 32 // RUNS
	const tileSize = runs * op.Lanes
	tiles, rest := src.Len()/tileSize, src.Len()%tileSize
	shorter := engine.Scratch[uint32](r, 2*tiles+rest)
	for from, to := range r.Split(tiles, 4*tileSize, 8) {
		r.Dispatch(how.kernel("array/reduce_lanes", runs), engine.Grid{(to - from) * op.Lanes}, reduceParams{},
			shorter.Slice(2*from, 2*to), src.Slice(from*tileSize, to*tileSize))
	}
	r.Copy(shorter.Slice(2*tiles, shorter.Len()), src.Slice(tiles*tileSize, src.Len()))
	return shorter
}

// record reduces each tile to a pair, and those pairs in turn, until one tile is left.
func (how reduction) record(r *engine.Recorder, dst, src *engine.Tensor[uint32]) {
	if src.Len() >= minLanesLen && op.HasVectorAccess(r.Device().Info()) {
		src = how.shrinkByLanes(r, src)
	}
	// A sum's error term is itself rounded, which short walks keep negligible. See serialTile for the odd length.
	name, items, tileThreads := "array/reduce_serial", 65*16, 1
	if onHardware(r) {
		name, items, tileThreads = "array/reduce_tiled", 32, groupThreads
	}
	kernel, tileSize := how.kernel(name, items), items*tileThreads
	for r.Err() == nil {
		pieces, tiles := cutIntoTiles(r, src.Len(), tileSize)
		if tiles <= 1 {
			params := reduceParams{tileSize, src.Len(), 1, true, how.firstWord, how.lastWord}
			r.Dispatch(kernel, engine.Grid{tileThreads}, params, dst, src)
			return
		}
		pairs := engine.Scratch[uint32](r, tiles, 2)
		for _, p := range pieces {
			r.Dispatch(kernel, engine.Grid{p.tiles * tileThreads}, reduceParams{tileSize, p.to - p.from, p.tiles, false, 0, 1},
				p.tilesOf(pairs), p.of(src))
		}
		src = pairs.Reshape(-1)
	}
}

package array

import (
	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/ops/internal/op"
)

// PartitionOptions adjust [Partition].
type PartitionOptions struct {
	// ReverseRest puts the elements that were not chosen in reverse order, as CUB's DevicePartition does.
	ReverseRest bool
}

// Partition moves the elements of src whose flag is nonzero to the front of dst, and the rest behind them.
// Both runs keep their order. count gets the number in front.
//
// dst, src and flags are (n), and count is (1). A nil src stands for 0, 1, ..., n-1. An output must not
// overlap another argument. It returns dst and count, with scratch for a nil one.
func Partition(r *engine.Recorder, dst, count, src, flags *engine.Tensor[uint32], opts PartitionOptions) (_, _ *engine.Tensor[uint32]) {
	c := op.Begin(r, "array.Partition")
	n := vectorLen(c, "flags", flags)
	numbered := src == nil
	if numbered {
		src = flags // bound, and not read
	}
	c.Shape("src", src, n)
	dst, count = op.Output(c, "dst", dst, n), op.Output(c, "count", count, 1)
	c.Apart("dst", dst, src, flags, count)
	c.Apart("count", count, src, flags)
	if c.Failed() {
		return dst, count
	}

	ranks, total := engine.Scratch[uint32](r, n+1), engine.Scratch[uint32](r, 1)
	scan{r: r, rank: true}.record(ranks, flags)
	r.Copy(total, ranks.Slice(n, n+1))
	r.Dispatch(op.Kernel("array/partition_count", 0), engine.Grid{1}, nil, count, total)
	type params struct {
		Count, SrcFirst, Last, DstFirst, DstCount int
		Numbered, ReverseRest                     bool
	}
	for dstFrom, dstTo := range r.Split(n, 4) {
		for from, to := range r.Split(n, 4) {
			r.Dispatch(op.Kernel("array/partition", 128), stridedGrid(to-from),
				params{to - from, from, n - 1, dstFrom, dstTo - dstFrom, numbered, opts.ReverseRest},
				dst.Slice(dstFrom, dstTo), src.Slice(from, to), ranks.Slice(from, to), total)
		}
	}
	return dst, count
}

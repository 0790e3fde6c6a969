// Package attention is multi-scale deformable attention, as in Deformable DETR and BEVFormer, forward and
// backward.
//
// Each of H heads of each of Q queries samples P points on each of L feature maps, by bilinear interpolation,
// and sums them with given weights. The maps are called levels, and lie in one tensor of S pixels:
//
//	value      [B, S, H, D]        float32, [Float16] or [BFloat16]
//	locations  [B, Q, H, L, P, 2]  (x, y), where 0 and 1 are a map's outer edges
//	weights    [B, Q, H, L, P]     used as given: no softmax, any sign
//	output     [B, Q, H·D]
//
// [Forward64] and [Backward64] take and compute all of these in float64.
//
// A location (u, v) lies at x = u·cols - 0.5, y = v·rows - 0.5 in pixels. Pixels off the map count as zero.
// A sample is live if -1 < x < cols and -1 < y < rows. Any other, NaN and infinity included, adds nothing and
// has zero gradients, whatever its weight.
//
// Any dimension may be zero, and tensors may be larger than one binding.
package attention

// Package points has the ops of networks on point clouds, such as PVCNN and PointNet++.
//
// [FurthestPointSample] picks centres, [BallQuery] lists the points around each, and [Gather] and [Grouping] fetch
// their features. [AvgVoxelize] and [TrilinearDevoxelize] carry features to a grid and back. [ThreeNN] and
// [ThreeInterpolate] carry them from the centres to the points; package interp does that in one step.
//
// Shapes are written with B for the clouds in a batch, N for the points and M for the centres of each, U for the
// neighbours of a centre, C for the channels, and R for the side of a grid. Any but R may be 0. N and M may each be
// 4,194,304 on any device, and up to 33,554,432 on one that can bind 32 bytes for each; in float64, half as many.
// R may be 256 on any device. B and C have no limit but memory.
//
// An op computes in the type of its tensors, and float64 needs [engine.Float64]. Searches rank by the squared distance
// dx² + dy² + dz², rounded after each operation, so they give the same indices on every device. A point or centre with
// a NaN or infinite coordinate is near to nothing. Each op that is linear in its features has a Backward, which gives
// their gradient; coordinates and weights have none.
//
// Every op records steps on an [engine.Recorder], and reports errors to it. A nil destination gives scratch.
// Destinations are overwritten, and may not overlap another argument. An index or a voxel coordinate out of range makes
// the program's run return an error with its place and value. Nothing is touched out of bounds, but the results are
// then of no use.
package points

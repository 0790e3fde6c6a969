// Package interp carries features from a set of centres to a cloud of points, by three-nearest-neighbour
// interpolation as in PointNet++ and PVCNN.
//
// [Search] finds each point's three nearest centres and their weights, and [Gather] applies them to features,
// so that one search can serve many feature maps. [Forward] does both. [Backward] gives the gradient of the
// features; coordinates have none. [Forward64] and [Backward64] work in float64.
//
// Shapes are written with B for the clouds in a batch, N for the points and M for the centres of each, and C for
// the channels. B, N and C may be 0, and M may not. N and M may each be 4,194,304 on any device, and up to
// 33,554,432 on one that can bind 32 bytes for each; in float64, half as many. B and C have no limit
// but memory.
//
// Every op records steps on an [engine.Recorder], and reports errors to it. A nil destination gives scratch.
// Destinations are overwritten, and may not overlap another argument.
package interp

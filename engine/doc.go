// Package engine runs compute shaders on any Vulkan 1.1 device.
//
// [Open] gives a [Device]. [Alloc] and [Upload] put a [Tensor] on it. [Device.Record] turns a sequence
// of steps into a [Program], which runs as one queue submission as often as you like. The engine works
// out the barriers between steps from the bytes that each one reads and writes.
//
// Scoria's own ops use nothing but this API, so a [Kernel] of yours can do all that theirs can.
//
// A kernel may also sample or store to an [Image], take a [Param] that changes from run to run, and have its size
// decided on the device by [Recorder.DispatchIndirect].
//
// An application that has a Vulkan device of its own shares it through [Adopt] and [Wrap], and puts programs in its
// command buffers with [Frame.Encode].
//
// # Errors
//
// Bad input gives an error, never a panic. Views and recording have no error results of their own:
// a bad view carries its error to its first use, and a [Recorder] keeps its first error for
// [Device.Record] to return.
//
// # Concurrency
//
// Everything but a Recorder and a Frame is safe for concurrent use. Programs run in the order in which they were
// started. Reading, writing or closing a tensor waits for the jobs that use any view of it, so
// overlapping transfers with work takes two tensors, not two halves of one.
package engine

//go:generate go run ../tools/spvgen .

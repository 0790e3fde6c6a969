// Package fft computes discrete Fourier transforms of any length, along any axes, with NumPy's conventions.
//
// [NewPlan] prepares the transforms of one shape. [Plan.RunForward] and [Plan.RunInverse] work on host slices.
// [Plan.Forward] and [Plan.Inverse] record a step of a program on device tensors, which the caller runs, waiting
// or not, as often as it likes. [FilterRows] is a whole convolution of real rows, with fewer trips through
// memory than a plan would take.
package fft

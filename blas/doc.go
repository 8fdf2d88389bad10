// Package blas does dense linear algebra on a device's memory: with cuBLAS on a
// GPU, and with Go on the CPU device.
//
// A vector is a [cuda.Buffer], or an [array.Array] with one axis. A matrix is an
// Array with two. Sizes, strides and transposition all come from the view: to
// multiply by the transpose of a, pass a.T(). A matrix needs no copy if its rows or
// its columns are contiguous; any other goes through a temporary one.
//
// A NaN or an infinity spreads as in Go, also where it meets a zero. The exception is BLAS's: what
// an alpha or a beta of 0 multiplies is not read, in every function but [Scal].
//
// Every function takes the stream, then what it writes, then what it reads. It checks
// the shapes, refuses an output that overlaps an input, and queues the work, so it can
// be recorded in a graph. Only those that return a result wait, such as [Dot]; each has
// a form that leaves the result on the device, such as [DotInto].
package blas

//go:generate go tool gouda gen

// Package v1 stands for a user's library, whose generated files are those of gouda's first
// release. Do not edit it, and do not generate it again.
package v1

import (
	"math"

	"github.com/gouda-gpu/gouda/array"
	"github.com/gouda-gpu/gouda/kernel"
)

// Axpy has type arguments, variants with guards, and a check that can fail.
//
//gouda:kernel
func Axpy[T float32 | int64](t kernel.Thread, a T, x, y []T) {
	for i := range t.Range(len(y)) {
		y[i] += a * x[i]
	}
}

// Histogram has a mirror.
type Histogram struct {
	Width  uint8
	Counts []int32
}

// Count has shared memory of both kinds, barriers, atomics and an imported constant.
//
//gouda:kernel
func Count(t kernel.Thread, h Histogram, values []uint8) {
	bins := kernel.SharedSlice[int32](t)
	width := kernel.Shared[uint8](t)
	if t.ThreadIdx().X == 0 {
		clear(bins)
		*width = min(h.Width, math.MaxInt8)
	}
	t.SyncBlock()
	if i := t.Global().X; i < len(values) {
		kernel.AtomicAdd(&bins[values[i] / *width], 1)
	}
	t.SyncBlock()
	if i := t.ThreadIdx().X; i < len(bins) {
		kernel.AtomicAdd(&h.Counts[i], bins[i])
	}
}

// Number takes another package's type.
//
//gouda:kernel
func Number(t kernel.Thread, a array.View[int]) {
	for col, row := range t.Range2D(a.Dim(1), a.Dim(0)) {
		*a.At(row, col) = 10*row + col
	}
}

// Double takes handles.
//
//gouda:kernel
func Double(t kernel.Thread, dst kernel.Surface[float32], src kernel.Texture[float32]) {
	for x := range t.Range(dst.Size().X) {
		dst.Store1D(x, 2*src.Sample1D(float32(x)+0.5))
	}
}

// Complain prints and panics.
//
//gouda:kernel
func Complain(t kernel.Thread, code int) {
	println("code", code, true)
	panic("no")
}

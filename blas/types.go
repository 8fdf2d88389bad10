package blas

//go:generate go tool stringer -output names_gen.go -type Option,Triangle

import (
	"github.com/gouda-gpu/gouda/array"
	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/kernel"
)

// Real is a real element type.
type Real interface{ float32 | float64 }

// Number is a real or complex element type.
type Number interface{ Real | complex64 | complex128 }

// Half is a 16-bit element type, for [GemmHalf].
type Half interface {
	kernel.Float16 | kernel.BFloat16
}

// A Vector is a Buffer, or an Array with one axis.
type Vector[T Number] interface {
	cuda.Buffer[T] | array.Array[T]
	CopyTo(s *cuda.Stream, dst []T) error // lets Go infer T
}

// A Triangle is half of a square matrix, with the diagonal. It is named as the
// view shows it: the Upper triangle of a.T() is the Lower one of a.
type Triangle int

// The triangles.
const (
	Upper Triangle = iota + 1
	Lower
)

// flippedIf returns the other triangle if flip is set.
func (t Triangle) flippedIf(flip bool) Triangle {
	if flip {
		return Upper + Lower - t
	}
	return t
}

// An Option changes what a function does. One that a function does not list is an error.
type Option uint

// The options.
const (
	// ConjA takes the conjugate of each element of a. With a.T() it gives aᴴ.
	ConjA Option = 1 << iota
	// ConjB does the same for b.
	ConjB
	// TF32 lets a GPU's tensor cores round float32 and complex64 inputs to 10 bits
	// of fraction. Other types, and the CPU device, ignore it.
	TF32
	// UnitDiagonal takes a triangular matrix's diagonal to be ones, without reading it.
	UnitDiagonal
	// Right puts a triangular matrix on the right of the unknown.
	Right
)

var optionNames = [...]string{"ConjA", "ConjB", "TF32", "UnitDiagonal", "Right"}

func (o Option) has(other Option) bool { return o&other != 0 }

package array

import (
	"reflect"

	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/internal/device"
	"github.com/gouda-gpu/gouda/kernel"
)

// Real is the element types that have an order.
type Real interface {
	~int8 | ~int16 | ~int32 | ~int64 | ~int | ~uint8 | ~uint16 | ~uint32 | ~uint64 | ~uint |
		~float32 | ~float64 | kernel.Float16 | kernel.BFloat16
}

// Number is the element types that can be summed and converted.
type Number interface {
	Real | ~complex64 | ~complex128
}

// Element is the element types that can be printed, and kept in .npy files.
type Element interface{ Number | ~bool }

// A format is what a kernel must know of an element's bits. Types that one kernel can serve,
// such as int32 and uint32 in a sum, are cast to one type, so that there is less code to compile.
type format struct {
	class class
	size  int // of the element, or of each part of a complex one
	parts int // 2 for a complex element, else 1
}

type class int

const (
	unsigned class = iota
	signed
	float // of 2, 4 or 8 bytes
	brain // BFloat16
	boolean
)

func formatOf(t reflect.Type) format {
	f := format{class: float, size: int(t.Size()), parts: 1}
	switch kind := t.Kind(); {
	case t == reflect.TypeFor[kernel.BFloat16]():
		f.class = brain
	case kind == reflect.Bool:
		f.class = boolean
	case kind <= reflect.Int64:
		f.class = signed
	case kind <= reflect.Uint64:
		f.class = unsigned
	case kind == reflect.Complex64 || kind == reflect.Complex128:
		f.size, f.parts = f.size/2, 2
	}
	return f
}

func (f format) isInteger() bool { return f.class == unsigned || f.class == signed }

func (f format) isHalf() bool { return !f.isInteger() && f.size == 2 }

// A word is an element's bits.
type word interface {
	uint8 | uint16 | uint32 | uint64
}

// An addend is a type in which kernels add and multiply.
type addend interface {
	uint8 | uint16 | uint32 | uint64 | float32 | float64 | complex64 | complex128
}

// widen returns the value of a Float16 or, if isBrain, of a BFloat16.
func widen(bits uint16, isBrain bool) float32 {
	if isBrain {
		return kernel.BFloat16{Bits: bits}.Float32()
	}
	return kernel.Float16{Bits: bits}.Float32()
}

// narrow is the inverse of widen.
func narrow(x float32, isBrain bool) uint16 {
	if isBrain {
		return kernel.NewBFloat16(x).Bits
	}
	return kernel.NewFloat16(x).Bits
}

func sizeOf[T any]() int { return int(reflect.TypeFor[T]().Size()) }

func castBuffer[To, From any](b cuda.Buffer[From]) cuda.Buffer[To] {
	return cuda.Buffer[To](device.Cast[To](device.Buffer[From](b)))
}

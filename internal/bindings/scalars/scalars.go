// Package scalars serves code that is generic over real and complex types.
package scalars

import (
	"unsafe"

	"github.com/gouda-gpu/gouda/internal/dl"
)

// Number is a real or complex type.
type Number interface {
	float32 | float64 | complex64 | complex128
}

// Pick returns T's choice out of four, in the order of BLAS's letters.
func Pick[T Number, V any](s, d, c, z V) V {
	switch any(T(0)).(type) {
	case float32:
		return s
	case float64:
		return d
	case complex64:
		return c
	}
	return z
}

// IsComplex reports whether T is a complex type.
func IsComplex[T Number]() bool { return Pick[T](false, false, true, true) }

// Bits returns the size of T's real part.
func Bits[T Number]() int { return Pick[T](32, 64, 32, 64) }

// Narrow converts v to T. A real T takes the real part.
func Narrow[T Number](v complex128) (t T) {
	switch p := any(&t).(type) {
	case *float32:
		*p = float32(real(v))
	case *float64:
		*p = real(v)
	case *complex64:
		*p = complex64(v)
	case *complex128:
		*p = v
	}
	return t
}

// Widen is the inverse of Narrow.
func Widen[T Number](t T) complex128 {
	switch v := any(t).(type) {
	case float32:
		return complex(float64(v), 0)
	case float64:
		return complex(v, 0)
	case complex64:
		return complex128(v)
	}
	return any(t).(complex128)
}

// Address returns the address of a copy of v, for C. NVIDIA's complex types are
// aligned to their whole size, and Go's to half of it.
func Address[T Number](v T) unsafe.Pointer {
	room := unsafe.Pointer(new([3]uint64))
	dl.Escape(room) // a stack may move, and to any multiple of 8
	p := unsafe.Add(room, uintptr(room)%16)
	*(*T)(p) = v
	return p
}

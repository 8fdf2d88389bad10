// Package operands views arguments as the libraries of linear algebra take them.
package operands

import (
	"unsafe"

	"github.com/gouda-gpu/gouda/array"
	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/driver"
	"github.com/gouda-gpu/gouda/internal/device"
)

// AsArray returns a buffer as an array with one axis, and an array as it is.
func AsArray[T any, V cuda.Buffer[T] | array.Array[T]](v V) array.Array[T] {
	if b, ok := any(v).(cuda.Buffer[T]); ok {
		return array.Vector(b)
	}
	return any(v).(array.Array[T])
}

// Column returns a vector as a matrix of one column.
func Column[T any](x array.Array[T]) array.Array[T] {
	a, _ := array.Strided(x.Buffer(), []int{x.Len(), 1}, []int{x.Stride(0), 1}) // x's own elements
	return a
}

// Address returns where a starts on a GPU.
func Address[T any](a array.Array[T]) driver.DevicePtr {
	return driver.DevicePtr(device.Buffer[T](a.Buffer()).Span().Addr())
}

// StartsOn reports whether a's address on a GPU is a multiple of so many bytes.
func StartsOn[T any](a array.Array[T], bytes uintptr) bool {
	return uint64(Address(a))%uint64(bytes) == 0
}

// IsAligned reports whether a is aligned to its whole element. NVIDIA's libraries take that for
// granted, but Go aligns a complex number only to its parts.
func IsAligned[T any](a array.Array[T]) bool { return StartsOn(a, unsafe.Sizeof(*new(T))) }

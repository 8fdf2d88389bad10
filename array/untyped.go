package array

import (
	"reflect"

	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/internal/device"
)

// An untyped is an Array whose element is known at run time.
//
// Each package that uses a generic function compiles it again for each type, with all that it calls,
// and each method of Array four times, called or not. What takes an untyped is compiled once.
type untyped struct {
	span    device.Span
	element reflect.Type
	layout  layout
}

func untypedOf[T any](a Array[T]) untyped {
	return untyped{device.Buffer[T](a.data).Span(), reflect.TypeFor[T](), a.layout}
}

// elementSize returns the bytes of an element.
func (a *untyped) elementSize() int { return int(a.element.Size()) }

// shapeText returns the shape as errors show it.
func (a *untyped) shapeText() string { return tuple(a.layout.dims()) }

// view returns the array whose first element is the one at offset in a's span.
func (a *untyped) view(offset int, l layout) untyped {
	lo, hi := l.extent(offset)
	return untyped{a.span.Cut(lo*a.elementSize(), (hi-lo)*a.elementSize()), a.element, l}
}

// slice is [Array.Slice].
func (a *untyped) slice(axis, lo, hi int) untyped {
	l := a.layout
	offset := l.slice(axis, lo, hi)
	return a.view(offset, l)
}

// elementsIn views a span as elements that have a size.
func elementsIn[T any](p device.Span) cuda.Buffer[T] {
	return cuda.Buffer[T](device.BufferOf[T](p.Allocation, p.Offset, p.Size/device.ElementSize[T]()))
}

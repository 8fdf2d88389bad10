package array

//go:generate go tool gouda gen

import (
	"slices"

	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/internal/device"
)

// An Array is a view of a Buffer with a shape and strides. It is a value, like a
// slice. The zero Array has one axis, of length 0.
type Array[T any] struct {
	data   cuda.Buffer[T] // from the first element to the last
	layout layout
}

// Make allocates a zeroed row-major array. With no shape it is a scalar.
func Make[T any](s *cuda.Stream, shape ...int) (_ Array[T], err error) {
	defer note(s, &err)
	const op = "array.Make"
	l, err := rowMajor(op, shape)
	if err != nil {
		return Array[T]{}, err
	}
	data, err := cuda.Make[T](s, l.size())
	if err != nil {
		return Array[T]{}, device.OnBehalfOf(op, err)
	}
	return Array[T]{data, l}, nil
}

// Of returns b as a row-major array. The shape must hold exactly b's elements.
func Of[T any](b cuda.Buffer[T], shape ...int) (Array[T], error) {
	const op = "array.Of"
	l, err := rowMajor(op, shape)
	if err != nil {
		return Array[T]{}, err
	}
	if l.size() != b.Len() {
		return Array[T]{}, invalid(op, "shape %s does not fit a buffer of shape (%d,)", tuple(shape), b.Len())
	}
	return Array[T]{b, l}, nil
}

// Vector returns b as an array with one axis.
func Vector[T any](b cuda.Buffer[T]) Array[T] {
	return Array[T]{b, layout{last: -1}.with(b.Len(), 1)}
}

// Strided returns a view of b in which a step along axis k is strides[k] elements.
// A matrix with leading dimension ld has strides {ld, 1}. A stride of 0 repeats
// elements; such a view can be read but not written.
func Strided[T any](b cuda.Buffer[T], shape, strides []int) (Array[T], error) {
	l, err := strided(b.Len(), shape, strides)
	if err != nil {
		return Array[T]{}, err
	}
	return view(b, 0, l), nil
}

// strided returns the layout of Strided for a buffer of so many elements.
func strided(elements int, shape, strides []int) (layout, error) {
	const op = "array.Strided"
	l, err := rowMajor(op, shape)
	if err != nil {
		return layout{}, err
	}
	if len(strides) != len(shape) || slices.ContainsFunc(strides, func(s int) bool { return s < 0 }) {
		return layout{}, invalid(op, "shape %s needs %d strides, none negative; got %s", tuple(shape), len(shape), tuple(strides))
	}
	if l.size() == 0 {
		return l, nil
	}
	room := elements - 1 // dividing it, and not multiplying strides, keeps clear of overflow
	for axis, n := range shape {
		if n > 1 && strides[axis] > room/(n-1) {
			room = -1
			break
		}
		room -= (n - 1) * strides[axis]
	}
	if room < 0 {
		return layout{}, invalid(op, "shape %s with strides %s does not fit a buffer of shape (%d,)", tuple(shape), tuple(strides), elements)
	}
	copy(l.strides[:], strides)
	return l, nil
}

// view returns the array whose first element is b's element at offset.
func view[T any](b cuda.Buffer[T], offset int, l layout) Array[T] {
	return Array[T]{b.Slice(l.extent(offset)), l}
}

// Buffer returns the memory from a's first element to its last, with any gaps between them.
// A call that fills it writes the gaps too; see [Array.IsContiguous].
func (a Array[T]) Buffer() cuda.Buffer[T] { return a.data }

// Axes returns the number of axes: 0 for a scalar, 2 for a matrix.
func (a Array[T]) Axes() int { return a.layout.axes() }

// Dim returns the length of an axis. It panics if there is no such axis.
func (a Array[T]) Dim(axis int) int { return a.layout.dim(axis) }

// Stride returns the distance, in elements, between neighbours along an axis.
// It panics if there is no such axis.
func (a Array[T]) Stride(axis int) int { return a.layout.stride(axis) }

// Shape returns the length of each axis, in a new slice.
func (a Array[T]) Shape() []int { return slices.Clone(a.layout.dims()) }

// Len returns the number of elements.
func (a Array[T]) Len() int { return a.layout.size() }

// IsContiguous reports whether a is row-major with no gaps, so that Buffer holds
// exactly its elements, in order.
func (a Array[T]) IsContiguous() bool { return a.layout.contiguous() }

// Free frees the whole buffer of which a is a view.
func (a Array[T]) Free() error { return a.data.Free() }

// Slice returns the view that keeps indexes lo up to hi of an axis. It panics like slicing.
func (a Array[T]) Slice(axis, lo, hi int) Array[T] {
	offset := a.layout.slice(axis, lo, hi)
	return view(a.data, offset, a.layout)
}

// Step returns the view that keeps indexes 0, step, 2·step and so on of an axis.
// It panics unless step is positive.
func (a Array[T]) Step(axis, step int) Array[T] {
	a.layout.thin(axis, step)
	return view(a.data, 0, a.layout)
}

// Index returns the view, with one axis fewer, at index i of an axis. It panics like indexing.
func (a Array[T]) Index(axis, i int) Array[T] {
	offset := a.layout.pick(axis, i)
	return view(a.data, offset, a.layout)
}

// Reshape returns a view of the same elements, in the same row-major order, with another
// shape. It never copies: where a's strides allow no such view it returns an error.
func (a Array[T]) Reshape(shape ...int) (Array[T], error) {
	if err := a.layout.reshape(shape); err != nil {
		return Array[T]{}, err
	}
	return a, nil
}

// Permute returns the view whose axis k is a's axis order[k].
func (a Array[T]) Permute(order ...int) (Array[T], error) {
	if err := a.layout.permute(order); err != nil {
		return Array[T]{}, err
	}
	return a, nil
}

// Broadcast returns the view of this shape that repeats a's elements, by NumPy's rule: a's axes are
// the last ones, and each has the new length or 1. It can be read but not written.
func (a Array[T]) Broadcast(shape ...int) (Array[T], error) {
	if err := a.layout.broadcast(shape); err != nil {
		return Array[T]{}, err
	}
	return view(a.data, 0, a.layout), nil
}

// T returns the view with the axes reversed: for a matrix, its transpose.
func (a Array[T]) T() Array[T] {
	a.layout.reverse()
	return a
}

func invalid(op, format string, args ...any) error {
	return device.Errorf(device.ErrInvalid, op, format, args...)
}

// note keeps an error for the request that s belongs to, in case the caller drops it.
func note(s *cuda.Stream, err *error) { *err = (*device.Stream)(s).Note(*err) }

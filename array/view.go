package array

// A View is an [Array] as a kernel sees it. Where a kernel has a parameter of type
// View[T], its launcher takes an Array[T].
type View[T any] struct {
	data   []T
	layout layout
}

// ViewArg tells gouda gen what a launcher takes for a [View].
type ViewArg[T any] = Array[T]

// Axes returns the number of axes: 0 for a scalar, 2 for a matrix.
func (v View[T]) Axes() int { return v.layout.axes() }

// Dim returns the length of an axis. It panics if there is no such axis.
func (v View[T]) Dim(axis int) int { return v.layout.dim(axis) }

// Len returns the number of elements.
func (v View[T]) Len() int { return v.layout.size() }

// At returns the address of an element. It panics, and so a kernel faults, unless there is
// one index for each axis and each is within its own axis.
func (v View[T]) At(index ...int) *T {
	if len(index) != v.Axes() {
		panic("array: the number of indexes is not the number of axes")
	}
	offset := 0
	for axis, i := range index {
		checkIndex(i, v.layout.shape[axis])
		offset += i * v.layout.strides[axis]
	}
	return &v.data[offset]
}

package array

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// MaxAxes is the most axes that an array can have.
const MaxAxes = 8

// A layout is the shape and the strides of an array. Strides count elements
// and are never negative. The zero layout has one axis, of length 0.
type layout struct {
	last    int // the last axis: -1 for a scalar
	shape   [MaxAxes]int
	strides [MaxAxes]int
}

func (l layout) axes() int { return l.last + 1 }

func (l layout) dim(axis int) int {
	checkIndex(axis, l.axes())
	return l.shape[axis]
}

func (l layout) stride(axis int) int {
	checkIndex(axis, l.axes())
	return l.strides[axis]
}

func (l layout) size() int {
	n := 1
	for axis := range l.axes() {
		n *= l.shape[axis]
	}
	return n
}

// checkIndex panics in Go's own words unless 0 <= i < n. A kernel cannot format a
// message, so it indexes a slice whose elements take no room.
func checkIndex(i, n int) {
	var nothing [math.MaxInt]struct{}
	_ = nothing[:n][i]
}

// rowMajor returns the layout in which the last axis varies fastest and there are no gaps.
func rowMajor(op string, shape []int) (layout, error) {
	if len(shape) > MaxAxes {
		return layout{}, invalid(op, "shape %s has more than %d axes", tuple(shape), MaxAxes)
	}
	l := layout{last: len(shape) - 1}
	stride := 1
	for axis, n := range slices.Backward(shape) {
		if n < 0 {
			return layout{}, invalid(op, "shape %s has a negative length", tuple(shape))
		}
		if n > 0 && stride > math.MaxInt/n {
			return layout{}, invalid(op, "shape %s has more elements than an int can count", tuple(shape))
		}
		l.shape[axis], l.strides[axis] = n, stride
		stride *= max(n, 1)
	}
	return l, nil
}

func (l *layout) dims() []int { return l.shape[:l.axes()] }

// span returns the number of elements from the first of the layout to its last, gaps included.
func (l layout) span() int {
	if l.size() == 0 {
		return 0
	}
	n := 1
	for axis := range l.axes() {
		n += (l.shape[axis] - 1) * l.strides[axis]
	}
	return n
}

// contiguous reports whether the layout is row-major with no gaps.
func (l layout) contiguous() bool {
	if l.size() == 0 {
		return true
	}
	want := 1
	for axis, n := range slices.Backward(l.dims()) {
		if n > 1 && l.strides[axis] != want {
			return false
		}
		want *= n
	}
	return true
}

// without returns the layout that is left when an axis is dropped.
func (l layout) without(axis int) layout {
	copy(l.shape[axis:], l.shape[axis+1:])
	copy(l.strides[axis:], l.strides[axis+1:])
	l.shape[MaxAxes-1], l.strides[MaxAxes-1] = 0, 0
	l.last--
	return l
}

// with returns the layout with one more axis, at the end.
func (l layout) with(n, stride int) layout {
	l.last++
	l.shape[l.last], l.strides[l.last] = n, stride
	return l
}

// merged returns a layout with the fewest axes that visits the same elements in the same order.
func (l layout) merged() layout {
	m := layout{last: -1}
	for axis, n := range l.dims() {
		switch stride := l.strides[axis]; {
		case n == 1:
		case m.last >= 0 && m.strides[m.last] == n*stride:
			m.shape[m.last] *= n
			m.strides[m.last] = stride
		default:
			m = m.with(n, stride)
		}
	}
	return m
}

// reshaped gives to, a row-major layout of as many elements as l, the strides with which it
// visits l's elements in l's order. There are such strides if each of l's evenly
// spaced runs is a whole number of the new axes.
func (l layout) reshaped(to layout) (layout, bool) {
	if l.contiguous() {
		return to, true
	}
	runs := l.merged()
	run, used := runs.last, 1
	for axis, n := range slices.Backward(to.dims()) {
		if used == runs.shape[run] && run > 0 {
			run, used = run-1, 1
		}
		to.strides[axis] = runs.strides[run] * used
		used *= n
		if runs.shape[run]%used != 0 {
			return layout{}, false
		}
	}
	return to, true
}

// tuple writes a shape as Python does.
func tuple(shape []int) string {
	if len(shape) == 1 {
		return fmt.Sprintf("(%d,)", shape[0])
	}
	parts := make([]string, len(shape))
	for i, n := range shape {
		parts[i] = strconv.Itoa(n)
	}
	return "(" + strings.Join(parts, ", ") + ")"
}

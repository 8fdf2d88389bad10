package array

import (
	"fmt"
	"slices"
)

// These methods do the work of Array's views, which needs no element type. Each changes the layout in place.

func (l *layout) slice(axis, lo, hi int) (offset int) {
	if lo < 0 || hi < lo || hi > l.dim(axis) {
		panic(fmt.Sprintf("array: slice bounds [%d:%d] out of range for axis %d of shape %s", lo, hi, axis, tuple(l.dims())))
	}
	l.shape[axis] = hi - lo
	return lo * l.strides[axis]
}

func (l *layout) thin(axis, step int) {
	if step <= 0 {
		panic(fmt.Sprintf("array: step %d is not positive", step))
	}
	if n := l.dim(axis); n > step {
		l.shape[axis] = (n-1)/step + 1
		l.strides[axis] *= step
	} else {
		l.shape[axis] = min(n, 1)
	}
}

func (l *layout) pick(axis, i int) (offset int) {
	if i < 0 || i >= l.dim(axis) {
		panic(fmt.Sprintf("array: index %d out of range for axis %d of shape %s", i, axis, tuple(l.dims())))
	}
	offset = i * l.strides[axis]
	*l = l.without(axis)
	return offset
}

func (l *layout) reshape(shape []int) error {
	const op = "array.Reshape"
	to, err := rowMajor(op, shape)
	if err != nil {
		return err
	}
	if to.size() != l.size() {
		return invalid(op, "cannot reshape %s to %s", tuple(l.dims()), tuple(shape))
	}
	to, ok := l.reshaped(to)
	if !ok {
		return invalid(op, "cannot reshape %s with strides %s to %s without a copy",
			tuple(l.dims()), tuple(l.strides[:l.axes()]), tuple(shape))
	}
	*l = to
	return nil
}

func (l *layout) permute(order []int) error {
	to := layout{last: -1}
	for k, axis := range order {
		if len(order) != l.axes() || axis < 0 || axis >= l.axes() || slices.Contains(order[:k], axis) {
			break
		}
		to = to.with(l.shape[axis], l.strides[axis])
	}
	if to.axes() != l.axes() || len(order) != l.axes() {
		return invalid("array.Permute", "%s is not an order of the axes of shape %s", tuple(order), tuple(l.dims()))
	}
	*l = to
	return nil
}

func (l *layout) broadcast(shape []int) error {
	const op = "array.Broadcast"
	to, err := rowMajor(op, shape)
	if err != nil {
		return err
	}
	to.strides = [MaxAxes]int{}
	added := len(shape) - l.axes()
	for axis, n := range l.dims() {
		if added < 0 || n != 1 && n != shape[added+axis] {
			return invalid(op, "cannot broadcast %s to %s", tuple(l.dims()), tuple(shape))
		}
		if n == shape[added+axis] {
			to.strides[added+axis] = l.strides[axis]
		}
	}
	*l = to
	return nil
}

func (l *layout) reverse() {
	slices.Reverse(l.shape[:l.axes()])
	slices.Reverse(l.strides[:l.axes()])
}

// extent returns the elements from the layout's first, which is at offset, to its last.
func (l *layout) extent(offset int) (lo, hi int) {
	if l.size() == 0 {
		return 0, 0
	}
	return offset, offset + l.span()
}

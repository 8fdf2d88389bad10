package array

import (
	"cmp"
	"reflect"
	"slices"

	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/internal/device"
)

// Map sets each element of dst to f of the same element of x. The shapes are equal; see [Array.Broadcast].
// dst may be the very same view as a source, and must not overlap it otherwise.
//
// f is compiled for the GPU, so the caller's package needs the line "//go:generate go tool gouda gen".
// It is a named function, or a literal that captures nothing. [MapWith] takes values at run time.
func Map[D, X any](s *cuda.Stream, dst Array[D], x Array[X], f func(X) D) error {
	return mapViews("array.Map", s, dst, x, absent(dst), absent(dst), func1[D, X](f))
}

// Map2 is [Map] with two sources.
func Map2[D, X, Y any](s *cuda.Stream, dst Array[D], x Array[X], y Array[Y], f func(X, Y) D) error {
	return mapViews("array.Map2", s, dst, x, y, absent(dst), func2[D, X, Y](f))
}

// Map3 is [Map] with three sources.
func Map3[D, X, Y, Z any](s *cuda.Stream, dst Array[D], x Array[X], y Array[Y], z Array[Z], f func(X, Y, Z) D) error {
	return mapViews("array.Map3", s, dst, x, y, z, func3[D, X, Y, Z](f))
}

// MapWith is [Map] with a method for its function. m's fields may be numbers, and slices from
// [cuda.Buffer.ForKernel] that do not overlap dst.
func MapWith[D, X any, M interface{ Map(X) D }](s *cuda.Stream, dst Array[D], x Array[X], m M) error {
	const op = "array.MapWith"
	if err := checkFields(op, s, untypedOf(dst), m); err != nil {
		return err
	}
	return mapViews(op, s, dst, x, absent(dst), absent(dst), method1[D, X, M]{m})
}

// Map2With is [MapWith] with two sources.
func Map2With[D, X, Y any, M interface{ Map(X, Y) D }](s *cuda.Stream, dst Array[D], x Array[X], y Array[Y], m M) error {
	const op = "array.Map2With"
	if err := checkFields(op, s, untypedOf(dst), m); err != nil {
		return err
	}
	return mapViews(op, s, dst, x, y, absent(dst), method2[D, X, Y, M]{m})
}

// Map3With is [MapWith] with three sources.
func Map3With[D, X, Y, Z any, M interface{ Map(X, Y, Z) D }](s *cuda.Stream, dst Array[D], x Array[X], y Array[Y], z Array[Z], m M) error {
	const op = "array.Map3With"
	if err := checkFields(op, s, untypedOf(dst), m); err != nil {
		return err
	}
	return mapViews(op, s, dst, x, y, z, m)
}

// A mapper is any of the functions that the kernels take. One with fewer sources has none for the others.
type mapper[D, X, Y, Z any] interface{ Map(X, Y, Z) D }

type (
	none = struct{}

	func1[D, X any]       func(X) D
	func2[D, X, Y any]    func(X, Y) D
	func3[D, X, Y, Z any] func(X, Y, Z) D

	method1[D, X any, M interface{ Map(X) D }]       struct{ m M }
	method2[D, X, Y any, M interface{ Map(X, Y) D }] struct{ m M }
)

func (f func1[D, X]) Map(x X, _, _ none) D           { return f(x) }
func (f func2[D, X, Y]) Map(x X, y Y, _ none) D      { return f(x, y) }
func (f func3[D, X, Y, Z]) Map(x X, y Y, z Z) D      { return f(x, y, z) }
func (w method1[D, X, M]) Map(x X, _, _ none) D      { return w.m.Map(x) }
func (w method2[D, X, Y, M]) Map(x X, y Y, _ none) D { return w.m.Map(x, y) }

// absent returns a source that has a's shape, and no memory.
func absent[T any](a Array[T]) Array[none] {
	return Array[none]{layout: layout{last: a.layout.last, shape: a.layout.shape}}
}

func mapViews[D, X, Y, Z any, M mapper[D, X, Y, Z]](op string, s *cuda.Stream, dst Array[D], x Array[X], y Array[Y], z Array[Z], m M) (err error) {
	defer note(s, &err)
	if err := checkMap(op, s, untypedOf(dst), untypedOf(x), untypedOf(y), untypedOf(z)); err != nil || dst.Len() == 0 {
		return err
	}
	axes := axesOf(dst.layout, x.layout, y.layout)
	for i := range axes {
		axes[i].z = z.layout.strides[i]
	}
	axes = simplify(axes, byDst)
	flat := offsets{dst: 1, x: min(sizeOf[X](), 1), y: min(sizeOf[Y](), 1), z: min(sizeOf[Z](), 1)}
	if len(axes) == 0 || len(axes) == 1 && axes[0].offsets == flat {
		return device.OnBehalfOf(op, launchMapFlat(s, cuda.Over(dst.Len()), dst.data, x.data, y.data, z.data, m))
	}
	p, grid := newPatches(axes, itemsAtOnce[X, Y, Z](), (*device.Stream)(s).IsGPU())
	return device.OnBehalfOf(op, launchMapPatches(s, grid, dst.data, x.data, y.data, z.data, p, m))
}

// checkMap refuses operands that a map cannot take.
func checkMap(op string, s *cuda.Stream, dst, x, y, z untyped) error {
	if err := cmp.Or(checkSource(op, dst, x), checkSource(op, dst, y), checkSource(op, dst, z), checkDst(op, dst, dst.layout.dims())); err != nil {
		return err
	}
	if dst.layout.size() == 0 {
		return cmp.Or(checkIdle(op, s, dst.span, x.span), checkIdle(op, s, y.span, z.span))
	}
	return nil
}

// checkSource refuses a source that a map cannot read while it writes dst.
func checkSource(op string, dst, src untyped) error {
	switch {
	case !slices.Equal(dst.layout.dims(), src.layout.dims()):
		return invalid(op, "the destination has shape %s, but a source has shape %s; Broadcast gives a source more axes or longer ones",
			dst.shapeText(), src.shapeText())
	case overlap(dst, src) && !isSameView(dst, src):
		return invalid(op, "the destination, of shape %s, overlaps a source and is not the very same view", dst.shapeText())
	}
	return nil
}

// isSameView reports whether each index names the same bytes in two arrays of one shape.
func isSameView(a, b untyped) bool {
	for axis, n := range a.layout.dims() {
		if n > 1 && a.layout.strides[axis] != b.layout.strides[axis] {
			return false
		}
	}
	return a.elementSize() == b.elementSize() && address(a.span) == address(b.span)
}

// checkFields refuses a value that has a buffer which dst overlaps.
func checkFields[V any](op string, s *cuda.Stream, dst untyped, v V) (err error) {
	defer note(s, &err)
	for _, span := range device.SpansBehind(v) {
		if overlap(dst, untyped{span, reflect.TypeFor[byte](), layout{last: -1}.with(span.Size, 1)}) {
			return invalid(op, "the destination, of shape %s, overlaps a buffer among the fields of %T", dst.shapeText(), v)
		}
	}
	return nil
}

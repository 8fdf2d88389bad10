package array

import (
	"cmp"

	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/internal/device"
)

// Upload allocates a row-major array that holds src, which must have as many elements as the shape.
func Upload[T any](s *cuda.Stream, src []T, shape ...int) (_ Array[T], err error) {
	defer note(s, &err)
	const op = "array.Upload"
	l, err := rowMajor(op, shape)
	if err == nil {
		err = checkSlice(op, l, len(src))
	}
	if err != nil {
		return Array[T]{}, err
	}
	data, err := cuda.Upload(s, src)
	if err != nil {
		return Array[T]{}, device.OnBehalfOf(op, err)
	}
	return Array[T]{data, l}, nil
}

// Download waits, and returns src's elements in row-major order.
func Download[T any](s *cuda.Stream, src Array[T]) (values []T, err error) {
	defer note(s, &err)
	err = packed("array.Download", s, untypedOf(src), func(p device.Span) error {
		values, err = cuda.Download(s, cuda.Buffer[T](device.BufferOf[T](p.Allocation, p.Offset, src.Len())))
		return err
	})
	return values, err
}

// CopyTo waits, and copies a's elements to dst in row-major order. The lengths must match.
func (a Array[T]) CopyTo(s *cuda.Stream, dst []T) error {
	return copyTo(s, untypedOf(a), device.Bytes(dst), len(dst))
}

func copyTo(s *cuda.Stream, a untyped, dst []byte, n int) (err error) {
	defer note(s, &err)
	const op = "array.CopyTo"
	if err := checkSlice(op, a.layout, n); err != nil {
		return err
	}
	return packed(op, s, a, func(p device.Span) error { return elementsIn[byte](p).CopyTo(s, dst) })
}

// CopyFrom sets a's elements, in row-major order, to src, which is the caller's again on
// return. The lengths must match.
func (a Array[T]) CopyFrom(s *cuda.Stream, src []T) error {
	return copyFrom(s, untypedOf(a), device.Bytes(src), len(src))
}

func copyFrom(s *cuda.Stream, a untyped, src []byte, n int) (err error) {
	defer note(s, &err)
	const op = "array.CopyFrom"
	if err := cmp.Or(checkSlice(op, a.layout, n), checkDst(op, a, a.layout.dims())); err != nil {
		return err
	}
	if a.layout.contiguous() {
		return device.OnBehalfOf(op, elementsIn[byte](a.span).CopyFrom(s, src))
	}
	return withTwin(op, s, a, func(twin untyped) error {
		if err := elementsIn[byte](twin.span).CopyFrom(s, src); err != nil {
			return err
		}
		return copyView(op, s, a, twin)
	})
}

// packed calls f with a span that holds a's elements in row-major order.
func packed(op string, s *cuda.Stream, a untyped, f func(device.Span) error) error {
	if a.layout.contiguous() {
		return device.OnBehalfOf(op, f(a.span))
	}
	return withTwin(op, s, a, func(twin untyped) error {
		if err := copyView(op, s, twin, a); err != nil {
			return err
		}
		return f(twin.span)
	})
}

// withTwin lends f, which moves data to or from the host, a row-major array of a's shape.
func withTwin(op string, s *cuda.Stream, a untyped, f func(untyped) error) error {
	if err := (*device.Stream)(s).Immediate(op, a.span.Resource()); err != nil {
		return err
	}
	return withWorkspace(op, s, func(w *workspace) error {
		twin, err := w.temporary(a.element, a.layout.dims()...)
		if err != nil {
			return err
		}
		return device.OnBehalfOf(op, f(twin))
	})
}

func checkSlice(op string, l layout, n int) error {
	if l.size() != n {
		return invalid(op, "the array has shape %s, but the slice has shape (%d,)", tuple(l.dims()), n)
	}
	return nil
}

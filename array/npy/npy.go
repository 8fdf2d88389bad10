// Package npy reads and writes arrays in NumPy's .npy format, so that they move to and from Python.
package npy

import (
	"errors"
	"fmt"
	"io"
	"math"
	"reflect"
	"slices"
	"strings"

	"github.com/gouda-gpu/gouda/array"
	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/internal/device"
	"github.com/gouda-gpu/gouda/kernel"
)

// Read reads one array from r, and nothing past it. The file's element type
// must be T, in either byte order. A file in Fortran order gives a column-major array.
func Read[T array.Element](s *cuda.Stream, r io.Reader) (array.Array[T], error) {
	const op = "npy.Read"
	want, err := typeName[T](op)
	if err != nil {
		return array.Array[T]{}, err
	}
	h, err := readHeader(op+": header", r)
	if err != nil {
		return array.Array[T]{}, err
	}
	found, shape := h.descr, h.shape
	if strings.TrimLeft(found, "<>|=") != want[1:] {
		return array.Array[T]{}, device.Errorf(device.ErrInvalid, op, "the file's elements are '%s', but %v is '%s'", found, reflect.TypeFor[T](), want)
	}
	elementSize := int(reflect.TypeFor[T]().Size())
	size := elementSize
	for _, n := range shape {
		if len(shape) > array.MaxAxes || n < 0 || n > 0 && size > math.MaxInt/n {
			return array.Array[T]{}, device.Errorf(device.ErrInvalid, op,
				"shape %v has over %d axes, a negative length, or more bytes than an int can count", shape, array.MaxAxes)
		}
		size *= n
	}
	// Memory grows with what is read, whatever the header claims.
	data, err := io.ReadAll(io.LimitReader(r, int64(size)))
	if err == nil && len(data) < size {
		err = io.ErrUnexpectedEOF
	}
	if err != nil {
		return array.Array[T]{}, fmt.Errorf("%s: after %d of the %d bytes of shape %v: %w", op, len(data), size, shape, err)
	}
	switch partSize := elementSize; {
	case want[1] == 'b':
		for i, b := range data {
			data[i] = min(b, 1)
		}
	case found[0] == '>':
		if want[1] == 'c' {
			partSize /= 2
		}
		for part := range slices.Chunk(data, partSize) {
			slices.Reverse(part)
		}
	}
	values := make([]T, size/elementSize)
	copy(device.Bytes(values), data)
	if !h.fortran {
		return array.Upload(s, values, shape...)
	}
	slices.Reverse(shape)
	a, err := array.Upload(s, values, shape...)
	return a.T(), err
}

// Write waits, and writes src to w. As with numpy.save, a column-major
// array is written in Fortran order, and any other in C order.
func Write[T array.Element](s *cuda.Stream, w io.Writer, src array.Array[T]) error {
	const op = "npy.Write"
	descr, err := typeName[T](op)
	if err != nil {
		return err
	}
	h := header{descr: descr, shape: src.Shape()}
	if !src.IsContiguous() && src.T().IsContiguous() {
		src, h.fortran = src.T(), true
	}
	values, err := array.Download(s, src)
	if err != nil {
		return err
	}
	if _, err = w.Write(h.encode()); err == nil {
		_, err = w.Write(device.Bytes(values))
	}
	if err != nil {
		return fmt.Errorf("%s: %w", op, err)
	}
	return nil
}

// typeName returns NumPy's name for T, such as <f4.
func typeName[T array.Element](op string) (string, error) {
	t := reflect.TypeFor[T]()
	order, letter := "<", "f"
	switch kind := t.Kind(); {
	case t == reflect.TypeFor[kernel.BFloat16]():
		return "", device.Errorf(errors.ErrUnsupported, op, "the format has no type for BFloat16; convert it to float32")
	case kind == reflect.Bool:
		letter = "b"
	case kind <= reflect.Int64:
		letter = "i"
	case kind <= reflect.Uint64:
		letter = "u"
	case kind == reflect.Complex64 || kind == reflect.Complex128:
		letter = "c"
	}
	if t.Size() == 1 {
		order = "|"
	}
	return fmt.Sprint(order, letter, t.Size()), nil
}

// Package npy reads and writes arrays in NumPy's .npy format, so that they move to and from Python.
//
// [Write] makes a file for numpy.load from any view. [Read] takes one from numpy.save, and gives an [array.Array] of the
// same shape on the stream's device:
//
//	weights, err := npy.Read[float32](s, file)
//
// Nothing is converted, so ask for the element type that the file has, and then call [array.Convert].
// Several arrays may follow each other in one file. An .npz file is a zip of .npy files, which package archive/zip opens.
package npy

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"reflect"
	"slices"
	"strings"

	"github.com/gouda-gpu/gouda/array"
	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/internal/device"
	"github.com/gouda-gpu/gouda/kernel"
)

// bufferBytes bounds the host memory that Read and Write take.
const bufferBytes = 1 << 20

// Read reads one array from r, and nothing past it. The file's element type
// must be T, in either byte order. A file in Fortran order gives a column-major array.
// A shape that the device cannot hold is [cuda.ErrOutOfMemory], before any element is read.
func Read[T array.Element](s *cuda.Stream, r io.Reader) (_ array.Array[T], err error) {
	const op = "npy.Read"
	defer note(s, &err)
	want, err := typeName[T](op)
	if err = cmp.Or(err, (*device.Stream)(s).Immediate(op)); err != nil {
		return array.Array[T]{}, err
	}
	h, err := readHeader(op+": header", r)
	if err != nil {
		return array.Array[T]{}, err
	}
	if strings.TrimLeft(h.descr, "<>|=") != want[1:] {
		return array.Array[T]{}, device.Errorf(device.ErrInvalid, op, "the file's elements are '%s', but %v is '%s'", h.descr, reflect.TypeFor[T](), want)
	}
	stored := slices.Clone(h.shape)
	if h.fortran {
		slices.Reverse(stored)
	}
	a, err := array.Make[T](s, stored...)
	if err != nil {
		return a, device.OnBehalfOf(fmt.Sprintf("%s: shape %v", op, h.shape), err)
	}
	if err := readElements(s, a.Buffer(), r, h.descr); err != nil {
		_ = a.Free() // err says more
		return array.Array[T]{}, fmt.Errorf("%s: shape %v: %w", op, h.shape, err)
	}
	if h.fortran {
		return a.T(), nil
	}
	return a, nil
}

func readElements[T array.Element](s *cuda.Stream, dst cuda.Buffer[T], r io.Reader, descr string) error {
	buffer, size := newBuffer[T](dst.Len()), int(reflect.TypeFor[T]().Size())
	for at := 0; at < dst.Len(); at += len(buffer) {
		buffer = buffer[:min(len(buffer), dst.Len()-at)]
		data := device.Bytes(buffer)
		if n, err := io.ReadFull(r, data); err != nil {
			if errors.Is(err, io.EOF) {
				err = io.ErrUnexpectedEOF
			}
			return fmt.Errorf("after %d of its %d bytes: %w", at*size+n, dst.Len()*size, err)
		}
		normalize(data, descr, size)
		if err := dst.Slice(at, at+len(buffer)).CopyFrom(s, buffer); err != nil {
			return err
		}
	}
	return nil
}

// normalize turns a file's elements into Go's: little-endian, and 0 or 1 for a bool.
func normalize(data []byte, descr string, size int) {
	switch {
	case strings.Contains(descr, "b"):
		for i, b := range data {
			data[i] = min(b, 1)
		}
	case descr[0] == '>':
		if strings.Contains(descr, "c") {
			size /= 2
		}
		for part := range slices.Chunk(data, size) {
			slices.Reverse(part)
		}
	}
}

// note keeps a call's error for the Do that s may belong to.
func note(s *cuda.Stream, err *error) { *err = (*device.Stream)(s).Note(*err) }

func newBuffer[T any](elements int) []T {
	return make([]T, min(elements, bufferBytes/int(reflect.TypeFor[T]().Size())))
}

// Write waits, and writes src to w. As with numpy.save, a column-major
// array is written in Fortran order, and any other in C order.
func Write[T array.Element](s *cuda.Stream, w io.Writer, src array.Array[T]) (err error) {
	const op = "npy.Write"
	defer note(s, &err)
	descr, err := typeName[T](op)
	if err != nil {
		return err
	}
	// Nothing is written for an array that cannot be downloaded.
	stream := (*device.Stream)(s)
	if err := stream.Check(op, device.Buffer[T](src.Buffer()).Span().Resource()); err != nil {
		return err
	}
	if err := stream.Wait(op); err != nil {
		return err
	}
	h := header{descr: descr, shape: src.Shape()}
	if !src.IsContiguous() && src.T().IsContiguous() {
		src, h.fortran = src.T(), true
	}
	if _, err = w.Write(h.encode()); err == nil {
		err = writeElements(s, w, src, newBuffer[T](src.Len()))
	}
	if err != nil {
		return fmt.Errorf("%s: %w", op, err)
	}
	return nil
}

// writeElements cuts src along its first axes until the pieces fit the buffer.
func writeElements[T any](s *cuda.Stream, w io.Writer, src array.Array[T], buffer []T) error {
	if src.Len() <= len(buffer) {
		err := src.CopyTo(s, buffer[:src.Len()])
		if err == nil {
			_, err = w.Write(device.Bytes(buffer[:src.Len()]))
		}
		return err
	}
	n := src.Dim(0)
	if n == 1 {
		return writeElements(s, w, src.Index(0, 0), buffer)
	}
	step := max(len(buffer)/(src.Len()/n), 1)
	for i := 0; i < n; i += step {
		if err := writeElements(s, w, src.Slice(0, i, min(i+step, n)), buffer); err != nil {
			return err
		}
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

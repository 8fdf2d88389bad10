package array

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"reflect"
	"slices"
	"strings"

	"codeberg.org/sbinet/npyio/npy"

	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/internal/device"
)

// ReadNPY reads one array in NumPy's .npy format, and nothing past it. The file's element type
// must be T, in either byte order. A file in Fortran order gives a column-major array.
func ReadNPY[T Element](s *cuda.Stream, r io.Reader) (Array[T], error) {
	const op = "array.ReadNPY"
	want, err := npyType[T](op)
	if err != nil {
		return Array[T]{}, err
	}
	header, err := readNPYHeader(r)
	if err != nil {
		return Array[T]{}, fmt.Errorf("%s: header: %w", op, err)
	}
	found, shape := strings.Trim(header.Descr.Type, "'"), header.Descr.Shape
	if strings.TrimLeft(found, "<>|=") != want[1:] {
		return Array[T]{}, invalid(op, "the file's elements are %s, but %v is '%s'", header.Descr.Type, reflect.TypeFor[T](), want)
	}
	l, err := rowMajor(op, shape)
	if err != nil {
		return Array[T]{}, err
	}
	size, err := device.SizeOf[T](op, l.size())
	if err != nil {
		return Array[T]{}, err
	}
	// Memory grows with what is read, whatever the header claims.
	data, err := io.ReadAll(io.LimitReader(r, int64(size)))
	if err == nil && len(data) < size {
		err = io.ErrUnexpectedEOF
	}
	if err != nil {
		return Array[T]{}, fmt.Errorf("%s: after %d of the %d bytes of shape %s: %w", op, len(data), size, tuple(shape), err)
	}
	switch f := formatOf[T](); {
	case f.class == boolean:
		for i, b := range data {
			data[i] = min(b, 1)
		}
	case found[0] == '>':
		for part := range slices.Chunk(data, f.size) {
			slices.Reverse(part)
		}
	}
	values := make([]T, l.size())
	copy(device.Bytes(values), data)
	if !header.Descr.Fortran {
		return Upload(s, values, shape...)
	}
	slices.Reverse(shape)
	a, err := Upload(s, values, shape...)
	return a.T(), err
}

// readNPYHeader hands the library a header of bounded size, since it allocates whatever length
// a file states, and turns its panics on malformed text into errors.
func readNPYHeader(r io.Reader) (header npy.Header, err error) {
	const mostBytes = 1 << 16
	start := make([]byte, 12) // the magic, the version, and a length of 2 or 4 bytes
	if _, err := io.ReadFull(r, start); err != nil {
		return header, err
	}
	if !bytes.HasPrefix(start, npy.Magic[:]) {
		return header, npy.ErrInvalidNumPyFormat
	}
	rest := int(binary.LittleEndian.Uint16(start[8:])) - 2
	if start[6] > 1 {
		rest = int(binary.LittleEndian.Uint32(start[8:]))
	}
	if start[6] == 3 {
		start[6] = 2 // they differ only in the encoding of the names of fields
	}
	if rest <= 0 || rest > mostBytes {
		return header, fmt.Errorf("its length is not between 1 and %d bytes", mostBytes)
	}
	text := make([]byte, rest)
	if _, err := io.ReadFull(r, text); errors.Is(err, io.EOF) {
		return header, io.ErrUnexpectedEOF
	} else if err != nil {
		return header, err
	}
	defer func() {
		if recover() != nil {
			err = errors.New("it is not a dictionary of descr, fortran_order and shape as NumPy writes one")
		}
	}()
	reader, err := npy.NewReader(bytes.NewReader(append(start, text...)))
	if err != nil {
		return header, err
	}
	return reader.Header, nil
}

// WriteNPY waits, and writes src in NumPy's .npy format. As with numpy.save, a column-major
// array is written in Fortran order, and any other in C order.
func WriteNPY[T Element](s *cuda.Stream, w io.Writer, src Array[T]) error {
	const op = "array.WriteNPY"
	descr, err := npyType[T](op)
	if err != nil {
		return err
	}
	shape, fortran := src.Shape(), "False"
	if !src.IsContiguous() && src.T().IsContiguous() {
		src, fortran = src.T(), "True"
	}
	values, err := Download(s, src)
	if err != nil {
		return err
	}
	// The library's writer knows neither Fortran order nor a shape for flat data.
	const prefix, alignment = 10, 64
	text := fmt.Sprintf("{'descr': '%s', 'fortran_order': %s, 'shape': %s, }", descr, fortran, tuple(shape))
	text += strings.Repeat(" ", alignment-1-(prefix+len(text))%alignment) + "\n"
	header := binary.LittleEndian.AppendUint16(slices.Concat(npy.Magic[:], []byte{1, 0}), uint16(len(text)))
	if _, err = w.Write(append(header, text...)); err == nil {
		_, err = w.Write(device.Bytes(values))
	}
	if err != nil {
		return fmt.Errorf("%s: %w", op, err)
	}
	return nil
}

// npyType returns NumPy's name for T, such as <f4.
func npyType[T Element](op string) (string, error) {
	f := formatOf[T]()
	if f.class == brain {
		return "", device.Errorf(errors.ErrUnsupported, op, ".npy has no type for BFloat16; convert it to float32")
	}
	order, letter := "<", map[class]string{unsigned: "u", signed: "i", boolean: "b"}[f.class]
	if f.size == 1 {
		order = "|"
	}
	if f.parts == 2 {
		letter = "c"
	}
	return fmt.Sprint(order, cmp.Or(letter, "f"), sizeOf[T]()), nil
}

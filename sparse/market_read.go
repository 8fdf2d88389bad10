package sparse

import (
	"errors"
	"fmt"
	"io"
	"math"
	"math/cmplx"
	"strings"
	"unsafe"

	"github.com/gouda-gpu/gouda/internal/bindings/scalars"
	"github.com/gouda-gpu/gouda/internal/device"
)

// ParseError says what is wrong with a Matrix Market file, and where.
type ParseError struct {
	Line int // from 1, in the uncompressed text
	Err  error
}

// Error returns the line number and the cause.
func (e *ParseError) Error() string { return fmt.Sprintf("line %d: %v", e.Line, e.Err) }

// Unwrap returns the cause.
func (e *ParseError) Unwrap() error { return e.Err }

// ReadMatrixMarket reads a Matrix Market file, plain or gzipped, of any format,
// field and symmetry. A complex file needs a complex T.
//
// The triangle that a file leaves out is filled in, whichever it is. Repeated
// entries are summed, a pattern's entries are 1, and the array format's zeros
// are not stored. Memory is taken for what the file holds, never for what its
// header claims, so a file may have at most 2²² rows, plus 64 for each entry.
// Every error is a [*ParseError]. It matches [cuda.ErrOutOfMemory] if the process cannot hold the matrix.
func ReadMatrixMarket[T Number](r io.Reader) (CSR[T], error) {
	in, err := newLineReader(r)
	if err != nil {
		return CSR[T]{}, &ParseError{1, err}
	}
	a, err := readMatrix[T](in)
	if err != nil {
		return CSR[T]{}, &ParseError{in.number, err}
	}
	return a, nil
}

func readMatrix[T Number](in *lineReader) (CSR[T], error) {
	h, err := readHeader(in)
	if err != nil {
		return CSR[T]{}, err
	}
	bits := scalars.Bits[T]()
	if h.field == fieldComplex && !scalars.IsComplex[T]() {
		return CSR[T]{}, fmt.Errorf("the matrix is complex, and cannot be read as float%d", bits)
	}
	b := builder[T]{header: h, bits: bits, words: h.entryWords(), row: h.firstRow(0)}
	for n := 0; ; n++ {
		words, err := in.nextFields()
		switch {
		case errors.Is(err, io.EOF) && n == h.entries:
			return b.matrix()
		case errors.Is(err, io.EOF):
			err = fmt.Errorf("the file is cut off: it ends after %d of its %d entries", n, h.entries)
		case err == nil && n == h.entries:
			err = fmt.Errorf("the header promises %d entries, but more follow: %s", n, quoteWords(words))
		case err == nil:
			err = b.add(words)
		}
		if err != nil {
			return CSR[T]{}, err
		}
	}
}

// builder gathers a file's entries.
type builder[T Number] struct {
	header
	bits     int
	words    []string
	row, col int          // the array format's next position
	blocks   [][]entry[T] // as given; one slice would leave a copy behind each time that it grew
	count    int          // of entries, with their mirror images

	lower, upper bool              // which triangles have been seen
	given        map[[2]int32]bool // the positions given; kept only once both triangles have been seen
}

func (b *builder[T]) add(words [][]byte) error {
	if len(words) != len(b.words) {
		return fmt.Errorf("expected an entry (%s), found %s", strings.Join(b.words, ", "), quoteWords(words))
	}
	i, j, words, err := b.position(words)
	if err != nil {
		return err
	}
	v, err := b.value(words)
	switch {
	case err != nil:
		return err
	case i == j && b.symmetry == skew && v != 0:
		return errors.New("a skew-symmetric matrix must have zeros on its diagonal")
	case i == j && b.symmetry == hermitian && imag(v) != 0:
		return errors.New("a hermitian matrix must have a real diagonal")
	case b.dense && v == 0:
		return nil
	}
	e := entry[T]{int32(i), int32(j), scalars.Narrow[T](v)}
	if b.isMirrored(e) {
		if err := b.checkTriangle(e.row, e.col); err != nil {
			return err
		}
		b.count++
	}
	const mostPerBlock = 1 << 16
	if n := len(b.blocks); n == 0 || len(b.blocks[n-1]) == cap(b.blocks[n-1]) {
		size := min(b.count+16, mostPerBlock)
		if err := device.CheckHostMemory("sparse", size*int(unsafe.Sizeof(e))); err != nil {
			return err
		}
		b.blocks = append(b.blocks, make([]entry[T], 0, size))
	}
	last := &b.blocks[len(b.blocks)-1]
	*last, b.count = append(*last, e), b.count+1
	return nil
}

func (b *builder[T]) isMirrored(e entry[T]) bool { return e.row != e.col && b.symmetry != general }

func (b *builder[T]) mirror(e entry[T]) entry[T] {
	switch b.symmetry {
	case skew:
		e.val = -e.val
	case hermitian:
		e.val = scalars.Narrow[T](cmplx.Conj(scalars.Widen(e.val)))
	}
	return entry[T]{e.col, e.row, e.val}
}

func (b *builder[T]) matrix() (CSR[T], error) {
	if err := checkRoom[T](b.rows, b.cols, b.count); err != nil {
		return CSR[T]{}, err
	}
	return assemble(b.rows, b.cols, func(visit func(entry[T])) {
		for _, block := range b.blocks {
			for _, e := range block {
				if visit(e); b.isMirrored(e) {
					visit(b.mirror(e))
				}
			}
		}
	}), nil
}

func (b *builder[T]) position(words [][]byte) (i, j int, rest [][]byte, err error) {
	if b.dense {
		if b.row == b.rows {
			b.col++
			b.row = b.firstRow(b.col)
		}
		b.row++
		return b.row - 1, b.col, words, nil
	}
	if i, err = parseCount("row", string(words[0])); err != nil {
		return 0, 0, nil, err
	}
	if j, err = parseCount("column", string(words[1])); err != nil {
		return 0, 0, nil, err
	}
	if i == 0 || j == 0 || i > b.rows || j > b.cols {
		return 0, 0, nil, fmt.Errorf("(%d, %d) is outside the %d×%d matrix, whose indexes count from 1", i, j, b.rows, b.cols)
	}
	return i - 1, j - 1, words[2:], nil
}

func (b *builder[T]) value(words [][]byte) (complex128, error) {
	parts := [2]float64{1, 0}
	for k, word := range words {
		v, err := parseReal(string(word), b.bits)
		if err != nil {
			return 0, err
		}
		if b.field == fieldInteger && (v != math.Trunc(v) || math.IsInf(v, 0)) {
			return 0, fmt.Errorf("%s is not a whole number, but the banner says integer", quote(string(word)))
		}
		parts[k] = v
	}
	return complex(parts[0], parts[1]), nil
}

// checkTriangle refuses an entry whose mirror image the file also gives: its
// writer may mean one value or the sum of two.
func (b *builder[T]) checkTriangle(i, j int32) error {
	b.lower, b.upper = b.lower || i > j, b.upper || i < j
	if !b.lower || !b.upper {
		return nil
	}
	if b.given == nil {
		b.given = map[[2]int32]bool{}
		for _, block := range b.blocks {
			for _, e := range block {
				b.given[[2]int32{e.row, e.col}] = true
			}
		}
	}
	if b.given[[2]int32{j, i}] {
		return fmt.Errorf("both (%d, %d) and (%d, %d) are given, but a %s file stores only one: if it holds the whole matrix, its banner should say general",
			j+1, i+1, i+1, j+1, b.symmetry)
	}
	b.given[[2]int32{i, j}] = true
	return nil
}

package sparse

import (
	"cmp"

	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/internal/device"
)

// A Matrix is a valid [CSR] in a device's memory.
type Matrix[T Number] struct {
	arg     CSRArg[T]
	indexes *indexState
}

// CSRArg is what a launcher takes where its kernel has a parameter of type CSR[T].
type CSRArg[T Number] struct {
	Rows, Cols int
	RowStart   cuda.Buffer[int32]
	Col        cuda.Buffer[int32]
	Val        cuda.Buffer[T]
}

// Upload validates a and copies it to the device of s.
func Upload[T Number](s *cuda.Stream, a CSR[T]) (_ *Matrix[T], err error) {
	defer note(s, &err)
	const op = "sparse.Upload"
	if err := a.Validate(); err != nil {
		return nil, device.OnBehalfOf(op, err)
	}
	m := &Matrix[T]{arg: CSRArg[T]{Rows: a.Rows, Cols: a.Cols}}
	if m.arg.RowStart, err = cuda.Upload(s, a.RowStart); err == nil {
		if m.arg.Col, err = cuda.Upload(s, a.Col); err == nil {
			m.arg.Val, err = cuda.Upload(s, a.Val)
		}
	}
	if err != nil {
		_ = m.Free() // the first error is the one to tell
		return nil, device.OnBehalfOf(op, err)
	}
	m.watchIndexes()
	m.indexes.checked.Store(checkOf(a))
	return m, nil
}

// Download waits for s and copies m to the host.
func Download[T Number](s *cuda.Stream, m *Matrix[T]) (_ CSR[T], err error) {
	defer note(s, &err)
	const op = "sparse.Download"
	if err := m.check(op); err != nil {
		return CSR[T]{}, err
	}
	a := CSR[T]{Rows: m.arg.Rows, Cols: m.arg.Cols}
	if a.RowStart, err = cuda.Download(s, m.arg.RowStart); err == nil {
		if a.Col, err = cuda.Download(s, m.arg.Col); err == nil {
			a.Val, err = cuda.Download(s, m.arg.Val)
		}
	}
	if err != nil {
		return CSR[T]{}, device.OnBehalfOf(op, err)
	}
	return a, nil
}

// Dims returns the number of rows and of columns.
func (m *Matrix[T]) Dims() (rows, cols int) { return m.arg.Rows, m.arg.Cols }

// Arg returns m's own buffers, to pass to a kernel, which may change them. After work that may have
// written the indexes, the next product waits for its stream and checks them again.
func (m *Matrix[T]) Arg() CSRArg[T] { return m.arg }

// Free frees m's buffers.
func (m *Matrix[T]) Free() error {
	if m == nil {
		return nil
	}
	return cmp.Or(m.arg.RowStart.Free(), m.arg.Col.Free(), m.arg.Val.Free())
}

func (m *Matrix[T]) check(op string) error {
	if m == nil || m.arg.RowStart.Len() == 0 {
		return device.Errorf(device.ErrInvalid, op, "the matrix is nil or was not made by Upload or Transpose")
	}
	return nil
}

func resource[T any](b cuda.Buffer[T]) *device.Resource { return device.Buffer[T](b).Span().Resource() }

// note keeps a public function's error for the Do that s may belong to.
func note(s *cuda.Stream, err *error) { *err = (*device.Stream)(s).Note(*err) }

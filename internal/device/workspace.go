package device

import (
	"cmp"
	"reflect"
)

const (
	workspaceBytes = 256 << 10 // what a stream keeps between calls; more is allocated and freed
	workspaceAlign = 128
)

// A Workspace hands out the temporary memory of one call of a library.
type Workspace struct {
	op     string
	stream *Stream
	rest   Span
	extra  []Span
}

// WithWorkspace calls f, and returns its error as op's. As with Scratch, f must not call it again.
func (s *Stream) WithWorkspace(op string, f func(*Workspace) error) error {
	w := new(Workspace)
	return s.FillWorkspace(op, w, func() error { return f(w) })
}

// FillWorkspace is WithWorkspace for a caller that has room for w, and so saves an allocation.
func (s *Stream) FillWorkspace(op string, w *Workspace, f func() error) error {
	return s.Note(s.Scratch(op, workspaceBytes, func(scratch Buffer[byte]) error {
		*w = Workspace{op: op, stream: s, rest: scratch.Span()}
		err := OnBehalfOf(op, f())
		for _, b := range w.extra {
			err = cmp.Or(err, b.Free(op))
		}
		return err
	}))
}

// Temporary returns n elements of unspecified contents, which last until the call ends.
func Temporary[T any](w *Workspace, n int) (Buffer[T], error) { return temporary[T](w, n, false) }

// Private is Temporary that holds nothing from another stream. It is for memory that a user's function
// fills: if that panics, the kernels behind it still run, and copy what was there to the user's buffers.
func Private[T any](w *Workspace, n int) (Buffer[T], error) { return temporary[T](w, n, true) }

func temporary[T any](w *Workspace, n int, private bool) (Buffer[T], error) {
	p, err := w.take(reflect.TypeFor[T](), n, private)
	if err != nil {
		return Buffer[T]{}, err
	}
	return BufferOf[T](p.Allocation, p.Offset, n), nil
}

// Temporary is the function of that name, for an element that is known at run time.
func (w *Workspace) Temporary(element reflect.Type, n int) (Span, error) {
	return w.take(element, n, false)
}

func (w *Workspace) take(element reflect.Type, n int, private bool) (Span, error) {
	size, err := checkedSize(w.op, element, n)
	if err != nil {
		return Span{}, err
	}
	if rest := w.rest; size <= rest.Size {
		used := (size + workspaceAlign - 1) / workspaceAlign * workspaceAlign
		w.rest = rest.Cut(used, rest.Size-used)
		return rest.Cut(0, size), nil
	}
	a, err := w.stream.newAllocation(w.op, size, true, private)
	if err != nil {
		return Span{}, err
	}
	p := Span{Allocation: a, Size: size}
	w.extra = append(w.extra, p)
	return p, nil
}

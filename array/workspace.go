package array

import (
	"reflect"

	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/internal/device"
)

// A workspace is one call, and its temporary memory.
type workspace struct {
	op     string
	stream *cuda.Stream
	memory device.Workspace
}

func withWorkspace(op string, s *cuda.Stream, f func(*workspace) error) error {
	w := &workspace{op: op, stream: s}
	return (*device.Stream)(s).FillWorkspace(op, &w.memory, func() error { return f(w) })
}

// temporary returns a row-major array, of unspecified contents, that lasts until the call ends.
func (w *workspace) temporary(element reflect.Type, shape ...int) (untyped, error) {
	l, err := rowMajor(w.op, shape)
	if err != nil {
		return untyped{}, err
	}
	span, err := w.memory.Temporary(element, l.size())
	return untyped{span, element, l}, err
}

// temporaryBuffer is temporary for n elements of a known type.
func temporaryBuffer[T any](w *workspace, n int) (cuda.Buffer[T], error) {
	data, err := device.Temporary[T](&w.memory, n)
	return cuda.Buffer[T](data), err
}

// toHost waits for the one value that compute leaves in a scalar.
func toHost[T Number](op string, s *cuda.Stream, compute func(w *workspace, dst untyped) error) (T, error) {
	return device.Receive(op, (*device.Stream)(s), func(dst device.Buffer[T]) error {
		return withWorkspace(op, s, func(w *workspace) error {
			return compute(w, untyped{dst.Span(), reflect.TypeFor[T](), layout{last: -1}})
		})
	})
}

// checkIdle refuses what a launch would, for a call that has no elements and so may make none.
func checkIdle(op string, s *cuda.Stream, a, b device.Span) error {
	return (*device.Stream)(s).Check(op, a.Resource(), b.Resource())
}

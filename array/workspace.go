package array

import (
	"cmp"

	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/internal/device"
)

const (
	scratchBytes = 256 << 10 // what a stream keeps between calls; more is allocated and freed
	scratchAlign = 128
)

// A workspace hands out the temporary memory of one call.
type workspace struct {
	op     string
	stream *cuda.Stream
	rest   device.Buffer[byte]
	extra  []device.Buffer[byte]
}

func withWorkspace(op string, s *cuda.Stream, f func(*workspace) error) error {
	return (*device.Stream)(s).Scratch(op, scratchBytes, func(scratch device.Buffer[byte]) error {
		w := workspace{op: op, stream: s, rest: scratch}
		err := device.OnBehalfOf(op, f(&w))
		for _, b := range w.extra {
			err = cmp.Or(err, b.Free(op))
		}
		return err
	})
}

// temporary returns a row-major array, of unspecified contents, that lasts until the call ends.
func temporary[T any](w *workspace, shape ...int) (Array[T], error) {
	l, err := rowMajor(w.op, shape)
	if err != nil {
		return Array[T]{}, err
	}
	size, err := device.SizeOf[T](w.op, l.size())
	if err != nil {
		return Array[T]{}, err
	}
	var bytes device.Buffer[byte]
	if size <= w.rest.Len() {
		bytes, w.rest = w.rest.Slice(0, size), w.rest.Slice(ceilDiv(size, scratchAlign)*scratchAlign, w.rest.Len())
	} else if bytes, err = device.MakeInternal[byte](w.op, (*device.Stream)(w.stream), size); err != nil {
		return Array[T]{}, err
	} else {
		w.extra = append(w.extra, bytes)
	}
	span := bytes.Span()
	return Array[T]{cuda.Buffer[T](device.BufferOf[T](span.Allocation, span.Offset, l.size())), l}, nil
}

// toHost waits for the one value that compute leaves in a scalar.
func toHost[T Number](op string, s *cuda.Stream, compute func(w *workspace, dst Array[T]) error) (T, error) {
	return device.Receive(op, (*device.Stream)(s), func(dst device.Buffer[T]) error {
		return withWorkspace(op, s, func(w *workspace) error { return compute(w, Array[T]{cuda.Buffer[T](dst), layout{last: -1}}) })
	})
}

// checkIdle refuses what a launch would, for a call that has no elements and so may make none.
func checkIdle(op string, s *cuda.Stream, a, b device.Span) error {
	return (*device.Stream)(s).Check(op, a.Resource(), b.Resource())
}

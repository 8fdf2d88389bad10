package device

import (
	"reflect"
	"unsafe"

	"github.com/gouda-gpu/gouda/internal/device/hostmem"
)

// A Buffer is a view of n elements of an allocation.
//
// Go compiles each method four times for each T, in every package that mentions the type, called
// or not. So what needs no T is a method of Span, and the rest are functions.
type Buffer[T any] struct {
	_          [0]*T // keeps it from converting to a Buffer of another element
	allocation *Allocation
	offset     int // in bytes
	n          int
}

// BufferOf returns the n elements that start offset bytes into a.
func BufferOf[T any](a *Allocation, offset, n int) Buffer[T] {
	return Buffer[T]{allocation: a, offset: offset, n: n}
}

// Cast views b as whole elements of another type, for which it must be aligned.
func Cast[T, From any](b Buffer[From]) Buffer[T] {
	return BufferOf[T](b.allocation, b.offset, b.Span().Size/ElementSize[T]())
}

// Len returns the number of elements.
func (b Buffer[T]) Len() int { return b.n }

// Span returns the buffer's bytes.
func (b Buffer[T]) Span() Span {
	return Span{Allocation: b.allocation, Offset: b.offset, Size: b.n * ElementSize[T]()}
}

// Host returns the elements, or nil if the host cannot reach them or they have been released.
// Inside a function queued with the buffer among its uses, they have not been.
func Host[T any](b Buffer[T]) []T {
	if ElementSize[T]() == 0 {
		return make([]T, b.n)
	}
	bytes := b.Span().Host()
	if len(bytes) == 0 {
		return nil
	}
	return unsafe.Slice((*T)(unsafe.Pointer(&bytes[0])), b.n)
}

// Slice returns elements lo to hi, and panics as slicing does.
func Slice[T any](b Buffer[T], lo, hi int) Buffer[T] {
	_ = make([]struct{}, b.n)[lo:hi] // Go's own check, with Go's own message
	return BufferOf[T](b.allocation, b.offset+lo*ElementSize[T](), hi-lo)
}

// Bytes views a slice of pointer-free elements as bytes.
func Bytes[T any](elements []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(elements))), len(elements)*ElementSize[T]())
}

// Make allocates n zeroed elements.
func Make[T any](op string, s *Stream, n int) (Buffer[T], error) {
	a, err := s.makeElements(op, reflect.TypeFor[T](), n)
	if err != nil {
		return Buffer[T]{}, err
	}
	return BufferOf[T](a, 0, n), nil
}

func (s *Stream) makeElements(op string, element reflect.Type, n int) (*Allocation, error) {
	size, err := checkedSize(op, element, n)
	if err != nil {
		return nil, err
	}
	a, err := s.newAllocation(op, size, false, true)
	if err != nil {
		return nil, err
	}
	if s.recording != nil { // each launch of the graph makes it anew
		if err := s.Fill(op, a.Whole(), []byte{0}); err != nil {
			_ = a.Free(op) // err says more
			return nil, err
		}
	}
	return a, nil
}

// Upload allocates a copy of src.
func Upload[T any](op string, s *Stream, src []T) (Buffer[T], error) {
	a, err := s.uploadElements(op, reflect.TypeFor[T](), Bytes(src))
	if err != nil {
		return Buffer[T]{}, err
	}
	return BufferOf[T](a, 0, len(src)), nil
}

func (s *Stream) uploadElements(op string, element reflect.Type, src []byte) (*Allocation, error) {
	if err := CheckPlain(op, element); err != nil {
		return nil, err
	}
	if err := s.Immediate(op); err != nil {
		return nil, err
	}
	a, err := s.allocate(op, len(src), false)
	if err != nil {
		return nil, err
	}
	if fresh := a.Whole().Host(); fresh != nil {
		hostmem.Copy(fresh, src) // no work can be using it yet
	} else if err := s.Upload(op, a.Whole(), src); err != nil {
		_ = a.Free(op) // err says more
		return nil, err
	} else {
		s.MarkInit(&a.Resource)
	}
	return a, nil
}

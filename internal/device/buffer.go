package device

import (
	"fmt"
	"math"
	"reflect"
	"sync"
	"unsafe"
)

// A Buffer is a view of n elements of an allocation.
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
	return BufferOf[T](b.allocation, b.offset, b.Span().Size/elementSize[T]())
}

func elementSize[T any]() int { return int(unsafe.Sizeof(*(*T)(nil))) }

// Len returns the number of elements.
func (b Buffer[T]) Len() int { return b.n }

// Span returns the buffer's bytes.
func (b Buffer[T]) Span() Span {
	return Span{Allocation: b.allocation, Offset: b.offset, Size: b.n * elementSize[T]()}
}

// Resource returns what work on the buffer must list as used: nil for the zero Buffer.
func (b Buffer[T]) Resource() *Resource { return b.Span().Resource() }

// Addr returns the buffer's address on a GPU.
func (b Buffer[T]) Addr() uint64 { return b.Span().Addr() }

// Host returns the elements, or nil if the host cannot reach them or they have been released.
// Inside a function queued with the buffer among its uses, they have not been.
func (b Buffer[T]) Host() []T {
	if elementSize[T]() == 0 {
		return make([]T, b.n)
	}
	bytes := b.Span().Host()
	if len(bytes) == 0 {
		return nil
	}
	return unsafe.Slice((*T)(unsafe.Pointer(&bytes[0])), b.n)
}

// Slice returns elements lo to hi, and panics as slicing does.
func (b Buffer[T]) Slice(lo, hi int) Buffer[T] {
	_ = make([]struct{}, b.n)[lo:hi] // Go's own check, with Go's own message
	return BufferOf[T](b.allocation, b.offset+lo*elementSize[T](), hi-lo)
}

// Free frees the whole allocation.
func (b Buffer[T]) Free(op string) error {
	switch a := b.allocation; {
	case a == nil:
		return nil
	case a.borrowed:
		return a.FreeAndWait(op)
	default:
		return a.Free(op)
	}
}

// Bytes views a slice of pointer-free elements as bytes.
func Bytes[T any](elements []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(elements))), len(elements)*elementSize[T]())
}

// Make allocates n zeroed elements.
func Make[T any](op string, s *Stream, n int) (Buffer[T], error) {
	size, err := SizeOf[T](op, n)
	if err != nil {
		return Buffer[T]{}, err
	}
	a, err := s.newAllocation(op, size, false, true)
	if err != nil {
		return Buffer[T]{}, err
	}
	if s.recording != nil {
		if err := s.Fill(op, a.Whole(), []byte{0}); err != nil {
			_ = a.Free(op) // err says more
			return Buffer[T]{}, err
		}
	}
	return BufferOf[T](a, 0, n), nil
}

// Upload allocates a copy of src.
func Upload[T any](op string, s *Stream, src []T) (Buffer[T], error) {
	size, err := SizeOf[T](op, len(src))
	if err == nil {
		err = s.Immediate(op)
	}
	if err != nil {
		return Buffer[T]{}, err
	}
	a, err := s.allocate(op, size, false)
	if err != nil {
		return Buffer[T]{}, err
	}
	if fresh := a.Whole().Host(); fresh != nil {
		copy(fresh, Bytes(src)) // no work can be using it yet
	} else if err := s.Upload(op, a.Whole(), Bytes(src)); err != nil {
		_ = a.Free(op) // err says more
		return Buffer[T]{}, err
	}
	s.noteBirth(a)
	return BufferOf[T](a, 0, len(src)), nil
}

// SizeOf checks that n elements of T can be put on a device, and returns their size.
func SizeOf[T any](op string, n int) (int, error) {
	if err := CheckElement[T](op); err != nil {
		return 0, err
	}
	size := elementSize[T]()
	if n < 0 {
		return 0, Errorf(ErrInvalid, op, "length %d is negative", n)
	}
	if size > 0 && n > math.MaxInt/size {
		// No device is that large, and no such length makes sense.
		return 0, Errorf(ErrOutOfMemory, op, "%w: the size of %d elements of %d bytes overflows", ErrInvalid, n, size)
	}
	return n * size, nil
}

// CheckElement refuses a type that holds pointers.
func CheckElement[T any](op string) error { return checkPlain(op, reflect.TypeFor[T]()) }

var pointerPaths sync.Map // from reflect.Type to the result of pointerPath

func checkPlain(op string, t reflect.Type) error {
	if isNumeric(t) {
		return nil
	}
	path, ok := pointerPaths.Load(t)
	if !ok {
		path, _ = pointerPaths.LoadOrStore(t, pointerPath(t, "it"))
	}
	if path != "" {
		return Errorf(ErrInvalid, op, "type %v cannot go to a device, because it holds pointers: %s", t, path)
	}
	return nil
}

func isNumeric(t reflect.Type) bool {
	return t.Kind() >= reflect.Bool && t.Kind() <= reflect.Complex128
}

// pointerPath says which part of a value of type t, known as name, holds a pointer, if any.
func pointerPath(t reflect.Type, name string) string {
	switch {
	case isNumeric(t) || t.Size() == 0:
		return ""
	case t.Kind() == reflect.Array:
		return pointerPath(t.Elem(), "an element of "+name)
	case t.Kind() == reflect.Struct:
		for field := range t.Fields() {
			if path := pointerPath(field.Type, "field "+field.Name); path != "" {
				return path
			}
		}
		return ""
	}
	return fmt.Sprintf("%s is a %v", name, t)
}

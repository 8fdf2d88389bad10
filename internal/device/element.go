package device

import (
	"fmt"
	"math"
	"reflect"
	"sync"
	"unsafe"
)

// ElementSize returns the bytes of a T.
func ElementSize[T any]() int { return int(unsafe.Sizeof(*(*T)(nil))) }

// SizeOf checks that n elements of T can be put on a device, and returns their size.
func SizeOf[T any](op string, n int) (int, error) { return checkedSize(op, reflect.TypeFor[T](), n) }

func checkedSize(op string, element reflect.Type, n int) (int, error) {
	if err := CheckPlain(op, element); err != nil {
		return 0, err
	}
	size := int(element.Size())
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
func CheckElement[T any](op string) error { return CheckPlain(op, reflect.TypeFor[T]()) }

var pointerPaths sync.Map // from reflect.Type to the result of pointerPath

// CheckPlain is CheckElement for a type that is known at run time.
func CheckPlain(op string, t reflect.Type) error {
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

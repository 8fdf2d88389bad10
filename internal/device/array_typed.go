package device

// A TypedArray is an Array whose texels are of type T.
type TypedArray[T any] struct {
	_     [0]*T // keeps it from converting to an array of another texel
	array Array
}

// Typed returns a, whose format is that of T.
func Typed[T any](a Array) TypedArray[T] { return TypedArray[T]{array: a} }

// Untyped is the reverse of Typed.
func (a TypedArray[T]) Untyped() Array { return a.array }

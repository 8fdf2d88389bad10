package device

import (
	"unsafe"

	"github.com/gouda-gpu/gouda/internal/texel"
)

// NewSurface makes a surface over the first level of a.
func NewSurface(op string, a Array, boundary texel.Boundary) (*Object, error) {
	a, err := a.forKernels(op)
	switch {
	case err != nil:
		return nil, err
	case boundary > texel.BoundaryZero:
		return nil, Errorf(ErrInvalid, op, "unknown boundary mode %d", int32(boundary))
	case !a.IsWhole():
		return nil, Errorf(ErrInvalid, op, "a surface covers a whole level of an array, not a region of size %v", a.size)
	case !FitsASurface(a.store.Shape):
		return nil, Errorf(ErrInvalid, op, "the limit for a 1-D surface is a Width of %d", maxLayerSide)
	case !a.store.Writable:
		return nil, Errorf(ErrInvalid, op, "the array was lent for reading only")
	}
	value := &texel.Surface{
		Geometry: a.store.Shape.Geometry(), Boundary: boundary,
		Width: uint32(a.size.X), Height: uint32(a.size.Y), Planes: uint32(a.size.Z),
	}
	if a.store.Shape.Cube {
		value.Geometry = texel.Rectangles
	}
	return newObject(op, "surface", a.resource, unsafe.Pointer(value), func(b Backend) (uint64, func() error, error) {
		release, err := b.NewSurface(a, value)
		return value.Handle, release, err
	})
}

package device

import (
	"unsafe"

	"github.com/gouda-gpu/gouda/driver"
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
	case !a.isWhole():
		return nil, Errorf(ErrInvalid, op, "a surface covers a whole level of an array, not a region of size %v", a.size)
	case !fitsASurface(a.store.shape):
		return nil, Errorf(ErrInvalid, op, "the limit for a 1-D surface is a Width of %d", maxLayerSide)
	case !a.store.writable:
		return nil, Errorf(ErrInvalid, op, "the array was lent for reading only")
	}
	value := &texel.Surface{
		Geometry: a.store.shape.Geometry(), Boundary: boundary,
		Width: uint32(a.size.X), Height: uint32(a.size.Y), Planes: uint32(a.size.Z),
	}
	if a.store.shape.Cube {
		value.Geometry = texel.Rectangles
	}
	return newObject(op, "surface", a.resource, unsafe.Pointer(value), func(onGPU bool) (uint64, func() error, error) {
		if !onGPU {
			image := imageOf(a.region(), a.format)
			value.Image = &image
			return 0, func() error { image.Data = nil; return nil }, nil
		}
		description := driver.CUDA_RESOURCE_DESC{ResType: driver.CU_RESOURCE_TYPE_ARRAY}
		description.Res.Array().HArray = a.store.handles[a.level]
		var handle driver.SurfObject
		err := driver.SurfObjectCreate(&handle, &description)
		value.Handle = uint64(handle)
		return value.Handle, func() error { return driver.SurfObjectDestroy(handle) }, err
	})
}

package kernel

import (
	"unsafe"

	"github.com/gouda-gpu/gouda/internal/intrinsic"
	"github.com/gouda-gpu/gouda/internal/texel"
)

// Texel is the types that a CUDA array holds: one, two or four channels.
type Texel interface {
	Sample |
		uint8 | [2]uint8 | [4]uint8 | int8 | [2]int8 | [4]int8 |
		uint16 | [2]uint16 | [4]uint16 | int16 | [2]int16 | [4]int16 |
		Float16 | [2]Float16 | [4]Float16
}

// Surface is a kernel parameter that reads and writes the texels of a CUDA
// array. Its launcher takes a *cuda.Surface[T], which says what an access
// outside the array does; by default it is a fault.
//
// Using a method that is for another shape of array is a fault. A cube's faces
// are layers, six to a cube. What a launch stores is sure to be seen by loads
// and textures only from the next launch on.
type Surface[T Texel] struct {
	_       [0]T
	surface texel.Surface
}

// Size returns the texels along each axis, with layers along Z.
func (s Surface[T]) Size() Dim3 {
	return Dim3{int(s.surface.Width), int(s.surface.Height), int(s.surface.Planes)}
}

// Load1D returns a texel of a 1-D array.
func (s Surface[T]) Load1D(x int) T { return s.load(texel.Row, x, 0, 0) }

// Load2D returns a texel of a 2-D array.
func (s Surface[T]) Load2D(x, y int) T { return s.load(texel.Rectangle, x, y, 0) }

// Load3D returns a texel of a 3-D array.
func (s Surface[T]) Load3D(x, y, z int) T { return s.load(texel.Volume, x, y, z) }

// Load1DLayer returns a texel of a layered 1-D array.
func (s Surface[T]) Load1DLayer(x, layer int) T { return s.load(texel.Rows, x, 0, layer) }

// Load2DLayer returns a texel of a layered 2-D array, or of a cube.
func (s Surface[T]) Load2DLayer(x, y, layer int) T { return s.load(texel.Rectangles, x, y, layer) }

// Store1D sets a texel of a 1-D array.
func (s Surface[T]) Store1D(x int, v T) { s.store(texel.Row, x, 0, 0, v) }

// Store2D sets a texel of a 2-D array.
func (s Surface[T]) Store2D(x, y int, v T) { s.store(texel.Rectangle, x, y, 0, v) }

// Store3D sets a texel of a 3-D array.
func (s Surface[T]) Store3D(x, y, z int, v T) { s.store(texel.Volume, x, y, z, v) }

// Store1DLayer sets a texel of a layered 1-D array.
func (s Surface[T]) Store1DLayer(x, layer int, v T) { s.store(texel.Rows, x, 0, layer, v) }

// Store2DLayer sets a texel of a layered 2-D array, or of a cube.
func (s Surface[T]) Store2DLayer(x, y, layer int, v T) { s.store(texel.Rectangles, x, y, layer, v) }

// place applies the boundary mode. The hardware's own modes would miss a
// coordinate past 32 bits, and its way to fault kills the context.
func (s Surface[T]) place(geometry texel.Geometry, x, y, z int) (at Dim3, ok bool) {
	if s.surface.Geometry != geometry {
		panic("surface used as a shape that it does not have")
	}
	size := s.Size()
	switch {
	case uint(x) < uint(size.X) && uint(y) < uint(size.Y) && uint(z) < uint(size.Z):
		return Dim3{x, y, z}, true
	case s.surface.Boundary == texel.BoundaryClamp:
		return Dim3{min(max(x, 0), size.X-1), min(max(y, 0), size.Y-1), min(max(z, 0), size.Z-1)}, true
	case s.surface.Boundary == texel.BoundaryFault:
		checkIndex(x, size.X)
		checkIndex(y, size.Y)
		checkIndex(z, size.Z)
	}
	return Dim3{}, false
}

// checkIndex panics as indexing does, with the values in its message.
func checkIndex(i, length int) {
	var nothing struct{}
	_ = unsafe.Slice(&nothing, length)[i]
}

func (s Surface[T]) onHost(at Dim3) *T {
	return (*T)(unsafe.Pointer(&s.surface.Image.From(at.X, at.Y, at.Z)[0]))
}

func (s Surface[T]) load(geometry texel.Geometry, x, y, z int) (v T) {
	at, ok := s.place(geometry, x, y, z)
	if !ok {
		return v
	}
	if !OnGPU() {
		return *s.onHost(at)
	}
	size, h := unsafe.Sizeof(v), s.surface.Handle
	switch x, y, z := int32(at.X)*int32(size), int32(at.Y), int32(at.Z); geometry {
	case texel.Row:
		return unpack[T](intrinsic.Load1D(size, h, x, y, z))
	case texel.Rectangle:
		return unpack[T](intrinsic.Load2D(size, h, x, y, z))
	case texel.Volume:
		return unpack[T](intrinsic.Load3D(size, h, x, y, z))
	case texel.Rows:
		return unpack[T](intrinsic.Load1DLayer(size, h, x, y, z))
	default:
		return unpack[T](intrinsic.Load2DLayer(size, h, x, y, z))
	}
}

func (s Surface[T]) store(geometry texel.Geometry, x, y, z int, v T) {
	at, ok := s.place(geometry, x, y, z)
	if !ok {
		return
	}
	if !OnGPU() {
		*s.onHost(at) = v
		return
	}
	w := pack(v)
	size, h := unsafe.Sizeof(v), s.surface.Handle
	switch x, y, z := int32(at.X)*int32(size), int32(at.Y), int32(at.Z); geometry {
	case texel.Row:
		intrinsic.Store1D(size, h, x, y, z, w)
	case texel.Rectangle:
		intrinsic.Store2D(size, h, x, y, z, w)
	case texel.Volume:
		intrinsic.Store3D(size, h, x, y, z, w)
	case texel.Rows:
		intrinsic.Store1DLayer(size, h, x, y, z, w)
	default:
		intrinsic.Store2DLayer(size, h, x, y, z, w)
	}
}

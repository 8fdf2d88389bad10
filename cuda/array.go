package cuda

import (
	"github.com/gouda-gpu/gouda/driver"
	"github.com/gouda-gpu/gouda/internal/device"
	"github.com/gouda-gpu/gouda/internal/device/gpu"
	"github.com/gouda-gpu/gouda/internal/texel"
	"github.com/gouda-gpu/gouda/kernel"
)

// ArrayShape is the extent of an [Array].
type ArrayShape struct {
	// A 1-D array has a Height of 0, and only a 3-D array has a Depth.
	Width, Height, Depth int
	// Layers, if not 0, makes so many 1-D arrays, 2-D arrays or cubes in one.
	Layers int
	// Cube makes six square faces: +X, -X, +Y, -Y, +Z and -Z.
	Cube bool
	// Levels, if over 1, makes a mipmap, in which each level is half as large as the one before.
	Levels int
}

// An Array is a view of a CUDA array: an image in the layout that suits the GPU's texture units.
// Kernels reach it through a [Texture] or a [Surface]. It is a value, like a [Buffer].
//
// In sizes and positions, Z counts layers, or the faces of each cube in turn, where there is no
// Depth. A copy concerns the view's first level.
type Array[T kernel.Texel] device.TypedArray[T]

func (a Array[T]) real() device.Array { return device.TypedArray[T](a).Untyped() }

func asArray[T kernel.Texel](a device.Array, err error) (Array[T], error) {
	return Array[T](device.Typed[T](a)), err
}

// MakeArray allocates a zeroed array. It cannot be recorded in a graph.
func MakeArray[T kernel.Texel](s *Stream, shape ArrayShape) (_ Array[T], err error) {
	defer s.note(&err)
	const op = "cuda.MakeArray"
	format, err := device.FormatOf[T](op)
	if err != nil {
		return Array[T]{}, err
	}
	return asArray[T](device.MakeArray(op, s.real(), texel.Shape(shape), format))
}

// Shape returns the shape of the view. Its Levels is at least 1.
func (a Array[T]) Shape() ArrayShape { return ArrayShape(a.real().Shape()) }

// Size returns the texels along each axis of the view's first level.
func (a Array[T]) Size() Dim3 { return a.real().Size() }

// Levels returns a view of the levels from lo up to, but not including, hi.
func (a Array[T]) Levels(lo, hi int) (Array[T], error) {
	return asArray[T](a.real().Levels("cuda.Array.Levels", lo, hi))
}

// Region returns a view of the part of a that starts at origin. In size, a Y or Z of 0 means 1.
// A region of whole layers keeps a's levels, and can be read by a texture. Any other has only the
// first level, and serves for copies.
func (a Array[T]) Region(origin, size Dim3) (Array[T], error) {
	return asArray[T](a.real().Region("cuda.Array.Region", origin, size))
}

// ViewArray returns a view of a's bytes as texels of another type of the same size.
func ViewArray[To, From kernel.Texel](a Array[From]) (Array[To], error) {
	const op = "cuda.ViewArray"
	format, err := device.FormatOf[To](op)
	if err != nil {
		return Array[To]{}, err
	}
	return asArray[To](a.real().As(op, format))
}

// CopyFrom queues a copy of src, which has one element for each texel, with X varying fastest.
// src is the caller's again on return.
func (a Array[T]) CopyFrom(s *Stream, src []T) error {
	return s.real().Note(s.real().CopyArrayHost("cuda.Array.CopyFrom", a.real(), device.ToArray, device.Bytes(src)))
}

// CopyTo is the reverse of CopyFrom. It waits, and returns the stream's fault.
func (a Array[T]) CopyTo(s *Stream, dst []T) error {
	return s.real().Note(s.real().CopyArrayHost("cuda.Array.CopyTo", a.real(), device.FromArray, device.Bytes(dst)))
}

// CopyArray queues a copy between views of one size. If they share a texel, it is [ErrInvalid].
func CopyArray[T kernel.Texel](s *Stream, dst, src Array[T]) (err error) {
	defer s.note(&err)
	return s.real().CopyArray("cuda.CopyArray", dst.real(), src.real())
}

// CopyToArray queues a copy from a box of the view's size. [PitchedOf] makes one of a Buffer.
func CopyToArray[T kernel.Texel](s *Stream, dst Array[T], src Pitched[T]) (err error) {
	defer s.note(&err)
	return s.real().CopyArrayRegion("cuda.CopyToArray", dst.real(), device.ToArray, device.Pitched[T](src).Bytes(), src.Size())
}

// CopyFromArray queues a copy to a box of the view's size.
func CopyFromArray[T kernel.Texel](s *Stream, dst Pitched[T], src Array[T]) (err error) {
	defer s.note(&err)
	return s.real().CopyArrayRegion("cuda.CopyFromArray", src.real(), device.FromArray, device.Pitched[T](dst).Bytes(), dst.Size())
}

// Handles returns the driver's array for the view's first level, and the mipmap that it is part
// of, if any. They are 0 on the CPU and after Free. The driver's own copies and textures miss
// a level that starts 4 GiB into its mipmap.
func (a Array[T]) Handles() (driver.Array, driver.MipmappedArray) { return gpu.ArrayHandles(a.real()) }

// Free frees the whole array that a is a view of, once no stream, graph, texture or surface needs it.
func (a Array[T]) Free() error { return a.real().Free("cuda.Array.Free") }

package kernel

import (
	"math"
	"unsafe"

	"github.com/gouda-gpu/gouda/internal/intrinsic"
	"github.com/gouda-gpu/gouda/internal/texel"
)

// Sample is the types that a texture gives: one, two or four channels.
type Sample interface {
	float32 | [2]float32 | [4]float32 | int32 | [2]int32 | [4]int32 | uint32 | [2]uint32 | [4]uint32
}

// Texture is a kernel parameter that reads an image through the GPU's texture
// units. Its launcher takes a *cuda.Texture[T], whose settings say how
// coordinates are understood and what lies outside the image.
//
// Texel i spans the coordinates from i to i+1, so its centre is at i + 0.5.
// Using a method that is for another shape of texture is a fault. A layer that
// does not exist stands for the nearest that does. A launch must not write the
// memory that it reads through a texture.
type Texture[T Sample] struct {
	_       [0]T
	texture texel.Texture
}

// Size returns the texels along each axis of one layer or face, at level 0.
func (t Texture[T]) Size() Dim3 {
	return Dim3{int(t.texture.Width), int(t.texture.Height), int(t.texture.Depth)}
}

// AtLevel returns the texture set to sample a level of its mipmap, or between
// two, instead of level 0.
func (t Texture[T]) AtLevel(level float32) Texture[T] {
	t.texture.Level = level
	return t
}

// Sample1D samples a 1-D array.
func (t Texture[T]) Sample1D(x float32) T { return t.sample(texel.Row, x, 0, 0, 0) }

// Sample2D samples a 2-D array or pitched memory.
func (t Texture[T]) Sample2D(x, y float32) T { return t.sample(texel.Rectangle, x, y, 0, 0) }

// Sample3D samples a 3-D array.
func (t Texture[T]) Sample3D(x, y, z float32) T { return t.sample(texel.Volume, x, y, z, 0) }

// SampleCube samples a cube where the direction (x, y, z) from its centre
// meets it. Filtering stays within that face.
func (t Texture[T]) SampleCube(x, y, z float32) T { return t.sample(texel.Cube, x, y, z, 0) }

// Sample1DLayer samples one layer of a layered 1-D array.
func (t Texture[T]) Sample1DLayer(x float32, layer int) T {
	return t.sample(texel.Rows, x, 0, 0, layer)
}

// Sample2DLayer samples one layer of a layered 2-D array.
func (t Texture[T]) Sample2DLayer(x, y float32, layer int) T {
	return t.sample(texel.Rectangles, x, y, 0, layer)
}

// SampleCubeLayer samples one cube of a layered array of cubes.
func (t Texture[T]) SampleCubeLayer(x, y, z float32, layer int) T {
	return t.sample(texel.Cubes, x, y, z, layer)
}

// Fetch returns element i of a texture over a Buffer, or zero if there is none.
func (t Texture[T]) Fetch(i int) T {
	if t.texture.Geometry != texel.Linear {
		panic("Fetch from a texture that is not over a Buffer")
	}
	var w [4]uint32
	switch {
	case uint(i) >= uint(t.texture.Width):
	case OnGPU():
		w[0], w[1], w[2], w[3] = intrinsic.Fetch(t.texture.Handle, int32(i))
	default:
		w = t.texture.Sampler.Fetch(i)
	}
	return unpack[T](w)
}

func (t Texture[T]) sample(geometry texel.Geometry, x, y, z float32, wanted int) T {
	if t.texture.Geometry != geometry {
		panic("texture sampled as a shape that it does not have")
	}
	layer, level := uint32(min(max(wanted, 0), int(t.texture.LastLayer))), t.texture.Level
	if !OnGPU() {
		return unpack[T](t.texture.Sampler.Sample(x, y, z, int(layer), level))
	}
	if (geometry == texel.Rows || geometry == texel.Rectangles) && t.texture.Scaling != texel.Unscaled {
		x, y = t.normalize(x, t.texture.Width), t.normalize(y, t.texture.Height)
	}
	var w [4]uint32
	switch h := t.texture.Handle; geometry {
	case texel.Row:
		w[0], w[1], w[2], w[3] = intrinsic.Sample1D(h, x, y, z, layer, level)
	case texel.Rectangle:
		w[0], w[1], w[2], w[3] = intrinsic.Sample2D(h, x, y, z, layer, level)
	case texel.Volume:
		w[0], w[1], w[2], w[3] = intrinsic.Sample3D(h, x, y, z, layer, level)
	case texel.Cube:
		w[0], w[1], w[2], w[3] = intrinsic.SampleCube(h, x, y, z, layer, level)
	case texel.Rows:
		w[0], w[1], w[2], w[3] = intrinsic.Sample1DLayer(h, x, y, z, layer, level)
	case texel.Rectangles:
		w[0], w[1], w[2], w[3] = intrinsic.Sample2DLayer(h, x, y, z, layer, level)
	case texel.Cubes:
		w[0], w[1], w[2], w[3] = intrinsic.SampleCubeLayer(h, x, y, z, layer, level)
	}
	return unpack[T](w)
}

// normalize returns the normalized coordinate that gives the sample at x texels. It rounds x as the
// hardware would, and aims at the middle of what the hardware then rounds to the same.
func (t Texture[T]) normalize(x float32, size int32) float32 {
	floor := func(v float32) float32 { return float32(math.Floor(float64(v))) }
	if t.texture.Scaling == texel.ScaleNearest {
		return (floor(x) + 0.5) / float32(size)
	}
	return floor(x*256+0.5)/float32(256*size) + 0x1p-22
}

// unpack returns the texel whose bytes w starts with.
func unpack[T Texel](w [4]uint32) (v T) {
	if !OnGPU() {
		return *(*T)(unsafe.Pointer(&w))
	}
	at, width := 0, channelBits[T]()
	return intrinsic.MapWords(v, func(uint32) uint32 {
		channel := w[at/32] >> (at % 32)
		at += width
		return channel
	})
}

// pack is the reverse of unpack, on the GPU.
func pack[T Texel](v T) (w [4]uint32) {
	at, width := 0, channelBits[T]()
	intrinsic.MapWords(v, func(channel uint32) uint32 {
		w[at/32] |= channel << (at % 32)
		at += width
		return channel
	})
	return w
}

// channelBits is the size of one channel, to which a texel is aligned.
func channelBits[T Texel]() int {
	var v T
	return 8 * int(unsafe.Alignof(v))
}

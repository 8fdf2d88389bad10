package cuda

import (
	"reflect"

	"github.com/gouda-gpu/gouda/driver"
	"github.com/gouda-gpu/gouda/internal/device"
	"github.com/gouda-gpu/gouda/internal/texel"
	"github.com/gouda-gpu/gouda/kernel"
)

// An AddressMode says what a texture has outside its image.
type AddressMode int

// The address modes. Wrapping and mirroring need normalized coordinates.
const (
	AddressClamp  = AddressMode(texel.Clamp)  // the nearest texel of the edge
	AddressWrap   = AddressMode(texel.Wrap)   // the image again
	AddressMirror = AddressMode(texel.Mirror) // the image again, every other time reflected
	AddressBorder = AddressMode(texel.Border) // Sampling.Border
)

// A FilterMode says what a texture has between texels, or between levels.
type FilterMode int

// The filter modes.
const (
	FilterNearest FilterMode = iota // the nearest
	FilterLinear                    // a blend, whose weights are multiples of 1/256; only for float32 samples
)

// Sampling is the settings of a [Texture]. The zero value takes coordinates in texels, gives the
// nearest texel, and clamps.
type Sampling struct {
	Address [3]AddressMode // for each axis
	Filter  FilterMode
	// Normalized makes the image span the coordinates from 0 to 1. A mipmap needs it.
	Normalized bool
	// Border is each channel outside the image, as a kernel would get it. It is rounded to the
	// nearest value that a texel can have.
	Border [4]float64

	LevelFilter FilterMode
	// LevelBias is added to the level that a kernel asks for, and the sum is kept between MinLevel
	// and MaxLevel. A MaxLevel of 0 means the last.
	LevelBias, MinLevel, MaxLevel float32
}

// A TextureSource is an [Array], a [Pitched] of one layer, or a [Buffer], whose elements are a
// [kernel.Texel]. The last two must start at a multiple of 512 bytes, as allocations do, and have
// their rows a multiple of 32 bytes apart.
type TextureSource interface {
	textureSource(op string) (device.TextureSource, error)
}

func (a Array[T]) textureSource(op string) (device.TextureSource, error) {
	return a.real().TextureSource(op)
}

func (p Pitched[T]) textureSource(op string) (device.TextureSource, error) {
	return device.LinearSource(op, reflect.TypeFor[T](), device.Pitched[T](p).Bytes(), texel.Rectangle)
}

func (b Buffer[T]) textureSource(op string) (device.TextureSource, error) {
	return device.LinearSource(op, reflect.TypeFor[T](), spanOf(b).Line(), texel.Linear)
}

// A Texture is the argument for a Go kernel's [kernel.Texture], or for a foreign kernel's
// cudaTextureObject_t. It keeps its memory, even past that memory's Free.
type Texture[T kernel.Sample] struct {
	_      [0]*T         // keeps it from converting to a Texture of another sample
	object device.Object // first, where a launcher finds it
	source TextureSource
}

// NewTexture makes a texture that reads src and gives a T, with as many channels as src has.
//
// Float16 and float32 channels are read as float32. Integer channels are read as int32 or uint32,
// whichever has their sign; those of 8 and 16 bits can also be read as float32, which scales them
// to [0,1], or to [-1,1] if they are signed.
func NewTexture[T kernel.Sample](src TextureSource, sampling Sampling) (*Texture[T], error) {
	const op = "cuda.NewTexture"
	if src == nil {
		return nil, device.Errorf(ErrInvalid, op, "the source is nil")
	}
	source, err := src.textureSource(op)
	if err != nil {
		return nil, err
	}
	sample, err := device.FormatOf[T](op)
	if err != nil {
		return nil, err
	}
	for _, filter := range []FilterMode{sampling.Filter, sampling.LevelFilter} {
		if filter != FilterNearest && filter != FilterLinear {
			return nil, device.Errorf(ErrInvalid, op, "unknown filter mode %d", filter)
		}
	}
	settings := texel.Sampling{
		Normalized: sampling.Normalized, Linear: sampling.Filter == FilterLinear, LinearLevels: sampling.LevelFilter == FilterLinear,
		LevelBias: sampling.LevelBias, MinLevel: sampling.MinLevel, MaxLevel: sampling.MaxLevel,
	}
	for axis, mode := range sampling.Address {
		settings.Address[axis] = texel.Address(mode)
	}
	t, err := device.NewTexture(op, source, sample, device.Sampling{Sampling: settings, Color: sampling.Border})
	if err != nil {
		return nil, err
	}
	return &Texture[T]{object: *t, source: src}, nil
}

func (t *Texture[T]) real() *device.Object {
	if t == nil {
		return nil
	}
	return &t.object
}

// Source returns what the texture was made from.
func (t *Texture[T]) Source() TextureSource { return t.source }

func (t *Texture[T]) foreignArgument() device.Handle { return t.real().Foreign() }

// Handle returns the driver's texture object, or 0 on the CPU and after Close. It is also 0 for one
// level of a layered mipmap with no Normalized coordinates, which only Go kernels can read.
func (t *Texture[T]) Handle() driver.TexObject { return driver.TexObject(t.real().Handle()) }

// Close releases the texture, once no stream or graph needs it.
func (t *Texture[T]) Close() error { return t.real().Close("cuda.Texture.Close") }

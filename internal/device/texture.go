package device

import (
	"cmp"
	"math"
	"reflect"
	"unsafe"

	"github.com/gouda-gpu/gouda/internal/texel"
)

// A TextureSource is the memory that a texture reads.
type TextureSource struct {
	Resource *Resource
	Shape    texel.Shape
	Geometry texel.Geometry
	Format   texel.Format
	Array    Array  // if it is one
	Region   Region // otherwise
}

// The limits on linear memory under a texture, on every supported GPU and so on the CPU device.
const (
	textureAlignment = 512
	pitchAlignment   = 32
	maxLinearTexels  = 1 << 28
	maxPitchedRows   = 65000
	maxTexturedPitch = 1<<21 - pitchAlignment
	maxLevelBias     = 16
)

// TextureSource returns the array as a texture reads it.
func (a Array) TextureSource(op string) (TextureSource, error) {
	a, err := a.forKernels(op)
	if err != nil {
		return TextureSource{}, err
	}
	if !a.isLayers() {
		return TextureSource{}, Errorf(ErrInvalid, op, "a texture reads whole layers of an array, not a region of size %v", a.size)
	}
	return TextureSource{Resource: a.resource, Shape: a.Shape(), Geometry: a.store.Shape.Geometry(), Format: a.format, Array: a}, nil
}

// LinearSource returns a region as a texture of the given geometry, Linear or Rectangle, reads it.
func LinearSource(op string, element reflect.Type, r Region, geometry texel.Geometry) (TextureSource, error) {
	format, err := formatOf(op, element)
	if err != nil {
		return TextureSource{}, err
	}
	shape := texel.Shape{Width: r.Width / format.Bytes(), Height: r.Rows, Levels: 1}
	if r.Rows == 1 {
		r.RowPitch = (r.Width + pitchAlignment - 1) / pitchAlignment * pitchAlignment
	}
	start, pitched := r.Addr(), geometry == texel.Rectangle
	if start == 0 {
		start = uint64(r.Offset)
	}
	switch {
	case r.Width == 0:
		err = Errorf(ErrInvalid, op, "the memory is empty")
	case start%textureAlignment != 0:
		err = Errorf(ErrInvalid, op, "the memory must start at a multiple of %d bytes", textureAlignment)
	case shape.Width > maxLinearTexels:
		err = Errorf(ErrInvalid, op, "%d texels are over the limit of %d", shape.Width, maxLinearTexels)
	case pitched && r.Layers > 1:
		err = Errorf(ErrInvalid, op, "pitched memory under a texture has one layer; copy it to an Array")
	case pitched && (shape.Width > maxArrayWidth || r.Rows > maxPitchedRows):
		err = Errorf(ErrInvalid, op, "%d×%d texels are over the limit of %d×%d", shape.Width, r.Rows, maxArrayWidth, maxPitchedRows)
	case pitched && (r.RowPitch%pitchAlignment != 0 || r.RowPitch > maxTexturedPitch):
		err = Errorf(ErrInvalid, op, "rows are %d bytes apart; want a multiple of %d up to %d", r.RowPitch, pitchAlignment, maxTexturedPitch)
	}
	return TextureSource{Resource: r.Resource(), Shape: shape, Geometry: geometry, Format: format, Region: r}, err
}

// Sampling is cuda.Sampling in the terms of package texel.
type Sampling struct {
	texel.Sampling // without Format, AsInteger and Border
	Color          [4]float64
}

// NewTexture makes a texture that gives samples of the given format.
func NewTexture(op string, src TextureSource, sample texel.Format, settings Sampling) (*Object, error) {
	s := settings.Sampling
	s.Format, s.AsInteger = src.Format, sample.Kind != texel.Float
	if s.MaxLevel == 0 {
		s.MaxLevel = float32(src.Shape.Levels - 1)
		s.MinLevel = min(s.MinLevel, s.MaxLevel)
	}
	if err := cmp.Or(checkRead(op, s.Format, sample), checkSampling(op, s, src)); err != nil {
		return nil, err
	}
	s.Normalized = s.Normalized || src.Shape.Cube
	if src.Shape.Height == 0 { // the GPU would blend a row with the border above it
		s.Address[1] = texel.Clamp
	}
	for c := range s.Format.Channels {
		s.Border[c] = s.Format.Nearest(settings.Color[c], s.AsInteger)
	}
	value := &texel.Texture{
		Geometry: src.Geometry, LastLayer: uint32(max(src.Shape.Layers, 1) - 1),
		Width: int32(src.Shape.Width), Height: int32(max(src.Shape.Height, 1)), Depth: int32(max(src.Shape.Depth, 1)),
	}
	o, err := newObject(op, "texture", src.Resource, unsafe.Pointer(value), func(b Backend) (uint64, func() error, error) {
		release, err := b.NewTexture(src, s, value)
		return value.Handle, release, err
	})
	if err == nil && value.Scaling != texel.Unscaled {
		o.handle, o.unfit = 0, "a texture over one level of a layered mipmap, which only a Go kernel can read without Normalized coordinates"
	}
	return o, err
}

func checkRead(op string, stored, sample texel.Format) error {
	fits := stored.Kind == sample.Kind || sample.Kind == texel.Float && stored.Bits < 32
	if !fits || stored.Channels != sample.Channels {
		return Errorf(ErrInvalid, op, "%s texels cannot be read as %s: the channels must be as many and of the same kind, "+
			"except that 8- and 16-bit integers can be read as float32", formatName(stored), formatName(sample))
	}
	return nil
}

func checkSampling(op string, s texel.Sampling, src TextureSource) error {
	normalized := s.Normalized || src.Shape.Cube
	for _, mode := range s.Address {
		if mode < texel.Clamp || mode > texel.Border {
			return Errorf(ErrInvalid, op, "unknown address mode %d", mode)
		}
		if (mode == texel.Wrap || mode == texel.Mirror) && !normalized {
			return Errorf(ErrInvalid, op, "AddressWrap and AddressMirror need Normalized coordinates")
		}
	}
	switch {
	case src.Geometry == texel.Linear && (s.Linear || s.Normalized || s.Address != [3]texel.Address{}):
		return Errorf(ErrInvalid, op, "a texture over a Buffer is only indexed, so its Sampling must be the zero value")
	case s.AsInteger && (s.Linear || s.LinearLevels):
		return Errorf(ErrInvalid, op, "FilterLinear needs a texture that gives float32")
	case src.Shape.Levels > 1 && !normalized:
		return Errorf(ErrInvalid, op, "a texture with several levels needs Normalized coordinates")
	case src.Array.IsFar() && src.Shape.Layers == 0 && !normalized:
		return Errorf(ErrInvalid, op, "a texture over a level that starts 4 GiB into its mipmap needs Normalized coordinates")
	case !(math.Abs(float64(s.LevelBias)) < maxLevelBias):
		return Errorf(ErrInvalid, op, "LevelBias %v is not between -%d and %[2]d", s.LevelBias, maxLevelBias)
	case !(s.MinLevel >= 0 && s.MinLevel <= s.MaxLevel):
		return Errorf(ErrInvalid, op, "MinLevel %v and MaxLevel %v are not a range of levels", s.MinLevel, s.MaxLevel)
	}
	return nil
}

package device

import (
	"cmp"
	"math"
	"unsafe"

	"github.com/gouda-gpu/gouda/driver"
	"github.com/gouda-gpu/gouda/internal/texel"
)

// A TextureSource is the memory that a texture reads.
type TextureSource struct {
	resource *Resource
	shape    texel.Shape
	geometry texel.Geometry
	format   texel.Format
	array    Array  // if it is one
	region   Region // otherwise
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
	return TextureSource{resource: a.resource, shape: a.Shape(), geometry: a.store.shape.Geometry(), format: a.format, array: a}, nil
}

// LinearSource returns a region as a texture of the given geometry, Linear or Rectangle, reads it.
func LinearSource[T any](op string, r Region, geometry texel.Geometry) (TextureSource, error) {
	format, err := FormatOf[T](op)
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
	return TextureSource{resource: r.Resource(), shape: shape, geometry: geometry, format: format, region: r}, err
}

// Sampling is cuda.Sampling in the terms of package texel.
type Sampling struct {
	texel.Sampling // without Format, AsInteger and Border
	Color          [4]float64
}

// An Object is a texture or a surface.
type Object struct {
	Binding
	handle uint64
}

// NewTexture makes a texture that gives samples of the given format.
func NewTexture(op string, src TextureSource, sample texel.Format, settings Sampling) (*Object, error) {
	s := settings.Sampling
	s.Format, s.AsInteger = src.format, sample.Kind != texel.Float
	if s.MaxLevel == 0 {
		s.MaxLevel = float32(src.shape.Levels - 1)
		s.MinLevel = min(s.MinLevel, s.MaxLevel)
	}
	if err := cmp.Or(checkRead(op, s.Format, sample), checkSampling(op, s, src)); err != nil {
		return nil, err
	}
	s.Normalized = s.Normalized || src.shape.Cube
	if src.shape.Height == 0 { // the GPU would blend a row with the border above it
		s.Address[1] = texel.Clamp
	}
	for c := range s.Format.Channels {
		s.Border[c] = s.Format.Nearest(settings.Color[c], s.AsInteger)
	}
	value := &texel.Texture{
		Geometry: src.geometry, LastLayer: uint32(max(src.shape.Layers, 1) - 1),
		Width: int32(src.shape.Width), Height: int32(max(src.shape.Height, 1)), Depth: int32(max(src.shape.Depth, 1)),
	}
	return newObject(op, "texture", src.resource, unsafe.Pointer(value), func(onGPU bool) (uint64, func() error, error) {
		if !onGPU {
			sampler := &texel.Sampler{Sampling: s, Geometry: src.geometry, Levels: src.images()}
			value.Sampler = sampler
			return 0, func() error { sampler.Levels = nil; return nil }, nil
		}
		var handle driver.TexObject
		err := driver.TexObjectCreate(&handle, src.describe(), describeSampling(s), src.describeView())
		value.Handle = uint64(handle)
		return value.Handle, func() error { return driver.TexObjectDestroy(handle) }, err
	})
}

// newObject calls create with the memory safe from Free, and then keeps the memory for the object.
func newObject(op, kind string, memory *Resource, value unsafe.Pointer, create func(onGPU bool) (handle uint64, release func() error, err error)) (*Object, error) {
	var o *Object
	err := memory.Do(op, func() error {
		d := memory.Device()
		handle, release, err := create(d.IsGPU())
		if err != nil {
			return err
		}
		r, err := d.NewResource(ResourceSpec{Kind: kind, Holds: []*Resource{memory}, Release: release})
		if err != nil {
			_ = release() // err says more
			return err
		}
		o = &Object{Binding: Binding{r, value}, handle: handle}
		return nil
	})
	return o, err
}

// Foreign returns the object as a foreign kernel's argument.
func (o *Object) Foreign() Handle {
	if o == nil {
		return Handle{}
	}
	return Handle{Bits: o.handle, Resource: o.Resource}
}

// Handle returns the driver's object, or 0 on the CPU and after Close.
func (o *Object) Handle() uint64 {
	if o == nil || o.Resource == nil || o.Resource.Check("") != nil {
		return 0
	}
	return o.handle
}

// Close releases the object once no stream or graph uses it.
func (o *Object) Close(op string) error {
	if o == nil || o.Resource == nil {
		return nil
	}
	return o.Resource.Close(op)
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
	normalized := s.Normalized || src.shape.Cube
	for _, mode := range s.Address {
		if mode < texel.Clamp || mode > texel.Border {
			return Errorf(ErrInvalid, op, "unknown address mode %d", mode)
		}
		if (mode == texel.Wrap || mode == texel.Mirror) && !normalized {
			return Errorf(ErrInvalid, op, "AddressWrap and AddressMirror need Normalized coordinates")
		}
	}
	switch {
	case src.geometry == texel.Linear && (s.Linear || s.Normalized || s.Address != [3]texel.Address{}):
		return Errorf(ErrInvalid, op, "a texture over a Buffer is only indexed, so its Sampling must be the zero value")
	case s.AsInteger && (s.Linear || s.LinearLevels):
		return Errorf(ErrInvalid, op, "FilterLinear needs a texture that gives float32")
	case src.shape.Levels > 1 && !normalized:
		return Errorf(ErrInvalid, op, "a texture with several levels needs Normalized coordinates")
	case !(math.Abs(float64(s.LevelBias)) < maxLevelBias):
		return Errorf(ErrInvalid, op, "LevelBias %v is not between -%d and %[2]d", s.LevelBias, maxLevelBias)
	case !(s.MinLevel >= 0 && s.MinLevel <= s.MaxLevel):
		return Errorf(ErrInvalid, op, "MinLevel %v and MaxLevel %v are not a range of levels", s.MinLevel, s.MaxLevel)
	}
	return nil
}

func imageOf(r Region, f texel.Format) texel.Image {
	return texel.Image{
		Data: r.Host(), Width: r.Width / f.Bytes(), Height: r.Rows, Planes: r.Layers,
		TexelBytes: f.Bytes(), RowBytes: r.RowPitch, PlaneBytes: r.LayerPitch,
	}
}

func (src TextureSource) images() []texel.Image {
	if src.array.store == nil {
		return []texel.Image{imageOf(src.region, src.format)}
	}
	images := make([]texel.Image, src.array.levels)
	for i := range images {
		level, _ := src.array.Levels("", i, i+1) // i is in range
		images[i] = imageOf(level.region(), src.format)
	}
	return images
}

func (src TextureSource) describe() *driver.CUDA_RESOURCE_DESC {
	var d driver.CUDA_RESOURCE_DESC
	format, channels := arrayFormat(src.format), uint32(src.format.Channels)
	switch a, r := src.array, src.region; {
	case a.levels > 1:
		d.ResType, d.Res.Mipmap().HMipmappedArray = driver.CU_RESOURCE_TYPE_MIPMAPPED_ARRAY, a.store.mipmap
	case a.levels == 1:
		d.ResType, d.Res.Array().HArray = driver.CU_RESOURCE_TYPE_ARRAY, a.store.handles[a.level]
	case src.geometry == texel.Linear:
		d.ResType = driver.CU_RESOURCE_TYPE_LINEAR
		*d.Res.Linear() = driver.CUDA_RESOURCE_DESC_Res_Linear{DevPtr: r.pointer(), Format: format, NumChannels: channels, SizeInBytes: uint64(r.Width)}
	default:
		d.ResType = driver.CU_RESOURCE_TYPE_PITCH2D
		*d.Res.Pitch2D() = driver.CUDA_RESOURCE_DESC_Res_Pitch2D{
			DevPtr: r.pointer(), Format: format, NumChannels: channels,
			Width: uint64(src.shape.Width), Height: uint64(r.Rows), PitchInBytes: uint64(r.RowPitch),
		}
	}
	return &d
}

// describeView returns nil if the texture reads all of what describe names, as it is stored.
func (src TextureSource) describeView() *driver.CUDA_RESOURCE_VIEW_DESC {
	a := src.array
	if a.store == nil || a.format == a.store.format && a.isWhole() && (a.levels == 1 || a.levels == a.store.shape.Levels) {
		return nil
	}
	view, shape := &driver.CUDA_RESOURCE_VIEW_DESC{Format: viewFormat(a.format)}, a.store.shape.From(a.level)
	if a.levels > 1 {
		shape, view.FirstMipmapLevel, view.LastMipmapLevel = a.store.shape, uint32(a.level), uint32(a.level+a.levels-1)
	}
	whole := describeArray(shape, a.format)
	view.Width, view.Height, view.Depth = whole.Width, whole.Height, whole.Depth
	if shape.Layers > 0 {
		view.FirstLayer, view.LastLayer = uint32(a.origin.Z), uint32(a.origin.Z+a.size.Z-1) // faces, for cubes
	}
	return view
}

func describeSampling(s texel.Sampling) *driver.CUDA_TEXTURE_DESC {
	filters := map[bool]driver.FilterMode{false: driver.CU_TR_FILTER_MODE_POINT, true: driver.CU_TR_FILTER_MODE_LINEAR}
	d := &driver.CUDA_TEXTURE_DESC{
		FilterMode: filters[s.Linear], MipmapFilterMode: filters[s.LinearLevels], Flags: driver.CU_TRSF_DISABLE_TRILINEAR_OPTIMIZATION,
		MipmapLevelBias: s.LevelBias, MinMipmapLevelClamp: s.MinLevel, MaxMipmapLevelClamp: s.MaxLevel,
	}
	for axis, mode := range s.Address {
		d.AddressMode[axis] = []driver.AddressMode{
			texel.Clamp: driver.CU_TR_ADDRESS_MODE_CLAMP, texel.Wrap: driver.CU_TR_ADDRESS_MODE_WRAP,
			texel.Mirror: driver.CU_TR_ADDRESS_MODE_MIRROR, texel.Border: driver.CU_TR_ADDRESS_MODE_BORDER,
		}[mode]
	}
	for c, channel := range s.Border {
		d.BorderColor[c] = math.Float32frombits(s.Format.Read(channel, s.AsInteger))
	}
	if s.AsInteger {
		d.Flags |= driver.CU_TRSF_READ_AS_INTEGER
	}
	if s.Normalized {
		d.Flags |= driver.CU_TRSF_NORMALIZED_COORDINATES
	}
	return d
}

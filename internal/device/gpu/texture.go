package gpu

import (
	"math"

	"github.com/gouda-gpu/gouda/driver"
	"github.com/gouda-gpu/gouda/internal/device"
	"github.com/gouda-gpu/gouda/internal/texel"
)

func (g *backend) NewTexture(src device.TextureSource, sampling texel.Sampling, value *texel.Texture) (func() error, error) {
	var handle driver.TexObject
	inMipmap := needsMipmap(src)
	if inMipmap && !sampling.Normalized {
		if value.Scaling, sampling.Normalized = texel.ScaleNearest, true; sampling.Linear {
			value.Scaling = texel.ScaleLinear
		}
	}
	err := driver.TexObjectCreate(&handle, describeSource(src, inMipmap), describeSampling(sampling), describeView(src, inMipmap))
	value.Handle = uint64(handle)
	return func() error { return driver.TexObjectDestroy(handle) }, err
}

func newSurface(level driver.Array) (handle driver.SurfObject, err error) {
	description := driver.CUDA_RESOURCE_DESC{ResType: driver.CU_RESOURCE_TYPE_ARRAY}
	description.Res.Array().HArray = level
	err = driver.SurfObjectCreate(&handle, &description)
	return handle, err
}

func (g *backend) NewSurface(a device.Array, value *texel.Surface) (func() error, error) {
	handle, err := newSurface(arrayOf(a).levels[a.Level()])
	value.Handle = uint64(handle)
	return func() error { return driver.SurfObjectDestroy(handle) }, err
}

// needsMipmap reports whether a texture is made over a view of the whole mipmap. A level's own array
// will not do if it is far, or has layers or faces: the driver takes those to be adjacent, with no other levels between.
func needsMipmap(src device.TextureSource) bool {
	if src.Array.Store() == nil || arrayOf(src.Array).mipmap == 0 {
		return false
	}
	var second driver.Array // an OpenGL image may have more levels than were mapped
	return src.Shape.Levels > 1 || src.Array.IsFar() ||
		(src.Shape.Layers > 0 || src.Shape.Cube) && driver.MipmappedArrayGetLevel(&second, arrayOf(src.Array).mipmap, 1) == nil
}

func describeSource(src device.TextureSource, inMipmap bool) *driver.CUDA_RESOURCE_DESC {
	var d driver.CUDA_RESOURCE_DESC
	format, channels := arrayFormat(src.Format), uint32(src.Format.Channels)
	switch a, r := src.Array, src.Region; {
	case inMipmap:
		d.ResType, d.Res.Mipmap().HMipmappedArray = driver.CU_RESOURCE_TYPE_MIPMAPPED_ARRAY, arrayOf(a).mipmap
	case a.Shape().Levels == 1:
		d.ResType, d.Res.Array().HArray = driver.CU_RESOURCE_TYPE_ARRAY, arrayOf(a).levels[a.Level()]
	case src.Geometry == texel.Linear:
		d.ResType = driver.CU_RESOURCE_TYPE_LINEAR
		*d.Res.Linear() = driver.CUDA_RESOURCE_DESC_Res_Linear{DevPtr: pointer(r.Span), Format: format, NumChannels: channels, SizeInBytes: uint64(r.Width)}
	default:
		d.ResType = driver.CU_RESOURCE_TYPE_PITCH2D
		*d.Res.Pitch2D() = driver.CUDA_RESOURCE_DESC_Res_Pitch2D{
			DevPtr: pointer(r.Span), Format: format, NumChannels: channels,
			Width: uint64(src.Shape.Width), Height: uint64(r.Rows), PitchInBytes: uint64(r.RowPitch),
		}
	}
	return &d
}

// describeView returns nil if the texture reads all of what describeSource names, as it is stored.
func describeView(src device.TextureSource, inMipmap bool) *driver.CUDA_RESOURCE_VIEW_DESC {
	a, levels := src.Array, src.Shape.Levels
	if a.Store() == nil || a.Format() == a.Store().Format && a.IsWhole() && (!inMipmap || levels > 1 && levels == a.Store().Shape.Levels) {
		return nil
	}
	view, shape := &driver.CUDA_RESOURCE_VIEW_DESC{Format: viewFormat(a.Format())}, a.Store().Shape.From(a.Level())
	if inMipmap {
		shape, view.FirstMipmapLevel, view.LastMipmapLevel = a.Store().Shape, uint32(a.Level()), uint32(a.Level()+levels-1)
	}
	whole := describeArray(shape, a.Format())
	view.Width, view.Height, view.Depth = whole.Width, whole.Height, whole.Depth
	if shape.Layers > 0 {
		view.FirstLayer, view.LastLayer = uint32(a.Origin().Z), uint32(a.Origin().Z+a.Size().Z-1) // faces, for cubes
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

package device

import (
	"math/bits"
	"reflect"

	"github.com/gouda-gpu/gouda/driver"
	"github.com/gouda-gpu/gouda/internal/texel"
	"github.com/gouda-gpu/gouda/kernel"
)

// FormatOf returns the format of T, or says that it is not a kernel.Texel.
func FormatOf[T any](op string) (texel.Format, error) {
	channel, f := reflect.TypeFor[T](), texel.Format{Channels: 1}
	if channel.Kind() == reflect.Array {
		channel, f.Channels = channel.Elem(), channel.Len()
	}
	known := true
	switch kind := channel.Kind(); {
	case kind == reflect.Float32 || channel == reflect.TypeFor[kernel.Float16]():
		f.Kind = texel.Float
	case kind >= reflect.Int8 && kind <= reflect.Int32:
		f.Kind = texel.Signed
	default:
		known = kind >= reflect.Uint8 && kind <= reflect.Uint32
	}
	if !known || f.Channels != 1 && f.Channels != 2 && f.Channels != 4 {
		return f, Errorf(ErrInvalid, op, "%v is not a texel: 1, 2 or 4 integers of up to 32 bits, Float16 or float32", reflect.TypeFor[T]())
	}
	f.Bits = 8 * int(channel.Size())
	return f, nil
}

// channelFormats lists the driver's names by kind and by size: 8, 16 and 32 bits.
var channelFormats = [...][3]struct {
	name  string
	array driver.ArrayFormat
	view  driver.ResourceViewFormat // of one channel; those of two and four follow it
}{
	texel.Unsigned: {
		{"uint8", driver.CU_AD_FORMAT_UNSIGNED_INT8, driver.CU_RES_VIEW_FORMAT_UINT_1X8},
		{"uint16", driver.CU_AD_FORMAT_UNSIGNED_INT16, driver.CU_RES_VIEW_FORMAT_UINT_1X16},
		{"uint32", driver.CU_AD_FORMAT_UNSIGNED_INT32, driver.CU_RES_VIEW_FORMAT_UINT_1X32},
	},
	texel.Signed: {
		{"int8", driver.CU_AD_FORMAT_SIGNED_INT8, driver.CU_RES_VIEW_FORMAT_SINT_1X8},
		{"int16", driver.CU_AD_FORMAT_SIGNED_INT16, driver.CU_RES_VIEW_FORMAT_SINT_1X16},
		{"int32", driver.CU_AD_FORMAT_SIGNED_INT32, driver.CU_RES_VIEW_FORMAT_SINT_1X32},
	},
	texel.Float: {
		1: {"Float16", driver.CU_AD_FORMAT_HALF, driver.CU_RES_VIEW_FORMAT_FLOAT_1X16},
		2: {"float32", driver.CU_AD_FORMAT_FLOAT, driver.CU_RES_VIEW_FORMAT_FLOAT_1X32},
	},
}

func arrayFormat(f texel.Format) driver.ArrayFormat { return channelFormats[f.Kind][f.Bits/16].array }

func viewFormat(f texel.Format) driver.ResourceViewFormat {
	return channelFormats[f.Kind][f.Bits/16].view + driver.ResourceViewFormat(bits.TrailingZeros(uint(f.Channels)))
}

// formatName spells f as a Go type.
func formatName(f texel.Format) string {
	return map[int]string{2: "[2]", 4: "[4]"}[f.Channels] + channelFormats[f.Kind][f.Bits/16].name
}

// describedArray returns the shape and format in a driver's descriptor, and
// whether the format is that of a kernel.Texel.
func describedArray(d *driver.CUDA_ARRAY3D_DESCRIPTOR) (texel.Shape, texel.Format, bool) {
	shape := texel.Shape{Width: int(d.Width), Height: int(d.Height), Cube: d.Flags&driver.CUDA_ARRAY3D_CUBEMAP != 0, Levels: 1}
	if d.Flags&driver.CUDA_ARRAY3D_LAYERED != 0 {
		shape.Layers = int(d.Depth) / shape.PlanesPerLayer()
	} else if !shape.Cube {
		shape.Depth = int(d.Depth)
	}
	for kind, sizes := range channelFormats {
		for i, format := range sizes {
			if format.name != "" && format.array == d.Format {
				return shape, texel.Format{Kind: texel.Kind(kind), Bits: 8 << i, Channels: int(d.NumChannels)}, true
			}
		}
	}
	return shape, texel.Format{}, false
}

func describeArray(shape texel.Shape, f texel.Format) *driver.CUDA_ARRAY3D_DESCRIPTOR {
	d := &driver.CUDA_ARRAY3D_DESCRIPTOR{
		Width: uint64(shape.Width), Height: uint64(shape.Height), Depth: uint64(shape.Depth),
		Format: arrayFormat(f), NumChannels: uint32(f.Channels),
	}
	if shape.Layers > 0 || shape.Cube {
		_, _, planes := shape.Size()
		d.Depth = uint64(planes)
	}
	if shape.Layers > 0 {
		d.Flags |= driver.CUDA_ARRAY3D_LAYERED
	}
	if shape.Cube {
		d.Flags |= driver.CUDA_ARRAY3D_CUBEMAP
	}
	if fitsASurface(shape) {
		d.Flags |= driver.CUDA_ARRAY3D_SURFACE_LDST
	}
	return d
}

// The limits of every supported GPU, which the CPU device shares.
const (
	maxArrayWidth  = 1 << 17
	maxArrayHeight = 1 << 16
	maxLayerSide   = 1 << 15 // of cubes, mipmaps and 1-D surfaces too
	maxVolumeSide  = 1 << 14
	maxArrayPlanes = 2048
)

func fitsASurface(shape texel.Shape) bool { return shape.Height > 0 || shape.Width <= maxLayerSide }

func checkArrayShape(op string, s texel.Shape) error {
	refuse := func(why string, args ...any) error {
		return Errorf(ErrInvalid, op, "shape %+v: "+why, append([]any{s}, args...)...)
	}
	width, height := maxArrayWidth, maxArrayHeight
	if s.Depth > 0 {
		width, height = maxVolumeSide, maxVolumeSide
	} else if s.Layers > 0 || s.Cube || s.Levels > 1 {
		width, height = maxLayerSide, maxLayerSide
	}
	switch layers := maxArrayPlanes / s.PlanesPerLayer(); {
	case s.Width < 1 || min(s.Height, s.Depth, s.Layers, s.Levels) < 0:
		return refuse("the Width must be positive, and nothing negative")
	case s.Depth > 0 && (s.Height == 0 || s.Layers > 0 || s.Cube):
		return refuse("a 3-D array has a Height, and has neither layers nor faces")
	case s.Cube && s.Width != s.Height:
		return refuse("a cube's faces are square")
	case s.Width > width || s.Height > height || s.Depth > maxVolumeSide:
		return refuse("the limits for such an array are a Width of %d, a Height of %d and a Depth of %d", width, height, maxVolumeSide)
	case s.Layers > layers:
		return refuse("the limit is %d layers", layers)
	case s.Levels > s.MaxLevels():
		return refuse("%d levels reach a single texel", s.MaxLevels())
	}
	return nil
}

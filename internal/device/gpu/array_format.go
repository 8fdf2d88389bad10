package gpu

import (
	"math/bits"

	"github.com/gouda-gpu/gouda/driver"
	"github.com/gouda-gpu/gouda/internal/device"
	"github.com/gouda-gpu/gouda/internal/texel"
)

// channelFormats lists the driver's names by kind and by size: 8, 16 and 32 bits.
var channelFormats = [...][3]struct {
	array driver.ArrayFormat
	view  driver.ResourceViewFormat // of one channel; those of two and four follow it
}{
	texel.Unsigned: {
		{driver.CU_AD_FORMAT_UNSIGNED_INT8, driver.CU_RES_VIEW_FORMAT_UINT_1X8},
		{driver.CU_AD_FORMAT_UNSIGNED_INT16, driver.CU_RES_VIEW_FORMAT_UINT_1X16},
		{driver.CU_AD_FORMAT_UNSIGNED_INT32, driver.CU_RES_VIEW_FORMAT_UINT_1X32},
	},
	texel.Signed: {
		{driver.CU_AD_FORMAT_SIGNED_INT8, driver.CU_RES_VIEW_FORMAT_SINT_1X8},
		{driver.CU_AD_FORMAT_SIGNED_INT16, driver.CU_RES_VIEW_FORMAT_SINT_1X16},
		{driver.CU_AD_FORMAT_SIGNED_INT32, driver.CU_RES_VIEW_FORMAT_SINT_1X32},
	},
	texel.Float: {
		1: {driver.CU_AD_FORMAT_HALF, driver.CU_RES_VIEW_FORMAT_FLOAT_1X16},
		2: {driver.CU_AD_FORMAT_FLOAT, driver.CU_RES_VIEW_FORMAT_FLOAT_1X32},
	},
}

func arrayFormat(f texel.Format) driver.ArrayFormat { return channelFormats[f.Kind][f.Bits/16].array }

func viewFormat(f texel.Format) driver.ResourceViewFormat {
	return channelFormats[f.Kind][f.Bits/16].view + driver.ResourceViewFormat(bits.TrailingZeros(uint(f.Channels)))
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
			if format.array != 0 && format.array == d.Format {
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
	if device.FitsASurface(shape) {
		d.Flags |= driver.CUDA_ARRAY3D_SURFACE_LDST
	}
	return d
}

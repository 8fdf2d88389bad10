package fakedriver

import (
	"math/bits"

	"github.com/gouda-gpu/gouda/driver"
	"github.com/gouda-gpu/gouda/internal/texel"
)

// An array is one level. Its texels are dense device memory, whose address nobody is told.
type array struct {
	description driver.CUDA_ARRAY3D_DESCRIPTOR
	shape       texel.Shape
	format      texel.Format
	memory      *allocation
	interleaved bool // on a GPU, other levels lie between its layers
}

type mipmap struct{ levels []driver.Array }

var channelFormats = map[driver.ArrayFormat]texel.Format{
	driver.CU_AD_FORMAT_UNSIGNED_INT8:  {Kind: texel.Unsigned, Bits: 8},
	driver.CU_AD_FORMAT_UNSIGNED_INT16: {Kind: texel.Unsigned, Bits: 16},
	driver.CU_AD_FORMAT_UNSIGNED_INT32: {Kind: texel.Unsigned, Bits: 32},
	driver.CU_AD_FORMAT_SIGNED_INT8:    {Kind: texel.Signed, Bits: 8},
	driver.CU_AD_FORMAT_SIGNED_INT16:   {Kind: texel.Signed, Bits: 16},
	driver.CU_AD_FORMAT_SIGNED_INT32:   {Kind: texel.Signed, Bits: 32},
	driver.CU_AD_FORMAT_HALF:           {Kind: texel.Float, Bits: 16},
	driver.CU_AD_FORMAT_FLOAT:          {Kind: texel.Float, Bits: 32},
}

func formatOf(channel driver.ArrayFormat, channels uint32) texel.Format {
	f, ok := channelFormats[channel]
	valid(ok && bits.OnesCount32(channels) == 1 && channels <= 4)
	f.Channels = int(channels)
	return f
}

func (a *array) image() texel.Image {
	image := texel.DenseImage(a.shape, a.format)
	if a.memory != nil {
		image.Data = a.memory.bytes
	}
	return image
}

// newLevels makes the arrays of a mipmap, or a lone one, as objects of the given kind.
func (d *Driver) newLevels(kind string, description driver.CUDA_ARRAY3D_DESCRIPTOR, n int) []driver.Array {
	c := d.current()
	d.unsafeInCapture()
	shape := texel.Shape{Width: int(description.Width), Height: int(description.Height), Cube: description.Flags&driver.CUDA_ARRAY3D_CUBEMAP != 0}
	if description.Flags&driver.CUDA_ARRAY3D_LAYERED != 0 {
		shape.Layers = int(description.Depth) / shape.PlanesPerLayer()
	} else if !shape.Cube {
		shape.Depth = int(description.Depth)
	}
	_, _, planes := shape.Size()
	valid(shape.Width > 0 && n <= shape.MaxLevels() && planes == int(max(description.Depth, 1)))
	levels, total := make([]*array, n), 0
	for i := range levels {
		a := &array{description: description, shape: shape.From(i), format: formatOf(description.Format, description.NumChannels)}
		a.interleaved = n > 1 && (shape.Layers > 0 || shape.Cube)
		a.description.Width, a.description.Height = uint64(a.shape.Width), uint64(a.shape.Height)
		if shape.Depth > 0 {
			a.description.Depth = uint64(a.shape.Depth)
		}
		levels[i], total = a, total+a.image().PlaneBytes*a.image().Planes
	}
	d.charge(c, uint64(total))
	handles := make([]driver.Array, n)
	for i, a := range levels {
		a.memory = d.newDeviceMemory(c, uint64(a.image().PlaneBytes*a.image().Planes))
		handles[i] = driver.Array(d.add(kind, c, a))
	}
	return handles
}

func (d *Driver) destroyArray(handle driver.Array) {
	d.current()
	a := remove[array](d, handle)
	d.memory.remove(a.memory)
	a.memory.refund()
}

func (d *Driver) newMipmap(kind string, description driver.CUDA_ARRAY3D_DESCRIPTOR, levels int) driver.MipmappedArray {
	return driver.MipmappedArray(d.add(kind, d.current(), &mipmap{d.newLevels("", description, levels)}))
}

func (d *Driver) destroyMipmap(handle driver.MipmappedArray) {
	for _, level := range remove[mipmap](d, handle).levels {
		d.destroyArray(level)
	}
}

// inArray returns one side of a copy.
func (d *Driver) inArray(handle driver.Array, origin, e extent) side {
	a := find[array](d, handle)
	image := a.image()
	l, size := layout{uint64(image.RowBytes), uint64(image.PlaneBytes)}, uint64(image.TexelBytes)
	valid(origin.width%size == 0 && e.width%size == 0 && origin.width+e.width <= l.pitch)
	valid(origin.height+e.height <= uint64(image.Height) && origin.depth+e.depth <= uint64(image.Planes))
	return side{address: a.memory.base + origin.depth*l.plane + origin.height*l.pitch + origin.width, layout: l}
}

func init() {
	handle2(driver.Array3DCreate, func(d *Driver, handle *driver.Array, description *driver.CUDA_ARRAY3D_DESCRIPTOR) {
		*handle = d.newLevels("array", *description, 1)[0]
	})
	handle1(driver.ArrayDestroy, (*Driver).destroyArray)
	handle2(driver.Array3DGetDescriptor, func(d *Driver, description *driver.CUDA_ARRAY3D_DESCRIPTOR, handle driver.Array) {
		*description = find[array](d, handle).description
	})
	handle3(driver.MipmappedArrayCreate, func(d *Driver, handle *driver.MipmappedArray, description *driver.CUDA_ARRAY3D_DESCRIPTOR, levels uint32) {
		*handle = d.newMipmap("mipmap", *description, int(levels))
	})
	handle3(driver.MipmappedArrayGetLevel, func(d *Driver, handle *driver.Array, in driver.MipmappedArray, level uint32) {
		levels := find[mipmap](d, in).levels
		valid(int(level) < len(levels))
		*handle = levels[level]
	})
	handle1(driver.MipmappedArrayDestroy, (*Driver).destroyMipmap)
}

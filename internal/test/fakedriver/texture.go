package fakedriver

import (
	"math"

	"github.com/gouda-gpu/gouda/driver"
	"github.com/gouda-gpu/gouda/internal/texel"
)

// An imageObject is a texture or a surface.
type imageObject struct {
	texel.Sampler
	address uint64 // of its memory
}

var addressModes = map[driver.AddressMode]texel.Address{
	driver.CU_TR_ADDRESS_MODE_CLAMP: texel.Clamp, driver.CU_TR_ADDRESS_MODE_WRAP: texel.Wrap,
	driver.CU_TR_ADDRESS_MODE_MIRROR: texel.Mirror, driver.CU_TR_ADDRESS_MODE_BORDER: texel.Border,
}

func (d *Driver) overArrays(handles ...driver.Array) *imageObject {
	first := find[array](d, handles[0])
	o := &imageObject{address: first.memory.base}
	o.Format, o.Geometry = first.format, first.shape.Geometry()
	for _, handle := range handles {
		o.Levels = append(o.Levels, find[array](d, handle).image())
	}
	return o
}

func (d *Driver) overMemory(address driver.DevicePtr, f texel.Format, g texel.Geometry, width, height, pitch uint64) *imageObject {
	a := d.memory.holding(uint64(address), (height-1)*pitch+width*uint64(f.Bytes()))
	if a == nil || pitch%32 != 0 || address%512 != 0 {
		panic(driver.CUDA_ERROR_INVALID_VALUE)
	}
	image := texel.Image{Data: a.bytes[uint64(address)-a.base:], Width: int(width), Height: int(height), Planes: 1, TexelBytes: f.Bytes(), RowBytes: int(pitch)}
	return &imageObject{texel.Sampler{Sampling: texel.Sampling{Format: f}, Geometry: g, Levels: []texel.Image{image}}, uint64(address)}
}

func (d *Driver) over(resource *driver.CUDA_RESOURCE_DESC) *imageObject {
	switch resource.ResType {
	case driver.CU_RESOURCE_TYPE_ARRAY:
		return d.overArrays(resource.Res.Array().HArray)
	case driver.CU_RESOURCE_TYPE_MIPMAPPED_ARRAY:
		return d.overArrays(find[mipmap](d, resource.Res.Mipmap().HMipmappedArray).levels...)
	case driver.CU_RESOURCE_TYPE_LINEAR:
		r := resource.Res.Linear()
		f := formatOf(r.Format, r.NumChannels)
		return d.overMemory(r.DevPtr, f, texel.Linear, r.SizeInBytes/uint64(f.Bytes()), 1, 0)
	}
	r := resource.Res.Pitch2D()
	return d.overMemory(r.DevPtr, formatOf(r.Format, r.NumChannels), texel.Rectangle, r.Width, r.Height, r.PitchInBytes)
}

func (o *imageObject) narrow(view *driver.CUDA_RESOURCE_VIEW_DESC) {
	// The view formats count through 1, 2 and 4 channels of each of these.
	channel := []driver.ArrayFormat{
		driver.CU_AD_FORMAT_UNSIGNED_INT8, driver.CU_AD_FORMAT_SIGNED_INT8, driver.CU_AD_FORMAT_UNSIGNED_INT16, driver.CU_AD_FORMAT_SIGNED_INT16,
		driver.CU_AD_FORMAT_UNSIGNED_INT32, driver.CU_AD_FORMAT_SIGNED_INT32, driver.CU_AD_FORMAT_HALF, driver.CU_AD_FORMAT_FLOAT,
	}
	i := view.Format - driver.CU_RES_VIEW_FORMAT_UINT_1X8
	valid(int(i) < 3*len(channel) && int(view.Width) == o.Levels[0].Width && int(view.LastMipmapLevel) < len(o.Levels))
	o.Format = formatOf(channel[i/3], 1<<(i%3))
	o.Levels = o.Levels[view.FirstMipmapLevel : view.LastMipmapLevel+1]
	for i := range o.Levels {
		level := &o.Levels[i]
		valid(level.TexelBytes == o.Format.Bytes() && int(view.LastLayer) < level.Planes)
		if o.Geometry == texel.Rows || o.Geometry == texel.Rectangles || o.Geometry == texel.Cubes {
			level.Data, level.Planes = level.From(0, 0, int(view.FirstLayer)), int(view.LastLayer-view.FirstLayer+1)
		}
	}
}

func (d *Driver) createTexture(handle *driver.TexObject, resource *driver.CUDA_RESOURCE_DESC, t *driver.CUDA_TEXTURE_DESC, view *driver.CUDA_RESOURCE_VIEW_DESC) {
	o := d.over(resource)
	if view != nil {
		o.narrow(view)
	}
	o.AsInteger, o.Normalized = t.Flags&driver.CU_TRSF_READ_AS_INTEGER != 0, t.Flags&driver.CU_TRSF_NORMALIZED_COORDINATES != 0
	o.Normalized = o.Normalized || resource.ResType == driver.CU_RESOURCE_TYPE_MIPMAPPED_ARRAY
	if resource.ResType == driver.CU_RESOURCE_TYPE_ARRAY && find[array](d, resource.Res.Array().HArray).interleaved {
		misused(driver.CUDA_ERROR_INVALID_VALUE, "a real texture over one level's array of a layered or cube mipmap reads the wrong layers")
	}
	o.Linear, o.LinearLevels = t.FilterMode == driver.CU_TR_FILTER_MODE_LINEAR, t.MipmapFilterMode == driver.CU_TR_FILTER_MODE_LINEAR
	o.LevelBias, o.MinLevel, o.MaxLevel = t.MipmapLevelBias, t.MinMipmapLevelClamp, t.MaxMipmapLevelClamp
	for axis, mode := range t.AddressMode {
		o.Address[axis] = addressModes[mode]
	}
	for c, v := range t.BorderColor {
		if o.Border[c] = math.Float32bits(v); !o.AsInteger {
			o.Border[c] = o.Format.Nearest(float64(v), false)
		}
	}
	*handle = driver.TexObject(d.add("texture", d.current(), o))
}

// images gives kernels the textures and surfaces whose memory is still there.
type images struct{ d *Driver }

func (m images) find(kind string, handle uint64) *imageObject {
	m.d.mu.Lock()
	defer m.d.mu.Unlock()
	if o := m.d.objects[uintptr(handle)]; o.kind == kind && m.d.memory.find(o.value.(*imageObject).address) != nil {
		return o.value.(*imageObject)
	}
	return nil
}

func (m images) Texture(handle uint64) *texel.Sampler {
	if o := m.find("texture", handle); o != nil {
		return &o.Sampler
	}
	return nil
}

func (m images) Surface(handle uint64) (*texel.Image, texel.Geometry) {
	if o := m.find("surface", handle); o != nil {
		return &o.Levels[0], o.Geometry
	}
	return nil, 0
}

func init() {
	handle4(driver.TexObjectCreate, (*Driver).createTexture)
	handle1(driver.TexObjectDestroy, func(d *Driver, handle driver.TexObject) { remove[imageObject](d, uintptr(handle)) })
	handle2(driver.SurfObjectCreate, func(d *Driver, handle *driver.SurfObject, resource *driver.CUDA_RESOURCE_DESC) {
		valid(resource.ResType == driver.CU_RESOURCE_TYPE_ARRAY)
		valid(find[array](d, resource.Res.Array().HArray).description.Flags&driver.CUDA_ARRAY3D_SURFACE_LDST != 0)
		*handle = driver.SurfObject(d.add("surface", d.current(), d.over(resource)))
	})
	handle1(driver.SurfObjectDestroy, func(d *Driver, handle driver.SurfObject) { remove[imageObject](d, uintptr(handle)) })
}

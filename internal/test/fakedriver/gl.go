package fakedriver

import (
	"github.com/gouda-gpu/gouda/driver"
)

// OpenGL is a scripted OpenGL context, which is current on every thread or on none.
type OpenGL struct {
	d       *Driver
	current bool
	objects map[uint32]*glObject
}

// A glObject is a buffer, or a GL_RGBA8 texture if it has a width.
type glObject struct {
	bytes         []byte
	width, height int

	memory *allocation // while it is mapped
	array  driver.Array
}

// OpenGL returns the driver's context, which is not current at first.
func (d *Driver) OpenGL() *OpenGL {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.gl == nil {
		d.gl = &OpenGL{d: d, objects: map[uint32]*glObject{}}
	}
	return d.gl
}

// SetCurrent makes the context current, or not.
func (gl *OpenGL) SetCurrent(current bool) {
	gl.d.mu.Lock()
	defer gl.d.mu.Unlock()
	gl.current = current
}

// NewObject makes a buffer or, given a width, a GL_RGBA8 texture. It returns
// its name. bytes holds the contents whenever the object is not mapped.
func (gl *OpenGL) NewObject(bytes []byte, width int) uint32 {
	gl.d.mu.Lock()
	defer gl.d.mu.Unlock()
	name := uint32(len(gl.objects) + 1)
	gl.objects[name] = &glObject{bytes: bytes, width: width, height: len(bytes) / 4 / max(width, 1)}
	return name
}

func (d *Driver) requireOpenGL() {
	require(d.gl != nil && d.gl.current, driver.CUDA_ERROR_INVALID_GRAPHICS_CONTEXT)
}

func (d *Driver) registerGL(handle *driver.GraphicsResource, name uint32, image bool) {
	d.requireOpenGL()
	o := d.gl.objects[name]
	valid(o != nil && o.width > 0 == image)
	*handle = driver.GraphicsResource(d.add("graphics resource", d.current(), o))
}

func (d *Driver) mapGL(n uint32, handle *driver.GraphicsResource, on driver.Stream) {
	d.requireOpenGL()
	valid(n == 1)
	o, c := find[glObject](d, *handle), d.stream(on).context
	require(o.memory == nil, driver.CUDA_ERROR_ALREADY_MAPPED)
	if o.width == 0 {
		d.charge(c, uint64(len(o.bytes)))
		o.memory = d.newDeviceMemory(c, uint64(len(o.bytes)))
	} else {
		o.array = d.newLevels("", driver.CUDA_ARRAY3D_DESCRIPTOR{
			Width: uint64(o.width), Height: uint64(o.height),
			Format: driver.CU_AD_FORMAT_UNSIGNED_INT8, NumChannels: 4, Flags: driver.CUDA_ARRAY3D_SURFACE_LDST,
		}, 1)[0]
		o.memory = find[array](d, o.array).memory
	}
	copy(o.memory.bytes, o.bytes)
}

func (d *Driver) mappedGL(handle driver.GraphicsResource) *glObject {
	o := find[glObject](d, handle)
	require(o.memory != nil, driver.CUDA_ERROR_NOT_MAPPED)
	return o
}

func (d *Driver) unmapGL(n uint32, handle *driver.GraphicsResource, on driver.Stream) {
	valid(n == 1)
	o := d.mappedGL(*handle)
	d.await(d.stream(on).end())
	copy(o.bytes, o.memory.bytes)
	delete(d.objects, uintptr(o.array))
	d.memory.remove(o.memory)
	o.memory.refund()
	o.memory = nil
}

func init() {
	handle4(driver.GLGetDevices, func(d *Driver, count *uint32, _ *driver.Device, _ uint32, _ driver.GLDeviceList) {
		d.requireOpenGL()
		*count = 1
	})
	handle3(driver.GraphicsGLRegisterBuffer, func(d *Driver, handle *driver.GraphicsResource, name, _ uint32) { d.registerGL(handle, name, false) })
	handle4(driver.GraphicsGLRegisterImage, func(d *Driver, handle *driver.GraphicsResource, name, _, _ uint32) { d.registerGL(handle, name, true) })
	handle1(driver.GraphicsUnregisterResource, func(d *Driver, handle driver.GraphicsResource) {
		if remove[glObject](d, handle).memory != nil {
			misused(driver.CUDA_ERROR_ALREADY_MAPPED, "the resource is still mapped")
		}
	})
	handle2(driver.GraphicsResourceSetMapFlags, func(d *Driver, handle driver.GraphicsResource, _ uint32) {
		require(find[glObject](d, handle).memory == nil, driver.CUDA_ERROR_ALREADY_MAPPED)
	})
	handle3(driver.GraphicsMapResources, (*Driver).mapGL)
	handle3(driver.GraphicsUnmapResources, (*Driver).unmapGL)
	handle3(driver.GraphicsResourceGetMappedPointer, func(d *Driver, address *driver.DevicePtr, size *uint64, handle driver.GraphicsResource) {
		o := d.mappedGL(handle)
		*address, *size = driver.DevicePtr(o.memory.base), uint64(len(o.bytes))
	})
	handle2(driver.GraphicsResourceGetMappedMipmappedArray, func(*Driver, *driver.MipmappedArray, driver.GraphicsResource) {
		panic(driver.CUDA_ERROR_NOT_MAPPED_AS_ARRAY)
	})
	handle4(driver.GraphicsSubResourceGetMappedArray, func(d *Driver, array *driver.Array, handle driver.GraphicsResource, _, _ uint32) {
		*array = d.mappedGL(handle).array
	})
}

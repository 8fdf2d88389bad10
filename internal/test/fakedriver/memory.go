package fakedriver

import (
	"unsafe"

	"github.com/gouda-gpu/gouda/driver"
)

// charge takes size bytes of a GPU's memory.
func (d *Driver) charge(c *context, size uint64) {
	require(size <= uint64(d.config.Memory-c.used), driver.CUDA_ERROR_OUT_OF_MEMORY)
	c.used += int(size)
}

func (d *Driver) newDeviceMemory(c *context, size uint64) *allocation {
	a := &allocation{kind: deviceMemory, context: c, base: d.memory.reserve(int(size)), bytes: poison(make([]byte, size))}
	d.memory.insert(a)
	return a
}

func (d *Driver) alloc(address *driver.DevicePtr, size uint64) {
	c := d.current()
	d.unsafeInCapture()
	valid(size > 0)
	d.charge(c, size)
	*address = driver.DevicePtr(d.newDeviceMemory(c, size).base)
}

func (d *Driver) newHostMemory(kind memoryKind, size uint64, flags uint32) uint64 {
	c := d.current()
	d.unsafeInCapture()
	valid(size > 0)
	require(size <= max(4*uint64(d.config.Memory), 1<<30), driver.CUDA_ERROR_OUT_OF_MEMORY)
	pages, err := mapPages(int(size))
	require(err == nil, driver.CUDA_ERROR_OUT_OF_MEMORY)
	if kind == managedMemory { // whose untouched pages cost nothing
		poison(pages[:min(size, 1<<20)])
	} else {
		poison(pages)
	}
	a := &allocation{kind: kind, context: c, base: addressOf(unsafe.Pointer(&pages[0])), bytes: pages, flags: flags}
	d.memory.insert(a)
	return a.base
}

// claim returns the allocation that a call wants to free.
func (d *Driver) claim(address uint64, kinds ...memoryKind) *allocation {
	a := d.memory.find(address)
	for _, kind := range kinds {
		if a != nil && a.base == address && a.kind == kind && !a.freed {
			a.freed = true
			return a
		}
	}
	misused(driver.CUDA_ERROR_INVALID_VALUE, "%#x is not the start of live %s", address, kinds[0])
	return nil
}

// free waits for the context's work, as the real calls do, except for memory
// from a pool.
func (d *Driver) free(address uint64, kinds ...memoryKind) {
	d.current()
	d.unsafeInCapture()
	if address == 0 {
		return
	}
	a := d.claim(address, kinds...)
	if a.pool == nil {
		d.finish(a.context)
	}
	d.memory.remove(a)
	switch a.kind {
	case deviceMemory:
		a.refund()
	case pinnedMemory, managedMemory:
		valid(unmapPages(a.bytes) == nil)
	}
}

func (a *allocation) refund() {
	if a.pool != nil {
		a.pool.used -= len(a.bytes)
		a.pool.trim(a.pool.threshold)
	} else {
		a.context.used -= len(a.bytes)
	}
}

func (d *Driver) register(p unsafe.Pointer, size uint64, flags uint32) {
	c := d.current()
	valid(p != nil && size > 0)
	require(d.memory.overlapping(addressOf(p), size) == nil, driver.CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED)
	d.memory.insert(&allocation{kind: registeredMemory, context: c, base: addressOf(p), bytes: unsafe.Slice((*byte)(p), size), flags: flags})
}

// pageLocked returns the pinned or registered memory at p.
func (d *Driver) pageLocked(p unsafe.Pointer) *allocation {
	d.current()
	a := d.memory.find(addressOf(p))
	valid(a != nil && a.onHost())
	return a
}

func (a *allocation) onHost() bool { return a.kind == pinnedMemory || a.kind == registeredMemory }

func (d *Driver) requireManaged(address driver.DevicePtr, size uint64) {
	a := d.memory.holding(uint64(address), size)
	valid(a != nil && a.kind == managedMemory)
}

// pointerAttribute stores an attribute of an address, or its default if a is nil.
func pointerAttribute(data unsafe.Pointer, attribute driver.PointerAttribute, a *allocation, address uint64) {
	var small uint32
	var large uint64
	if a == nil {
		a, address = &allocation{}, 0
	}
	switch attribute {
	case driver.CU_POINTER_ATTRIBUTE_MEMORY_TYPE:
		if a.onHost() {
			small = uint32(driver.CU_MEMORYTYPE_HOST)
		} else if a.kind != "" {
			small = uint32(driver.CU_MEMORYTYPE_DEVICE)
		}
		*(*uint32)(data) = small
		return
	case driver.CU_POINTER_ATTRIBUTE_IS_MANAGED:
		if a.kind == managedMemory {
			small = 1
		}
		*(*uint32)(data) = small
		return
	case driver.CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL:
		if *(*driver.Device)(data) = driver.CU_DEVICE_INVALID; a.context != nil {
			*(*driver.Device)(data) = a.context.device
		}
		return
	case driver.CU_POINTER_ATTRIBUTE_CONTEXT:
		if a.pool == nil {
			large = uint64(a.context.handle())
		}
	case driver.CU_POINTER_ATTRIBUTE_DEVICE_POINTER:
		large = address
	case driver.CU_POINTER_ATTRIBUTE_HOST_POINTER:
		if a.onHost() || a.kind == managedMemory {
			large = address
		}
	case driver.CU_POINTER_ATTRIBUTE_RANGE_START_ADDR, driver.CU_POINTER_ATTRIBUTE_BUFFER_ID:
		large = a.base
	case driver.CU_POINTER_ATTRIBUTE_RANGE_SIZE:
		large = uint64(len(a.bytes))
	default:
		misused(driver.CUDA_ERROR_NOT_SUPPORTED, "the scripted driver lacks pointer attribute %d", attribute)
	}
	*(*uint64)(data) = large
}

func init() {
	handle2(driver.MemGetInfo, func(d *Driver, free, total *uint64) {
		put(free, uint64(d.config.Memory-d.current().used))
		put(total, uint64(d.config.Memory))
	})
	handle2(driver.MemAlloc, (*Driver).alloc)
	handle5(driver.MemAllocPitch, func(d *Driver, address *driver.DevicePtr, pitch *uint64, width, height uint64, element uint32) {
		valid(element == 4 || element == 8 || element == 16)
		require(width < 1<<31 && height < 1<<31, driver.CUDA_ERROR_OUT_OF_MEMORY)
		*pitch = (width + 511) &^ 511
		d.alloc(address, *pitch*height)
	})
	handle1(driver.MemFree, func(d *Driver, address driver.DevicePtr) { d.free(uint64(address), deviceMemory, managedMemory) })

	handle3(driver.MemHostAlloc, func(d *Driver, p *unsafe.Pointer, size uint64, flags uint32) {
		*p = pointerTo(d.newHostMemory(pinnedMemory, size, flags))
	})
	handle2(driver.MemAllocHost, func(d *Driver, p *unsafe.Pointer, size uint64) {
		*p = pointerTo(d.newHostMemory(pinnedMemory, size, 0))
	})
	handle1(driver.MemFreeHost, func(d *Driver, p unsafe.Pointer) { d.free(addressOf(p), pinnedMemory) })
	handle3(driver.MemHostRegister, (*Driver).register)
	handle1(driver.MemHostUnregister, func(d *Driver, p unsafe.Pointer) { d.free(addressOf(p), registeredMemory) })
	handle2(driver.MemHostGetFlags, func(d *Driver, flags *uint32, p unsafe.Pointer) { *flags = d.pageLocked(p).flags })
	handle3(driver.MemHostGetDevicePointer, func(d *Driver, address *driver.DevicePtr, p unsafe.Pointer, _ uint32) {
		d.pageLocked(p)
		*address = driver.DevicePtr(addressOf(p))
	})

	// Managed memory never moves here, so advice is only checked.
	handle3(driver.MemAllocManaged, func(d *Driver, address *driver.DevicePtr, size uint64, flags uint32) {
		valid(flags == uint32(driver.CU_MEM_ATTACH_GLOBAL) || flags == uint32(driver.CU_MEM_ATTACH_HOST))
		*address = driver.DevicePtr(d.newHostMemory(managedMemory, size, flags))
	})
	handle4(driver.MemAdvise, func(d *Driver, address driver.DevicePtr, size uint64, _ driver.MemAdvice, _ driver.Device) {
		d.current()
		d.requireManaged(address, size)
	})
	handle4(driver.MemPrefetchAsync, func(d *Driver, address driver.DevicePtr, size uint64, dev driver.Device, on driver.Stream) {
		d.stream(on).capture.forbid(driver.CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED)
		if d.requireManaged(address, size); dev != driver.CU_DEVICE_CPU {
			d.gpu(dev)
		}
	})
	handle4(driver.StreamAttachMemAsync, func(d *Driver, on driver.Stream, address driver.DevicePtr, size uint64, _ uint32) {
		d.stream(on).capture.forbid(driver.CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED)
		d.requireManaged(address, size)
		a := d.memory.find(uint64(address))
		valid(a.base == uint64(address) && (size == 0 || size == uint64(len(a.bytes))))
	})

	handle3(driver.MemGetAddressRange, func(d *Driver, base *driver.DevicePtr, size *uint64, address driver.DevicePtr) {
		d.current()
		a := d.memory.find(uint64(address))
		require(a != nil, driver.CUDA_ERROR_NOT_FOUND)
		put(base, driver.DevicePtr(a.base))
		put(size, uint64(len(a.bytes)))
	})
	handle3(driver.PointerGetAttribute, func(d *Driver, data unsafe.Pointer, attribute driver.PointerAttribute, address driver.DevicePtr) {
		a := d.memory.find(uint64(address))
		valid(a != nil)
		pointerAttribute(data, attribute, a, uint64(address))
	})
	handle4(driver.PointerGetAttributes, func(d *Driver, n uint32, attributes *driver.PointerAttribute, data *unsafe.Pointer, address driver.DevicePtr) {
		for i, attribute := range unsafe.Slice(attributes, n) {
			pointerAttribute(unsafe.Slice(data, n)[i], attribute, d.memory.find(uint64(address)), uint64(address))
		}
	})
}

package gpu

import (
	"cmp"
	"unsafe"

	"github.com/gouda-gpu/gouda/driver"
	"github.com/gouda-gpu/gouda/internal/device"
	"github.com/gouda-gpu/gouda/internal/device/hostmem"
)

// blockBytes is the unit in which the driver maps memory, and so in which another process opens it.
const blockBytes = 2 << 20

func (g *backend) AllocateKind(op string, kind device.Kind, size int) (device.Memory, error) {
	if kind == device.KindShareable {
		// No other buffer lies in these blocks, now or after a Free that an importer outlasts.
		return g.allocateOutsidePool(kind, max(size, (size+blockBytes-1)&^(blockBytes-1)))
	}
	return device.FromHost(op, size, func() (device.Memory, error) {
		if kind == device.KindManaged {
			return g.allocateOutsidePool(kind, size)
		}
		// Memory of the driver's would be gone, or another buffer's, while a Host slice still pointed to it.
		pages, err := hostmem.PagesOnHeap(size)
		if err != nil {
			return device.Memory{}, device.OutOfHostMemory(op, err)
		}
		return g.Register(pages)
	})
}

// allocateOutsidePool allocates managed or shareable memory.
func (g *backend) allocateOutsidePool(kind device.Kind, size int) (m device.Memory, err error) {
	var addr driver.DevicePtr
	if kind == device.KindManaged {
		err = driver.MemAllocManaged(&addr, uint64(size), uint32(driver.CU_MEM_ATTACH_GLOBAL))
		m.Host, m.OffHeap = *(*unsafe.Pointer)(unsafe.Pointer(&addr)), true
	} else {
		err = driver.MemAlloc(&addr, uint64(size))
	}
	if err != nil {
		return device.Memory{}, err
	}
	// The GPU does the zeroing: on some systems the host may not touch managed memory while kernels run.
	if err := g.zeroNow(addr, size); err != nil {
		_ = driver.MemFree(addr) // err says more
		return device.Memory{}, err
	}
	m.Addr, m.Release = uint64(addr), freeing(addr)
	return m, nil
}

// zeroNow zeroes memory outside every user's stream. It needs the context current.
func (c *primaryContext) zeroNow(addr driver.DevicePtr, size int) error {
	return cmp.Or(driver.MemsetD8Async(addr, 0, uint64(size), c.service), driver.StreamSynchronize(c.service))
}

// allocateMapped returns pinned host memory and its address on the GPU. It needs the context current.
func allocateMapped(size int) (unsafe.Pointer, uint64, error) {
	var host unsafe.Pointer
	if err := driver.MemHostAlloc(&host, uint64(size), driver.CU_MEMHOSTALLOC_DEVICEMAP); err != nil {
		return nil, 0, err
	}
	var address driver.DevicePtr
	if err := driver.MemHostGetDevicePointer(&address, host, 0); err != nil {
		_ = driver.MemFreeHost(host) // err says more
		return nil, 0, err
	}
	return host, uint64(address), nil
}

func (g *backend) Register(bytes []byte) (device.Memory, error) {
	host := unsafe.Pointer(&bytes[0])
	if err := driver.MemHostRegister(host, uint64(len(bytes)), driver.CU_MEMHOSTREGISTER_PORTABLE|driver.CU_MEMHOSTREGISTER_DEVICEMAP); err != nil {
		return device.Memory{}, err
	}
	unregister := func() error { return driver.MemHostUnregister(host) }
	var addr driver.DevicePtr
	if err := driver.MemHostGetDevicePointer(&addr, host, 0); err != nil {
		_ = unregister() // err says more
		return device.Memory{}, err
	}
	return device.Memory{Addr: uint64(addr), Host: host, Release: unregister}, nil
}

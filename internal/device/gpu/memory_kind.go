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
		return g.allocateShareable(size)
	}
	return device.FromHost(op, size, func() (device.Memory, error) {
		if kind == device.KindManaged {
			return g.allocateManaged(size)
		}
		// Memory of the driver's would be gone, or another buffer's, while a Host slice still pointed to it.
		pages, err := hostmem.PagesOnHeap(size)
		if err != nil {
			return device.Memory{}, device.OutOfHostMemory(op, err)
		}
		return g.Register(pages)
	})
}

func roundUp(size, unit int) int { return max(size, (size+unit-1)/unit*unit) }

// allocateShareable takes whole blocks. No other buffer lies in them, now or after a Free that an
// importer outlasts.
func (g *backend) allocateShareable(size int) (device.Memory, error) {
	var addr driver.DevicePtr
	size = roundUp(size, blockBytes)
	if err := driver.MemAlloc(&addr, uint64(size)); err != nil {
		return device.Memory{}, err
	}
	if err := g.zeroNow(addr, size); err != nil {
		_ = driver.MemFree(addr) // err says more
		return device.Memory{}, err
	}
	unlist := g.exportable.add(uint64(addr))
	release := func() error { return cmp.Or(unlist(), driver.MemFree(addr)) }
	return device.Memory{Addr: uint64(addr), Release: release}, nil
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

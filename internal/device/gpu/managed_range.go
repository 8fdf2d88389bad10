package gpu

import (
	"sync"
	"unsafe"

	"github.com/gouda-gpu/gouda/driver"
	"github.com/gouda-gpu/gouda/internal/device"
	"github.com/gouda-gpu/gouda/internal/device/hostmem"
)

// rangeBytes is enough for the driver to map an allocation by itself, and to unmap it when it is freed.
const rangeBytes = 64 << 20

// A managedRange is one of the driver's allocations. Its addresses go to one buffer each, and are
// retired with it, so that a Host slice which outlives its buffer cannot show another's data.
// Small buffers share the first block of a range; the pages that nobody touches cost nothing.
type managedRange struct {
	addr                driver.DevicePtr
	size, used, buffers int
}

// managedMu guards every range, and keeps an allocation from taking the addresses of one that is
// between its release and its retirement.
var managedMu sync.Mutex

func (g *backend) allocateManaged(size int) (device.Memory, error) {
	r, addr, err := g.takeManaged(size)
	if err != nil {
		return device.Memory{}, err
	}
	// The GPU does the zeroing: on some systems the host may not touch managed memory while kernels run.
	if err := g.zeroNow(addr, size); err != nil {
		_ = r.release() // err says more
		return device.Memory{}, err
	}
	return device.Memory{Addr: uint64(addr), Host: hostPointer(addr), OffHeap: true, Release: r.release}, nil
}

func hostPointer(addr driver.DevicePtr) unsafe.Pointer {
	return *(*unsafe.Pointer)(unsafe.Pointer(&addr))
}

func (g *backend) takeManaged(size int) (*managedRange, driver.DevicePtr, error) {
	managedMu.Lock()
	defer managedMu.Unlock()
	r := g.smallManaged
	if r == nil || r.buffers == 0 || size > blockBytes-r.used {
		r = &managedRange{size: size}
		paging := !g.lacksPaging() // or else every page is backed at once, and Attach needs a whole allocation
		if paging {
			r.size = roundUp(size, rangeBytes)
		}
		if err := driver.MemAllocManaged(&r.addr, uint64(r.size), uint32(driver.CU_MEM_ATTACH_GLOBAL)); err != nil {
			return nil, 0, err
		}
		if paging && size <= blockBytes/2 {
			g.smallManaged = r
		}
	}
	const page = 4 << 10 // which advice and prefetching go by
	addr := r.addr + driver.DevicePtr(r.used)
	r.used, r.buffers = r.used+roundUp(size, page), r.buffers+1
	return r, addr, nil
}

func (r *managedRange) release() error {
	managedMu.Lock()
	defer managedMu.Unlock()
	if r.buffers--; r.buffers > 0 {
		return nil
	}
	defer hostmem.Retire(hostPointer(r.addr), r.size)
	return driver.MemFree(r.addr)
}

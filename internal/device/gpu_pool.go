package device

import (
	"cmp"
	"math"
	"unsafe"

	"github.com/gouda-gpu/gouda/driver"
)

func (g *gpuBackend) createPool() error {
	var supported int32
	if err := driver.DeviceGetAttribute(&supported, driver.CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED, g.device); err != nil || supported == 0 {
		return err
	}
	if err := createStream(&g.freeStream, 0); err != nil {
		return err
	}
	properties := driver.MemPoolProps{
		AllocType: driver.CU_MEM_ALLOCATION_TYPE_PINNED,
		Location:  driver.MemLocation{Type: driver.CU_MEM_LOCATION_TYPE_DEVICE, Id: int32(g.device)},
	}
	if err := driver.MemPoolCreate(&g.memoryPool, &properties); err != nil {
		return err
	}
	// By default each wait would hand the pool's idle memory back to the system.
	keep := uint64(math.MaxUint64)
	return driver.MemPoolSetAttribute(g.memoryPool, driver.CU_MEMPOOL_ATTR_RELEASE_THRESHOLD, unsafe.Pointer(&keep))
}

func (g *gpuBackend) destroyPool() error {
	var err error
	if g.freeStream != 0 {
		err = cmp.Or(driver.StreamSynchronize(g.freeStream), driver.StreamDestroy(g.freeStream))
	}
	if g.memoryPool != 0 {
		err = cmp.Or(err, driver.MemPoolDestroy(g.memoryPool))
	}
	return err
}

func (g *gpuBackend) pool(d *Device) (PoolStats, error) {
	if g.memoryPool == 0 {
		return cpuBackend{}.pool(d)
	}
	var failure error
	attribute := func(which driver.MemPoolAttribute) int {
		var value uint64
		failure = cmp.Or(failure, driver.MemPoolGetAttribute(g.memoryPool, which, unsafe.Pointer(&value)))
		return int(value)
	}
	stats := PoolStats{
		Used:         attribute(driver.CU_MEMPOOL_ATTR_USED_MEM_CURRENT),
		Reserved:     attribute(driver.CU_MEMPOOL_ATTR_RESERVED_MEM_CURRENT),
		PeakUsed:     attribute(driver.CU_MEMPOOL_ATTR_USED_MEM_HIGH),
		PeakReserved: attribute(driver.CU_MEMPOOL_ATTR_RESERVED_MEM_HIGH),
	}
	return stats, failure
}

func (g *gpuBackend) trim(keep int) error {
	if g.memoryPool == 0 {
		return nil
	}
	return g.bind(func() error {
		if err := driver.StreamSynchronize(g.freeStream); err != nil {
			return err
		}
		return driver.MemPoolTrimTo(g.memoryPool, uint64(keep))
	})
}

func (g *gpuBackend) reclaim() error {
	if err := g.trim(0); err != nil {
		return err
	}
	contexts.Lock()
	defer contexts.Unlock()
	return g.bind(func() error {
		var err error
		for other := range g.users {
			if other != g && other.memoryPool != 0 {
				err = cmp.Or(err, driver.MemPoolTrimTo(other.memoryPool, 0))
			}
		}
		return err
	})
}

func (q *gpuQueue) allocate(a *Allocation) error {
	g := q.gpu
	var address driver.DevicePtr
	var err error
	switch {
	case g.memoryPool == 0:
		return g.allocateWithoutPool(a)
	case q.stream.recording != nil:
		// On the recording stream this would become part of the graph.
		err = g.bind(func() error {
			if err := driver.MemAllocFromPoolAsync(&address, uint64(a.size), g.memoryPool, g.service); err != nil {
				return err
			}
			err := driver.StreamSynchronize(g.service)
			if err != nil {
				_ = driver.MemFreeAsync(address, g.service) // err says more
			}
			return err
		})
	default:
		err = q.quick(func() error { return driver.MemAllocFromPoolAsync(&address, uint64(a.size), g.memoryPool, q.handle) })
	}
	a.addr, a.life.pooled = uint64(address), address
	return err
}

func (g *gpuBackend) allocateWithoutPool(a *Allocation) error {
	var address driver.DevicePtr
	if err := g.bind(func() error { return driver.MemAlloc(&address, uint64(a.size)) }); err != nil {
		return err
	}
	a.addr = uint64(address)
	a.life.release = func() error { return driver.MemFree(address) }
	return nil
}

// freeAfter returns memory to the pool once the streams that used it are done, without waiting.
// If that fails, it tries the slow way, so that the memory is not lost.
func (g *gpuBackend) freeAfter(op string, address driver.DevicePtr, uses []use) error {
	err := g.owner.Check(op, g.queueFree(address, uses))
	if err != nil && awaitUses(op, uses) == nil {
		_ = g.bind(func() error { return driver.MemFree(address) }) // err says more
	}
	return err
}

func (g *gpuBackend) queueFree(address driver.DevicePtr, uses []use) error {
	if len(uses) == 1 {
		// On its own stream, the memory can be used again at once.
		if open, err := uses[0].stream.queue.(*gpuQueue).free(address); open {
			return err
		}
	}
	return g.bind(func() error {
		for _, u := range uses {
			if !u.over() {
				if err := g.freeStreamWaitFor(u.stream.queue.(*gpuQueue)); err != nil {
					return err
				}
			}
		}
		return driver.MemFreeAsync(address, g.freeStream)
	})
}

// free queues a free, unless the queue has been closed.
func (q *gpuQueue) free(address driver.DevicePtr) (open bool, err error) {
	q.openMu.Lock()
	defer q.openMu.Unlock()
	if q.closed {
		return false, nil
	}
	err = q.quick(func() error { return driver.MemFreeAsync(address, q.handle) })
	p := &q.stream.progress
	p.freed.Store(p.queued.Add(1))
	return true, err
}

func (g *gpuBackend) freeStreamWaitFor(q *gpuQueue) error {
	_, err := q.whileOpen(func(handle driver.Stream) error {
		var end driver.Event
		if err := driver.EventCreate(&end, uint32(driver.CU_EVENT_DISABLE_TIMING)); err != nil {
			return err
		}
		err := driver.EventRecord(end, handle)
		if err == nil {
			err = driver.StreamWaitEvent(g.freeStream, end, 0)
		}
		return cmp.Or(err, driver.EventDestroy(end))
	})
	return err
}

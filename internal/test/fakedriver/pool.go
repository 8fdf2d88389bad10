package fakedriver

import (
	"unsafe"

	"github.com/gouda-gpu/gouda/driver"
)

// A pool keeps accounts only; every allocation is fresh memory.
type pool struct {
	context                *context
	used, reserved         int
	usedHigh, reservedHigh int
	threshold              uint64
	peers                  map[*context]bool // whose kernels can reach its memory
}

func (p *pool) trim(keep uint64) {
	reserved := max(p.used, int(min(keep, uint64(p.reserved))))
	p.context.used -= p.reserved - reserved
	p.reserved = reserved
}

func (d *Driver) newPool(kind string, c *context) driver.MemoryPool {
	return driver.MemoryPool(d.add(kind, c, &pool{context: c, peers: map[*context]bool{}}))
}

func (d *Driver) defaultPool(handle *driver.MemoryPool, dev driver.Device) {
	c := d.gpu(dev)
	if c.pool == 0 {
		c.pool = d.newPool("", c)
	}
	*handle = c.pool
}

func (d *Driver) streamForMemory(handle driver.Stream) *stream {
	s := d.stream(handle)
	require(d.attribute(driver.CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED) != 0, driver.CUDA_ERROR_NOT_SUPPORTED)
	if s.capture != nil {
		misused(driver.CUDA_ERROR_NOT_SUPPORTED, "in a capture this would make a memory node")
	}
	return s
}

func (d *Driver) allocFromPool(address *driver.DevicePtr, size uint64, from driver.MemoryPool, on driver.Stream) {
	p, s := find[pool](d, from), d.streamForMemory(on)
	if *address = 0; size == 0 {
		return
	}
	growth := size - min(size, uint64(p.reserved-p.used))
	d.charge(p.context, growth)
	p.used, p.reserved = p.used+int(size), p.reserved+int(growth)
	p.usedHigh, p.reservedHigh = max(p.usedHigh, p.used), max(p.reservedHigh, p.reserved)
	a := d.newDeviceMemory(p.context, size)
	a.pool = p
	a.pending.Store(true)
	d.enqueue(s, func() error {
		a.pending.Store(false)
		return nil
	})
	*address = driver.DevicePtr(a.base)
}

func init() {
	handle2(driver.DeviceGetDefaultMemPool, (*Driver).defaultPool)
	handle2(driver.DeviceGetMemPool, (*Driver).defaultPool)
	handle2(driver.MemPoolCreate, func(d *Driver, handle *driver.MemoryPool, props *driver.MemPoolProps) {
		require(d.attribute(driver.CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED) != 0, driver.CUDA_ERROR_NOT_SUPPORTED)
		valid(props.AllocType == driver.CU_MEM_ALLOCATION_TYPE_PINNED && props.Location.Type == driver.CU_MEM_LOCATION_TYPE_DEVICE)
		*handle = d.newPool("pool", d.gpu(driver.Device(props.Location.Id)))
	})
	handle1(driver.MemPoolDestroy, func(d *Driver, handle driver.MemoryPool) {
		valid(find[pool](d, handle).context.pool != handle)
		p := remove[pool](d, handle)
		p.threshold = 0
		p.trim(0)
	})
	handle2(driver.MemPoolTrimTo, func(d *Driver, handle driver.MemoryPool, keep uint64) { find[pool](d, handle).trim(keep) })
	handle3(driver.MemPoolSetAttribute, func(d *Driver, handle driver.MemoryPool, attribute driver.MemPoolAttribute, value unsafe.Pointer) {
		switch p := find[pool](d, handle); attribute {
		case driver.CU_MEMPOOL_ATTR_RELEASE_THRESHOLD:
			p.threshold = *(*uint64)(value)
		case driver.CU_MEMPOOL_ATTR_USED_MEM_HIGH:
			p.usedHigh = p.used
		case driver.CU_MEMPOOL_ATTR_RESERVED_MEM_HIGH:
			p.reservedHigh = p.reserved
		}
	})
	handle3(driver.MemPoolGetAttribute, func(d *Driver, handle driver.MemoryPool, attribute driver.MemPoolAttribute, value unsafe.Pointer) {
		p := find[pool](d, handle)
		bytes, ok := map[driver.MemPoolAttribute]uint64{
			driver.CU_MEMPOOL_ATTR_RELEASE_THRESHOLD:    p.threshold,
			driver.CU_MEMPOOL_ATTR_USED_MEM_CURRENT:     uint64(p.used),
			driver.CU_MEMPOOL_ATTR_USED_MEM_HIGH:        uint64(p.usedHigh),
			driver.CU_MEMPOOL_ATTR_RESERVED_MEM_CURRENT: uint64(p.reserved),
			driver.CU_MEMPOOL_ATTR_RESERVED_MEM_HIGH:    uint64(p.reservedHigh),
		}[attribute]
		valid(ok)
		*(*uint64)(value) = bytes
	})
	handle3(driver.MemPoolSetAccess, func(d *Driver, handle driver.MemoryPool, list *driver.MemAccessDesc, n uint64) {
		p := find[pool](d, handle)
		for _, access := range unsafe.Slice(list, n) {
			peer := d.gpu(driver.Device(access.Location.Id))
			require(peer == p.context || d.arePeers(peer.device, p.context.device) == 1, driver.CUDA_ERROR_INVALID_DEVICE)
			p.peers[peer] = access.Flags != driver.CU_MEM_ACCESS_FLAGS_PROT_NONE
		}
	})

	handle4(driver.MemAllocFromPoolAsync, (*Driver).allocFromPool)
	handle3(driver.MemAllocAsync, func(d *Driver, address *driver.DevicePtr, size uint64, on driver.Stream) {
		var from driver.MemoryPool
		d.defaultPool(&from, d.stream(on).context.device)
		d.allocFromPool(address, size, from, on)
	})
	handle2(driver.MemFreeAsync, func(d *Driver, address driver.DevicePtr, on driver.Stream) {
		s := d.streamForMemory(on)
		a := d.claim(uint64(address), deviceMemory)
		a.refund()
		d.enqueue(s, func() error {
			d.memory.remove(a)
			return nil
		})
	})
}

package device

import "github.com/gouda-gpu/gouda/driver"

// gpuBackend is one Device's share of a GPU.
type gpuBackend struct {
	*gpuContext
	owner      *Device
	memoryPool driver.MemoryPool // 0 where the GPU has no pools
	freeStream driver.Stream     // frees memory that several streams have used
}

func openGPU(op string, ordinal int) (*Device, error) {
	count, err := countGPUs(op)
	if err != nil {
		return nil, err
	}
	if ordinal >= count {
		return nil, Errorf(ErrNoGPU, op, "no GPU %d: the driver sees %d, numbered from 0", ordinal, count)
	}
	g := new(gpuBackend)
	if err := g.joinContext(ordinal); err != nil {
		return nil, describe(op, err)
	}
	g.owner = newDevice(g.info)
	g.owner.broken = &g.broken
	return g.owner.start(g)
}

func (g *gpuBackend) close() error {
	contexts.Lock()
	defer contexts.Unlock()
	return g.leaveContext()
}

func (g *gpuBackend) maxPriority() int { return g.priorities }

func (g *gpuBackend) availableMemory() (int, error) {
	var free, total uint64
	err := driver.MemGetInfo(&free, &total)
	return int(free), err
}

// gpu returns the GPU's backend, or nil on the CPU.
func (d *Device) gpu() *gpuBackend {
	g, _ := d.backend.(*gpuBackend)
	return g
}

// Handles returns the driver's device, its primary context and the pool behind Make.
// The context and the pool are 0 on the CPU and after Close.
func (d *Device) Handles() (driver.Device, driver.Context, driver.MemoryPool) {
	g := d.gpu()
	if g == nil || d.active.isClosing() {
		return driver.Device(d.info.Ordinal), 0, 0
	}
	return g.device, g.handle, g.memoryPool
}

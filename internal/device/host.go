package device

import (
	"cmp"
	"unsafe"

	"github.com/gouda-gpu/gouda/driver"
)

// Kind says where the buffer's memory lives. The zero Buffer's is KindDevice.
func (b Buffer[T]) Kind() Kind {
	if b.allocation == nil {
		return KindDevice
	}
	return b.allocation.kind
}

// Visible is Host for the program: nil unless the kind of memory can be reached
// on both devices, and nil once it is freed.
func (b Buffer[T]) Visible() []T {
	switch b.Kind() {
	case KindPinned, KindWriteCombined, KindRegistered, KindManaged:
		if b.allocation.Check("") == nil {
			return b.Host()
		}
	}
	return nil
}

// MakeKind allocates n zeroed elements outside the pool. They are ready on return.
func MakeKind[T any](op string, d *Device, kind Kind, n int) (Buffer[T], error) {
	size, err := SizeOf[T](op, n)
	if err != nil {
		return Buffer[T]{}, err
	}
	a, err := d.allocateKind(op, AllocationSpec{Kind: kind, Size: size})
	if err != nil {
		return Buffer[T]{}, err
	}
	return BufferOf[T](a, 0, n), nil
}

func (d *Device) allocateKind(op string, spec AllocationSpec) (a *Allocation, err error) {
	if err := d.enter(op); err != nil {
		return nil, err
	}
	defer d.active.leave()
	// A Go slice does not keep its Buffer alive, so the collector cannot be left to free these.
	spec.Manual = d.IsGPU()
	if spec.Size > 0 {
		if err := d.Reclaiming(op, func() error { return d.obtain(op, &spec) }); err != nil {
			return nil, err
		}
	}
	if a, err = d.Adopt(spec); err != nil && spec.Release != nil {
		_ = d.backend.bind(spec.Release) // err says more
	}
	return a, err
}

// obtain fills in spec's addresses and Release.
func (d *Device) obtain(op string, spec *AllocationSpec) error {
	if spec.Kind == KindShareable {
		return d.DoOnGPU(op, func() error { return d.gpu().obtainOutsidePool(spec) })
	}
	// Every other kind may need the host's memory, and running out of that is fatal.
	size := spec.Size
	if err := chargeHost(op, size); err != nil {
		return err
	}
	err := d.backend.bind(func() error {
		switch {
		case !d.IsGPU():
			spec.Host, spec.Release = unsafe.Pointer(&make([]uint64, (size+7)/8)[0]), func() error { return nil }
			return nil
		case spec.Kind == KindManaged:
			return d.gpu().obtainOutsidePool(spec)
		}
		return obtainPinned(spec)
	})
	if err != nil {
		hostBytes.Add(-int64(size))
		return err
	}
	release := spec.Release
	spec.Release = func() error { hostBytes.Add(-int64(size)); return release() }
	return nil
}

// chargeHost adds to hostBytes, unless the machine cannot hold that much.
func chargeHost(op string, size int) error {
	if err := CheckHostMemory(op, size); err != nil {
		return err
	}
	if held := int(hostBytes.Add(int64(size))); held > hostMemory() {
		hostBytes.Add(-int64(size))
		return Errorf(ErrOutOfMemory, op, "out of memory: %d bytes wanted, with %d of the machine's %d in buffers", size, held-size, hostMemory())
	}
	return nil
}

// obtainOutsidePool allocates managed or shareable memory.
func (g *gpuBackend) obtainOutsidePool(spec *AllocationSpec) (err error) {
	var addr driver.DevicePtr
	if spec.Kind == KindManaged {
		err = driver.MemAllocManaged(&addr, uint64(spec.Size), uint32(driver.CU_MEM_ATTACH_GLOBAL))
		spec.Host = *(*unsafe.Pointer)(unsafe.Pointer(&addr))
	} else {
		err = driver.MemAlloc(&addr, uint64(spec.Size))
	}
	if err != nil {
		return err
	}
	// The GPU does the zeroing: on some systems the host may not touch managed memory while kernels run.
	if err := cmp.Or(driver.MemsetD8Async(addr, 0, uint64(spec.Size), g.service), driver.StreamSynchronize(g.service)); err != nil {
		_ = driver.MemFree(addr) // err says more
		return err
	}
	spec.Addr, spec.Release = uint64(addr), func() error { return driver.MemFree(addr) }
	return nil
}

func obtainPinned(spec *AllocationSpec) error {
	var addr driver.DevicePtr
	flags := uint32(driver.CU_MEMHOSTALLOC_PORTABLE | driver.CU_MEMHOSTALLOC_DEVICEMAP)
	if spec.Kind == KindWriteCombined {
		flags |= driver.CU_MEMHOSTALLOC_WRITECOMBINED
	}
	var host unsafe.Pointer
	if err := driver.MemHostAlloc(&host, uint64(spec.Size), flags); err != nil {
		return err
	}
	if err := driver.MemHostGetDevicePointer(&addr, host, 0); err != nil {
		_ = driver.MemFreeHost(host) // err says more
		return err
	}
	clear(unsafe.Slice((*byte)(host), spec.Size))
	spec.Addr, spec.Host = uint64(addr), host
	spec.Release = func() error { return driver.MemFreeHost(host) }
	return nil
}

package device

import (
	"cmp"
	"errors"
	"sync/atomic"
	"unsafe"

	"github.com/gouda-gpu/gouda/driver"
)

// A Link describes how one device reaches another's memory.
type Link struct {
	Access, Atomics bool
	Rank            int
}

// Link says how d reaches the memory of owner.
func (d *Device) Link(op string, owner *Device) (link Link, err error) {
	if err := owner.enter(op); err != nil {
		return Link{}, err
	}
	defer owner.active.leave()
	err = d.Do(op, func() error {
		if same := d.Ordinal() == owner.Ordinal(); same || !d.IsGPU() || !owner.IsGPU() {
			link = Link{Access: same, Atomics: same}
			return nil
		}
		var access, atomics, rank int32
		from, to := driver.Device(d.Ordinal()), driver.Device(owner.Ordinal())
		if err := driver.DeviceCanAccessPeer(&access, from, to); err != nil || access == 0 {
			return err
		}
		err := cmp.Or(
			driver.DeviceGetP2PAttribute(&atomics, driver.CU_DEVICE_P2P_ATTRIBUTE_NATIVE_ATOMIC_SUPPORTED, from, to),
			driver.DeviceGetP2PAttribute(&rank, driver.CU_DEVICE_P2P_ATTRIBUTE_PERFORMANCE_RANK, from, to))
		link = Link{Access: true, Atomics: atomics != 0, Rank: int(rank)}
		return err
	})
	return link, err
}

// Transfer copies between regions of one size that may be on different devices.
// The copy comes after the work that both streams hold, and before their later work.
func Transfer(op string, to *Stream, dst Region, from *Stream, src Region) error {
	if err := cmp.Or(to.Immediate(op, dst.Resource()), from.Immediate(op, src.Resource())); err != nil || dst.Width == 0 {
		return err
	}
	if to.IsGPU() == from.IsGPU() && regionsOverlap(dst, src) {
		return errOverlap(op)
	}
	switch {
	case !from.IsGPU():
		return from.using(op, []*Resource{src.Resource()}, func() error {
			if err := from.Wait(op); err != nil {
				return err
			}
			return to.UploadRegion(op, dst, src.Host(), src.Shape)
		})
	case !to.IsGPU():
		return to.using(op, []*Resource{dst.Resource()}, func() error {
			if err := to.awaitAll(op); err != nil {
				return err
			}
			return from.DownloadRegion(op, dst.Host(), dst.Shape, src)
		})
	}
	// As from waits for the copy, the source's last use on it covers the copy too.
	return from.Lend(op, func() error {
		if err := to.WaitFor(op, from); err != nil {
			return err
		}
		err := to.Do(op, func(h driver.Stream) error { return copyBetweenGPUs(h, dst, src) }, dst.Resource())
		return cmp.Or(err, from.WaitFor(op, to))
	}, src.Resource())
}

func copyBetweenGPUs(h driver.Stream, dst, src Region) error {
	to, from := dst.Allocation.Device().gpu().handle, src.Allocation.Device().gpu().handle
	if to == from || dst.Host() != nil || src.Host() != nil {
		return copyOnGPU(h, dst, src)
	}
	return eachCopy(dst, src, func(dst, src Region) error {
		if dst.isDense() && src.isDense() {
			return driver.MemcpyPeerAsync(dst.pointer(), to, src.pointer(), from, uint64(dst.Size), h)
		}
		return driver.Memcpy3DPeerAsync(&driver.CUDA_MEMCPY3D_PEER{
			DstMemoryType: driver.CU_MEMORYTYPE_DEVICE, DstContext: to, DstDevice: dst.pointer(), DstPitch: uint64(dst.RowPitch), DstHeight: dst.height(),
			SrcMemoryType: driver.CU_MEMORYTYPE_DEVICE, SrcContext: from, SrcDevice: src.pointer(), SrcPitch: uint64(src.RowPitch), SrcHeight: src.height(),
			WidthInBytes: uint64(dst.Width), Height: uint64(dst.Rows), Depth: uint64(dst.Layers),
		}, h)
	})
}

// MapPeer returns a buffer of d that is the same memory as b, of another device.
func MapPeer[T any](op string, d *Device, b Buffer[T]) (Buffer[T], error) {
	if b.allocation == nil {
		return b, d.Do(op, func() error { return nil })
	}
	a, err := d.mapPeer(op, b.allocation)
	if err != nil {
		return Buffer[T]{}, err
	}
	return BufferOf[T](a, b.offset, b.n), nil
}

func (d *Device) mapPeer(op string, a *Allocation) (*Allocation, error) {
	owner := a.Device()
	link, err := d.Link(op, owner)
	if err != nil {
		return nil, err
	}
	if !link.Access {
		return nil, Errorf(errors.ErrUnsupported, op, "%s cannot reach the memory of %s; copy it with CopyPeer", d.info.ID, owner.info.ID)
	}
	if err := a.awaitInit(op); err != nil {
		return nil, err
	}
	if d.Ordinal() != owner.Ordinal() {
		if err := d.Do(op, func() error { return d.enableAccess(owner) }); err != nil {
			return nil, err
		}
	}

	// The lease keeps the memory for the mapping. If the owner closes first, it ends the mapping.
	var mapping atomic.Pointer[Allocation]
	lease, err := owner.NewResource(ResourceSpec{
		Kind: "mapping", Holds: []*Resource{&a.Resource}, Manual: true, Internal: true,
		Release: func() error {
			if m := mapping.Swap(nil); m != nil {
				_ = m.FreeAndWait(op) // it may have been freed already
			}
			return nil
		},
	})
	if err != nil {
		return nil, err
	}
	m, err := d.Adopt(AllocationSpec{
		Kind: KindForeign, Size: a.size, Addr: a.addr, Host: unsafe.Pointer(a.host.Load()), Borrowed: true,
		Release: func() error { mapping.Store(nil); return lease.Close(op) },
	})
	if err != nil {
		return nil, errors.Join(err, lease.Close(op))
	}
	mapping.Store(m)
	return m, nil
}

// awaitInit waits for a's Make or Upload, for users whom the device cannot order after it.
func (a *Allocation) awaitInit(op string) error {
	if err := a.Check(op); err != nil || a.life.initStream == nil {
		return err
	}
	return a.life.initStream.awaitAll(op)
}

// enableAccess opens owner's memory to d: the context's, and the pool's, which has rights of its own.
func (d *Device) enableAccess(owner *Device) error {
	if err := driver.CtxEnablePeerAccess(owner.gpu().handle, 0); err != nil && !errors.Is(err, driver.CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED) {
		return err
	}
	pool := owner.gpu().memoryPool
	if pool == 0 {
		return nil
	}
	access := driver.MemAccessDesc{Flags: driver.CU_MEM_ACCESS_FLAGS_PROT_READWRITE}
	access.Location.Type, access.Location.Id = driver.CU_MEM_LOCATION_TYPE_DEVICE, int32(d.Ordinal())
	return driver.MemPoolSetAccess(pool, &access, 1)
}

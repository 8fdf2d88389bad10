package device

import (
	"os"
	"runtime"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/gouda-gpu/gouda/driver"
)

// Pin makes a buffer of a Go slice's own memory.
func Pin[T any](op string, d *Device, elements []T) (Buffer[T], error) {
	if err := CheckElement[T](op); err != nil {
		return Buffer[T]{}, err
	}
	var a *Allocation
	err := d.Do(op, func() (err error) {
		bytes := Bytes(elements)
		spec := AllocationSpec{Kind: KindRegistered, Size: len(bytes), Borrowed: true}
		if len(bytes) > 0 {
			if err := d.register(op, &spec, bytes); err != nil {
				return err
			}
		}
		if a, err = d.Adopt(spec); err != nil && spec.Release != nil {
			_ = spec.Release() // err says more
		}
		return err
	})
	if err != nil {
		return Buffer[T]{}, err
	}
	return BufferOf[T](a, 0, len(elements)), nil
}

func (d *Device) register(op string, spec *AllocationSpec, bytes []byte) error {
	host := unsafe.Pointer(&bytes[0])
	if !registered.claim(bytes) {
		return Errorf(ErrInvalid, op, "part of the slice is pinned already")
	}
	spec.Host, spec.Release = host, func() error { registered.drop(bytes); return nil }
	if !d.IsGPU() {
		return nil
	}
	if err := driver.MemHostRegister(host, uint64(len(bytes)), driver.CU_MEMHOSTREGISTER_PORTABLE|driver.CU_MEMHOSTREGISTER_DEVICEMAP); err != nil {
		registered.drop(bytes)
		return err
	}
	spec.Release = func() error {
		defer registered.drop(bytes)
		return driver.MemHostUnregister(host)
	}
	var addr driver.DevicePtr
	if err := driver.MemHostGetDevicePointer(&addr, host, 0); err != nil {
		_ = spec.Release() // err says more
		return err
	}
	spec.Addr = uint64(addr)
	return nil
}

type extent struct{ start, end uintptr }

func extentOf(memory []byte) extent {
	start := uintptr(unsafe.Pointer(unsafe.SliceData(memory)))
	return extent{start, start + uintptr(len(memory))}
}

func (e extent) overlaps(o extent) bool { return e.start < o.end && o.start < e.end }

// registered has the process's pinned Go memory. The driver refuses to pin a byte
// twice, and this makes the CPU device do the same.
var registered = pinnedSlices{pinners: map[extent]*runtime.Pinner{}}

type pinnedSlices struct {
	count   atomic.Int64 // of pinners; it spares most copies the lock
	mu      sync.Mutex
	pinners map[extent]*runtime.Pinner // a Pinner that is collected while it pins ends the program
}

// claim pins memory, unless some of it is pinned already.
func (all *pinnedSlices) claim(memory []byte) bool {
	pinner := new(runtime.Pinner)
	pinner.Pin(&memory[0])
	e := extentOf(memory)
	all.mu.Lock()
	defer all.mu.Unlock()
	for other := range all.pinners {
		if e.overlaps(other) {
			pinner.Unpin()
			return false
		}
	}
	all.pinners[e] = pinner
	all.count.Add(1)
	return true
}

func (all *pinnedSlices) drop(memory []byte) {
	all.mu.Lock()
	defer all.mu.Unlock()
	all.pinners[extentOf(memory)].Unpin()
	delete(all.pinners, extentOf(memory))
	all.count.Add(-1)
}

// borders reports whether memory shares a page with a pinned slice and is not all inside it.
// The driver may take it for pinned memory, and refuse a copy that runs past the pinned part.
func (all *pinnedSlices) borders(memory []byte) bool {
	if all.count.Load() == 0 {
		return false
	}
	e, page := extentOf(memory), uintptr(os.Getpagesize())
	all.mu.Lock()
	defer all.mu.Unlock()
	near := false
	for pinned := range all.pinners {
		if pinned.start <= e.start && e.end <= pinned.end {
			return false
		}
		near = near || e.overlaps(extent{pinned.start &^ (page - 1), (pinned.end + page - 1) &^ (page - 1)})
	}
	return near
}

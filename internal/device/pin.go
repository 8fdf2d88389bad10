package device

import (
	"os"
	"runtime"
	"slices"
	"sync"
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
	pinner := new(runtime.Pinner)
	pinner.Pin(host)
	where := extentOf(bytes)
	if !registered.claim(where) {
		pinner.Unpin()
		return Errorf(ErrInvalid, op, "part of the slice is pinned already")
	}
	unpin := func() error { registered.drop(where); pinner.Unpin(); return nil }
	spec.Host, spec.Release = host, unpin
	if !d.IsGPU() {
		return nil
	}
	if err := driver.MemHostRegister(host, uint64(len(bytes)), driver.CU_MEMHOSTREGISTER_PORTABLE|driver.CU_MEMHOSTREGISTER_DEVICEMAP); err != nil {
		_ = unpin()
		return err
	}
	spec.Release = func() error {
		defer unpin() //nolint:errcheck // it cannot fail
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
var registered extents

type extents struct {
	mu   sync.Mutex
	list []extent
}

func (all *extents) claim(e extent) bool {
	all.mu.Lock()
	defer all.mu.Unlock()
	if slices.ContainsFunc(all.list, e.overlaps) {
		return false
	}
	all.list = append(all.list, e)
	return true
}

func (all *extents) drop(e extent) {
	all.mu.Lock()
	defer all.mu.Unlock()
	all.list = slices.DeleteFunc(all.list, func(o extent) bool { return o == e })
}

// borders reports whether memory shares a page with a pinned slice and is not all inside it.
// The driver would take it for pinned memory, and refuse a copy that runs past the pinned part.
func (all *extents) borders(memory []byte) bool {
	e, page := extentOf(memory), uintptr(os.Getpagesize())
	all.mu.Lock()
	defer all.mu.Unlock()
	return slices.ContainsFunc(all.list, func(o extent) bool {
		return e.overlaps(extent{o.start &^ (page - 1), (o.end + page - 1) &^ (page - 1)}) && (e.start < o.start || o.end < e.end)
	})
}

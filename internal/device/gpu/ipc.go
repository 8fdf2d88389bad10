package gpu

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"hash/fnv"
	"io/fs"
	"reflect"
	"sync"
	"unsafe"

	"github.com/gouda-gpu/gouda/driver"
	"github.com/gouda-gpu/gouda/internal/device"
	"github.com/gouda-gpu/gouda/internal/device/shmem"
)

// An IPCHandle names a buffer or an event to another process. Its bytes are its
// fields, little-endian.
type IPCHandle struct {
	Magic       [8]byte
	Process     shmem.Name // the exporter, whose own handles the driver will not open
	Offset, Len uint64
	Element     elementID
	Driver      [driver.CU_IPC_HANDLE_SIZE]byte
	Name        shmem.Name // of a buffer's token, or an event's page
}

// An elementID stands for an element type.
type elementID struct {
	Hash uint64   // of its elementName
	Text [40]byte // the start of that, for errors
}

func identify(element reflect.Type) (id elementID) {
	name, hash := elementName(element), fnv.New64a()
	_, _ = hash.Write([]byte(name)) // it never fails
	if id.Hash = hash.Sum64(); copy(id.Text[:], name) < len(name) {
		copy(id.Text[len(id.Text)-3:], "...")
	}
	return id
}

func (id elementID) String() string { return string(bytes.TrimRight(id.Text[:], "\x00")) }

var (
	bufferMagic = [8]byte([]byte("gouda2:b"))
	eventMagic  = [8]byte([]byte("gouda2:e"))

	// Process numbers repeat among containers.
	thisProcess = sync.OnceValue(newName)
)

// Marshal returns the handle's bytes.
func (h IPCHandle) Marshal() ([]byte, error) { return binary.Append(nil, binary.LittleEndian, h) }

// Unmarshal reads what Marshal wrote.
func (h *IPCHandle) Unmarshal(op string, data []byte) error {
	if len(data) != binary.Size(h) || !bytes.HasPrefix(data, bufferMagic[:]) && !bytes.HasPrefix(data, eventMagic[:]) {
		return device.Errorf(device.ErrInvalid, op, "these %d bytes are not a handle, which has %d and starts with %q", len(data), binary.Size(h), bufferMagic[:7])
	}
	_, err := binary.Decode(data, binary.LittleEndian, h)
	return err
}

func (h *IPCHandle) check(op string, magic [8]byte, what string) error {
	switch {
	case h.Magic != magic:
		return device.Errorf(device.ErrInvalid, op, "the handle is not of %s", what)
	case h.Process == thisProcess():
		return device.Errorf(device.ErrInvalid, op, "the handle is of this process; use the original")
	}
	return nil
}

// ExportBuffer returns the handle of a view of n elements.
func ExportBuffer(op string, p device.Span, element reflect.Type, n int) (IPCHandle, error) {
	h := IPCHandle{Magic: bufferMagic, Process: thisProcess(), Len: uint64(n), Element: identify(element)}
	a := p.Allocation
	if a == nil {
		return h, nil
	}
	err := a.Do(op, func() (err error) {
		g, isGPU := a.Device().Backend().(*backend)
		switch {
		case !isGPU:
			return device.NeedsGPU(op)
		case p.Size == 0:
			return nil
		case !g.exportable.has(a.Whole().Addr()):
			return device.Errorf(device.ErrInvalid, op, "this memory cannot go to another process; allocate it with MakeShareable")
		}
		var base driver.DevicePtr
		var size uint64
		if err := driver.MemGetAddressRange(&base, &size, driver.DevicePtr(p.Addr())); err != nil {
			return err
		}
		if all := a.Whole(); a.Kind() == device.KindForeign && (all.Addr() != uint64(base) || uint64(all.Size) != size || size%blockBytes != 0) {
			return device.Errorf(device.ErrInvalid, op, "a handle would open other memory with this, which is not a whole allocation of "+
				"a multiple of 2 MiB; allocate it with MakeShareable")
		}
		if h.Name, err = g.exportable.token(uint64(base)); err != nil {
			return err
		}
		a.Keep() // another process may be about to open it
		h.Offset = p.Addr() - uint64(base)
		return driver.IpcGetMemHandle((*driver.IpcMemHandle)(unsafe.Pointer(&h.Driver)), base)
	})
	if err != nil {
		return IPCHandle{}, err
	}
	return h, nil
}

// ImportBuffer opens the view that another process exported.
func ImportBuffer[T any](op string, d *device.Device, h IPCHandle) (b device.Buffer[T], err error) {
	err = Do(op, d, func() error {
		size, err := device.SizeOf[T](op, int(h.Len))
		if err = cmp.Or(h.check(op, bufferMagic, "a buffer"), err); err != nil {
			return err
		}
		if own := identify(reflect.TypeFor[T]()); h.Element != own {
			return device.Errorf(device.ErrInvalid, op, "the exported elements are %q, not %q", h.Element, own)
		}
		spec := device.AllocationSpec{Kind: device.KindForeign, Size: size, Borrowed: true}
		if size > 0 {
			if err := h.open(op, &spec, uint64(unsafe.Alignof(*new(T)))); err != nil {
				return err
			}
		}
		a, err := d.Adopt(spec)
		if err == nil {
			b = device.BufferOf[T](a, 0, int(h.Len))
		} else if spec.Release != nil {
			_ = spec.Release() // err says more
		}
		return err
	})
	return b, err
}

func (h *IPCHandle) open(op string, spec *device.AllocationSpec, alignment uint64) error {
	var addr, base driver.DevicePtr
	err := driver.IpcOpenMemHandle(&addr, *(*driver.IpcMemHandle)(unsafe.Pointer(&h.Driver)), uint32(driver.CU_IPC_MEM_LAZY_ENABLE_PEER_ACCESS))
	if !shmem.IsHeld(h.Name) { // asked afterwards, since the owner may free at any moment
		if err == nil {
			_ = driver.IpcCloseMemHandle(addr) // the error below says more
		}
		return device.Errorf(device.ErrClosed, op, "the owner has freed the buffer or ended, or has another /dev/shm")
	}
	if err != nil {
		return err
	}
	var size uint64
	err = driver.MemGetAddressRange(&base, &size, addr)
	if size -= uint64(addr - base); err == nil && (h.Offset > size || uint64(spec.Size) > size-h.Offset || h.Offset%alignment != 0) {
		err = device.Errorf(device.ErrInvalid, op, "the handle's view of %d bytes at %d is misaligned or outside its memory of %d", spec.Size, h.Offset, size)
	}
	if err != nil {
		_ = driver.IpcCloseMemHandle(addr) // err says more
		return err
	}
	spec.Addr, spec.Release = uint64(addr)+h.Offset, func() error { return driver.IpcCloseMemHandle(addr) }
	return nil
}

// NewShareableEvent makes an event that Export can name, and that cannot be timed.
func NewShareableEvent(op string, d *device.Device) (e *device.Event, err error) {
	err = onGPU(op, d, func(g *backend) error {
		m, err := g.openSharedEvent(newName(), shmem.Create)
		if err == nil {
			e, err = d.AdoptSharedEvent(m)
		}
		return err
	})
	return e, err
}

// ImportEvent opens the event that another process exported.
func ImportEvent(op string, d *device.Device, h IPCHandle) (e *device.Event, err error) {
	err = onGPU(op, d, func(g *backend) error {
		if err := h.check(op, eventMagic, "an event"); err != nil {
			return err
		}
		m, err := g.openSharedEvent(h.Name, shmem.Open)
		if errors.Is(err, fs.ErrNotExist) {
			return device.Errorf(device.ErrClosed, op, "the event has been closed, or is of another machine or container: %v", err)
		}
		if err == nil {
			e, err = d.AdoptSharedEvent(m)
		}
		return err
	})
	return e, err
}

// ExportEvent returns an event's handle.
func ExportEvent(op string, e *device.Event) (IPCHandle, error) {
	h := IPCHandle{Magic: eventMagic, Process: thisProcess()}
	err := e.DoShared(op, func(shared device.SharedEvent) error {
		return Do(op, e.Resource().Device(), func() error {
			m, ok := shared.(*sharedEvent)
			if !ok {
				return device.Errorf(device.ErrInvalid, op, "this event cannot go to another process; make it with NewShareableEvent")
			}
			e.Resource().Keep() // another process may be about to open it
			h.Name = m.name
			return nil
		})
	})
	if err != nil {
		return IPCHandle{}, err
	}
	return h, nil
}

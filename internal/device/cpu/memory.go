package cpu

import (
	"runtime"
	"unsafe"

	"github.com/gouda-gpu/gouda/internal/device"
	"github.com/gouda-gpu/gouda/internal/device/hostmem"
)

// allocate returns zeroed memory from the Go heap.
func allocate(op string, size int) (device.Memory, error) {
	return device.FromHost(op, size, func() (device.Memory, error) {
		words := make([]uint64, (size+7)/8) // so that any element is aligned
		return device.Memory{Host: unsafe.Pointer(&words[0]), Release: leaveToCollector}, nil
	})
}

func leaveToCollector() error { return nil }

func (q *queue) Allocate(size int, _ bool) (device.Memory, error) {
	return allocate("cuda: allocating", size)
}

func (backend) AllocateKind(op string, kind device.Kind, size int) (device.Memory, error) {
	if kind == device.KindShareable {
		return device.Memory{}, device.NeedsGPU(op)
	}
	return allocate(op, size)
}

func (backend) Register(bytes []byte) (device.Memory, error) {
	return device.Memory{Host: unsafe.Pointer(&bytes[0]), Release: leaveToCollector}, nil
}

func (backend) AvailableMemory() (int, error) { return hostmem.Available(), nil }

// Reclaim collects the heap memory of the buffers that were just freed.
func (backend) Reclaim() error {
	runtime.GC()
	return nil
}

// Managed memory has one home here, so hints about it have nothing to do.

func (backend) Advise(device.Span, device.Advice) error   { return nil }
func (q *queue) Prefetch(device.Span, device.Place) error { return nil }
func (q *queue) Attach(device.Span, bool) error           { return nil }

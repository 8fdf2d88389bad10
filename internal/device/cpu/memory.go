package cpu

import (
	"runtime"
	"unsafe"

	"github.com/gouda-gpu/gouda/internal/device"
	"github.com/gouda-gpu/gouda/internal/device/hostmem"
)

func leaveToCollector() error { return nil }

func (q *queue) Allocate(size int, _ bool) (device.Memory, error) {
	return allocate("cuda: allocating", size)
}

// allocate returns zeroed memory that the program gets no slice of.
func allocate(op string, size int) (device.Memory, error) {
	return device.FromHost(op, size, func() (device.Memory, error) {
		host, release, err := hostmem.Allocate(size)
		return device.Memory{Host: host, Release: release}, device.OutOfHostMemory(op, err)
	})
}

// AllocateKind uses the Go heap, since the program's slice of the memory may outlive the buffer.
func (backend) AllocateKind(op string, kind device.Kind, size int) (device.Memory, error) {
	if kind == device.KindShareable {
		return device.Memory{}, device.NeedsGPU(op)
	}
	return device.FromHost(op, size, func() (device.Memory, error) {
		host, err := hostmem.OnHeap(size)
		return device.Memory{Host: host, Release: leaveToCollector}, device.OutOfHostMemory(op, err)
	})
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

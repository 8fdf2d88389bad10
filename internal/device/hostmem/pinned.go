package hostmem

import (
	"os"
	"runtime"
	"sync"
	"sync/atomic"
	"unsafe"
)

type extent struct{ start, end uintptr }

func extentOf(memory []byte) extent {
	start := uintptr(unsafe.Pointer(unsafe.SliceData(memory)))
	return extent{start, start + uintptr(len(memory))}
}

func (e extent) overlaps(o extent) bool { return e.start < o.end && o.start < e.end }

// registered has the process's pinned Go memory. The driver refuses to pin a byte
// twice, and this makes the CPU device do the same.
var registered = struct {
	count   atomic.Int64 // of pinners; it spares most copies the lock
	mu      sync.Mutex
	pinners map[extent]*runtime.Pinner // a Pinner that is collected while it pins ends the program
}{pinners: map[extent]*runtime.Pinner{}}

// Pin pins memory, unless some of it is pinned already.
func Pin(memory []byte) bool {
	pinner := new(runtime.Pinner)
	pinner.Pin(&memory[0])
	e := extentOf(memory)
	registered.mu.Lock()
	defer registered.mu.Unlock()
	for other := range registered.pinners {
		if e.overlaps(other) {
			pinner.Unpin()
			return false
		}
	}
	registered.pinners[e] = pinner
	registered.count.Add(1)
	return true
}

// Unpin undoes Pin.
func Unpin(memory []byte) {
	registered.mu.Lock()
	defer registered.mu.Unlock()
	registered.pinners[extentOf(memory)].Unpin()
	delete(registered.pinners, extentOf(memory))
	registered.count.Add(-1)
}

// BordersPinned reports whether memory shares a page with a pinned slice and is not all inside it.
// The driver may take it for pinned memory, and refuse a copy that runs past the pinned part.
func BordersPinned(memory []byte) bool {
	if registered.count.Load() == 0 {
		return false
	}
	e, page := extentOf(memory), uintptr(os.Getpagesize())
	registered.mu.Lock()
	defer registered.mu.Unlock()
	near := false
	for pinned := range registered.pinners {
		if pinned.start <= e.start && e.end <= pinned.end {
			return false
		}
		near = near || e.overlaps(extent{pinned.start &^ (page - 1), (pinned.end + page - 1) &^ (page - 1)})
	}
	return near
}

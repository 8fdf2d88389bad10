package dl

import "unsafe"

// A StandIn takes the place of a library, in tests.
type StandIn interface {
	// Load answers for [Library.Load].
	Load() (path string, err error)

	// Call answers for [Proc.Call]. args, and the pointers in it, may point
	// into the calling goroutine's stack: they must not be stored on the heap.
	Call(p *Proc, args unsafe.Pointer) (result uint64, err error)
}

// Replace sends every call of the library to s, until restore is called.
func (l *Library) Replace(s StandIn) (restore func()) {
	previous := l.standIn.Swap(&s)
	return func() { l.standIn.Store(previous) }
}

// hide returns p in a way that escape analysis cannot follow, so that the mere
// possibility of a StandIn does not move every caller's arguments to the heap.
//
//go:nosplit
//go:nocheckptr
//go:norace
func hide(p unsafe.Pointer) unsafe.Pointer {
	address := uintptr(p)
	return *(*unsafe.Pointer)(unsafe.Pointer(&address))
}

package dl

import "sync"

// A process can make only so many C function pointers, and none is ever freed.
// So there is one, and its argument picks a Go function from this table.
var callbacks = struct {
	sync.Mutex
	last  uintptr
	funcs map[uintptr]func()
}{funcs: map[uintptr]func(){}}

var callbackAddress = sync.OnceValue(func() uintptr {
	return newCallback(func(key uintptr) uintptr {
		RunCallback(key)
		return 0
	})
})

// NewCallback returns a C function of type void(void *) and the argument that
// makes it call f, until FreeCallback.
func NewCallback(f func()) (function, key uintptr) {
	function = callbackAddress()
	callbacks.Lock()
	defer callbacks.Unlock()
	callbacks.last++
	callbacks.funcs[callbacks.last] = f
	return function, callbacks.last
}

// FreeCallback forgets a callback. Its key is never used again, so a late call
// does nothing.
func FreeCallback(key uintptr) {
	callbacks.Lock()
	defer callbacks.Unlock()
	delete(callbacks.funcs, key)
}

// RunCallback does what the C function does.
func RunCallback(key uintptr) {
	callbacks.Lock()
	f := callbacks.funcs[key]
	callbacks.Unlock()
	if f != nil {
		f()
	}
}

// Callbacks returns the number of callbacks not yet freed.
func Callbacks() int {
	callbacks.Lock()
	defer callbacks.Unlock()
	return len(callbacks.funcs)
}

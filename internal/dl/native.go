//go:build (linux || windows) && (amd64 || arm64) && !nogpu

package dl

import (
	"unsafe"

	"github.com/ebitengine/purego"
)

// unavailable is why this build loads no library, if it does not.
const unavailable = ""

// cgocall runs fn(arg) on the thread's own stack. The runtime keeps this entry
// stable for purego, whose import also prepares the runtime for foreign code.
// runtime_test.go holds all that this package assumes of it.
//
//go:linkname cgocall runtime.cgocall
//go:noescape
func cgocall(fn uintptr, arg unsafe.Pointer) int32

// trampolineAddress is set in assembly.
var trampolineAddress uintptr

// A request is what the trampoline gets.
type request struct {
	plan *plan
	args unsafe.Pointer
	wide *uint64
}

// invoke makes the call that p describes. It returns the low half of the
// result, and stores the whole in wide, which is nil or on the heap.
//
// purego's own calls take addresses as integers, and so must move everything
// that they point at to the heap. Here addresses stay Go pointers, which the
// runtime updates when it moves the stack, until the trampoline reads them;
// from then to the return only a callback into Go could move the stack.
func invoke(p *plan, args unsafe.Pointer, wide *uint64) int32 {
	r := request{p, args, wide}
	return cgocall(trampolineAddress, unsafe.Pointer(&r))
}

func newCallback(f func(uintptr) uintptr) uintptr { return purego.NewCallback(f) }

// Package driver is the CUDA driver API, one Go function for each C function of
// cuda.h, cudaGL.h and cudaProfiler.h. It is as unsafe as C is; package cuda is
// the safe layer, and its objects give their handles for use here.
//
// # Names
//
// A function loses its "cu": cuMemAlloc is [MemAlloc]. A type such as CUstream
// loses its "CU": [Stream]. Names in capitals are C's own. A union has a method
// for each member, which returns a pointer to it.
//
// Where NVIDIA has changed a function since CUDA 12.0, the plain name is the
// older form and the newer has a suffix: [MemAdvise] and [MemAdviseV2]. So one
// program serves every driver from 12.0 on.
//
// # Errors
//
// The first call loads the driver. A call returns nil, a [Result], the error of
// [Load], or a [*MissingError] if the driver is too old for it.
//
// # Threads
//
// The current context belongs to an OS thread. Call [runtime.LockOSThread]
// before [CtxSetCurrent], and stay locked for the calls that depend on it.
//
// # Memory
//
// Pointers to Go variables may be passed freely, and cost no allocation. Memory
// that the driver uses after the call returns, or whose address is stored in a
// uintptr or a union, must be pinned with a [runtime.Pinner] meanwhile.
// A [TensorMap] must lie at a multiple of 64 bytes, which Go does not promise.
//
// # Callbacks
//
// [NewHostFunc] makes a [HostFn]. The other callback types are addresses of C
// functions. Do not give [LogsRegisterCallback] one that is written in Go: the
// driver calls it in the middle of other calls, whose arguments would move.
package driver

//go:generate go run -C ../tools ./bindgen driver

import (
	"fmt"

	"github.com/gouda-gpu/gouda/internal/dl"
)

// ErrNotInstalled is matched by the error of [Load] where no driver is installed,
// and not where one is installed but broken.
var ErrNotInstalled = dl.ErrNotInstalled

// A MissingError reports a function that the installed driver is too old to
// have. Its fields are Library, Symbol, and the Version that is needed, as
// 12040 for CUDA 12.4. It matches [errors.ErrUnsupported].
type MissingError = dl.MissingError

// Load loads the driver, once, and returns the path of its file. It does not
// call [Init]. If $GOUDA_DRIVER is set, it names the only file to try. The
// error lists the places tried.
func Load() (path string, err error) { return dl.Driver.Load() }

// Error returns the result's name and the driver's words for it.
func (r Result) Error() string {
	var text *byte
	if GetErrorString(r, &text) != nil || text == nil {
		return r.Name()
	}
	return fmt.Sprintf("%s: %s", r.Name(), GoString(text))
}

// GoString copies a NUL-terminated string that the driver returned.
func GoString(p *byte) string { return dl.GoString(p) }

// NewHostFunc returns the function and user data that make [LaunchHostFunc], or
// a graph's host node, call f. It runs on a thread of the driver's, must not
// call CUDA, and ends the program if it panics. There is no limit on how many
// are made, but each is kept until [FreeHostFunc].
func NewHostFunc(f func()) (fn HostFn, userData uintptr) {
	function, key := dl.NewCallback(f)
	return HostFn(function), key
}

// FreeHostFunc releases what [NewHostFunc] made; later calls of it do nothing.
// The function may free itself.
func FreeHostFunc(userData uintptr) { dl.FreeCallback(userData) }

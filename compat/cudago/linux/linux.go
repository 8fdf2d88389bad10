// Package linux makes a [cudago.CudaCall] for Linux. It builds on every platform.
package linux

import (
	"github.com/gouda-gpu/gouda/compat/cudago"
	"github.com/gouda-gpu/gouda/compat/cudago/internal/cudart"
)

// CUDAError_t is C's cudaError_t.
type CUDAError_t int

// VoidPtr is C's void *, as for a device address.
type VoidPtr uintptr

// VoidPtrPtr is C's void **.
type VoidPtrPtr uintptr

// NewCUDALinuxCall returns a caller of the CUDA runtime library at libraryPath, a file such as
// libcudart.so.13. With an empty path it finds the library. The result is never nil: if the library
// cannot be loaded, each call returns an error that says why.
func NewCUDALinuxCall(libraryPath string) cudago.CudaCall { return cudart.New(libraryPath) }

// CUDAErrorHandler returns errCode as a [*cudago.CudaError], with the name and the text
// that caller's library gives it. If the library cannot be asked, the error says so.
func CUDAErrorHandler(caller cudago.CudaCall, errCode CUDAError_t) error {
	return cudart.Describe(caller, int(errCode))
}

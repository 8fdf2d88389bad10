// Package cudago has the API of github.com/KarKLi/cudago, so that a program written for
// that package moves here by changing its import paths. It calls functions of the CUDA
// runtime library by name, with no cgo. The packages windows and linux make the caller.
//
// The runtime shares the GPU's primary context with package cuda, so memory can go both
// ways: cuda.Wrap makes a Buffer of a pointer from cudaMalloc, and the address that
// Buffer.Lend gives can be passed as an argument.
package cudago

import "fmt"

// Version returns the CUDA version whose constants this package has, as 1000·major + 10·minor.
// They mean the same in later versions, and a runtime of any version may be loaded: call
// cudaRuntimeGetVersion to learn which one was.
func Version() int { return 10000 }

// A CudaCall calls functions of the CUDA runtime library. It is safe for concurrent use, but
// the runtime keeps the current device and the last error for each thread: a goroutine that
// relies on them needs runtime.LockOSThread.
//
// An argument is an integer of any type, a float32 for a C float, a float64 for a C double,
// a pointer, a slice (for the address of its first element), a string (for a copy that ends
// in NUL) or nil. C may use Go memory only until the call returns. Nothing checks the
// arguments against the function's declaration.
//
// The error is for a call that could not be made: the library is missing, it has no such
// function, or an argument cannot be passed.
type CudaCall interface {
	// CallCUDAFuncRetInt calls a function that returns a cudaError_t. If CUDA fails,
	// r is its code and err is nil.
	CallCUDAFuncRetInt(funcName string, p ...any) (r int, err error)

	// CallCUDAFuncRetString calls a function that returns a C string.
	CallCUDAFuncRetString(funcName string, p ...any) (r string, err error)
}

// A CudaError is a code of the CUDA runtime, with its name and its text.
type CudaError struct {
	ErrCode int
	ErrName string
	ErrMsg  string
}

// Error returns "errcode: CODE(NAME), errmsg: TEXT".
func (e *CudaError) Error() string {
	return fmt.Sprintf("errcode: %d(%s), errmsg: %s", e.ErrCode, e.ErrName, e.ErrMsg)
}

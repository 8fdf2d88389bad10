package cudago_test

import (
	"fmt"

	"github.com/gouda-gpu/gouda/compat/cudago"
	"github.com/gouda-gpu/gouda/compat/cudago/linux"
)

// This needs a GPU and the CUDA runtime library.
func Example() {
	c := linux.NewCUDALinuxCall("")
	call := func(name string, args ...any) {
		if code, err := c.CallCUDAFuncRetInt(name, args...); err != nil {
			fmt.Println(err)
		} else if code != 0 {
			fmt.Println(linux.CUDAErrorHandler(c, linux.CUDAError_t(code)))
		}
	}
	var p linux.VoidPtr
	back := make([]byte, 5)
	call("cudaMalloc", &p, 5)
	call("cudaMemcpy", p, "gouda", 5, cudago.CUDAMemcpyHostToDevice)
	call("cudaMemcpy", back, p, 5, cudago.CUDAMemcpyDeviceToHost)
	call("cudaFree", p)
	fmt.Printf("%s\n", back)
}

func ExampleCudaError() {
	fmt.Println(&cudago.CudaError{ErrCode: 2, ErrName: "cudaErrorMemoryAllocation", ErrMsg: "out of memory"})
	// Output: errcode: 2(cudaErrorMemoryAllocation), errmsg: out of memory
}

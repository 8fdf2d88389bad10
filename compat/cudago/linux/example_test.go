package linux_test

import (
	"errors"
	"fmt"

	"github.com/gouda-gpu/gouda/compat/cudago/linux"
	"github.com/gouda-gpu/gouda/cuda"
)

// A missing runtime is an error of each call. An empty path would search for one.
func Example() {
	c := linux.NewCUDALinuxCall("/nowhere/libcudart.so")
	_, err := c.CallCUDAFuncRetInt("cudaDeviceSynchronize")
	fmt.Println(errors.Is(err, cuda.ErrNotInstalled))
	// Output: true
}

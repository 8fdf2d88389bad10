package windows_test

import (
	"errors"
	"fmt"

	"github.com/gouda-gpu/gouda/compat/cudago/windows"
	"github.com/gouda-gpu/gouda/cuda"
)

// A missing runtime is an error of each call. An empty path would search for one.
func Example() {
	c := windows.NewCUDAWindowsCall("nowhere/cudart64_13.dll")
	_, err := c.CallCUDAFuncRetInt("cudaDeviceSynchronize")
	fmt.Println(errors.Is(err, cuda.ErrNotInstalled))
	// Output: true
}

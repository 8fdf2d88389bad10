package driver_test

import (
	"errors"
	"fmt"

	"github.com/gouda-gpu/gouda/driver"
)

// This lists the GPUs, if there are any.
func Example() {
	var count int32
	err := driver.Init(0)
	if err == nil {
		err = driver.DeviceGetCount(&count)
	}
	if err != nil {
		fmt.Println("no GPU:", err)
	}
	for ordinal := range count {
		var dev driver.Device
		var name [256]byte
		if err := errors.Join(driver.DeviceGet(&dev, ordinal), driver.DeviceGetName(&name[0], int32(len(name)), dev)); err != nil {
			fmt.Println(err)
			return
		}
		fmt.Println(driver.GoString(&name[0]))
	}
}

// A union has a method for each member.
func Example_union() {
	desc := driver.CUDA_RESOURCE_DESC{ResType: driver.CU_RESOURCE_TYPE_LINEAR}
	desc.Res.Linear().SizeInBytes = 4096
	fmt.Println(desc.Res.Linear().SizeInBytes, driver.CUDA_ERROR_NOT_READY.Name())
	// Output: 4096 CUDA_ERROR_NOT_READY
}

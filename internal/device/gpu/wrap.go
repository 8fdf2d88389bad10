package gpu

import (
	"errors"
	"unsafe"

	"github.com/gouda-gpu/gouda/driver"
	"github.com/gouda-gpu/gouda/internal/device"
)

// Wrap views n elements of someone else's GPU memory as a buffer.
func Wrap[T any](d *device.Device, address driver.DevicePtr, n int) (device.Buffer[T], error) {
	const op = "cuda.Wrap"
	var b device.Buffer[T]
	err := onGPU(op, d, func(g *backend) error {
		size, err := device.SizeOf[T](op, n)
		if err != nil || n == 0 {
			return err
		}
		if err := checkAligned[T](op, uint64(address)); err != nil {
			return err
		}
		if err := checkMapped(op, address, size); err != nil {
			return err
		}
		unlist := g.exportable.add(uint64(address))
		a, err := d.Adopt(device.AllocationSpec{Kind: device.KindForeign, Addr: uint64(address), Size: size, Borrowed: true, Release: unlist})
		if err != nil {
			_ = unlist() // err says more
			return err
		}
		b = device.BufferOf[T](a, 0, n)
		return nil
	})
	return b, err
}

func checkAligned[T any](op string, address uint64) error {
	if alignment := uint64(unsafe.Alignof(*(*T)(nil))); address%alignment != 0 {
		return device.Errorf(device.ErrInvalid, op, "address %#x is not a multiple of %d, as the element type needs", address, alignment)
	}
	return nil
}

// checkMapped refuses a range with a part that the driver does not know. A range may span several
// mappings, as those of allocators built on virtual memory do.
func checkMapped(op string, address driver.DevicePtr, size int) error {
	for known := uint64(0); known < uint64(size); {
		var base driver.DevicePtr
		var extent uint64
		err := driver.MemGetAddressRange(&base, &extent, address+driver.DevicePtr(known))
		if errors.Is(err, driver.CUDA_ERROR_NOT_FOUND) || errors.Is(err, driver.CUDA_ERROR_INVALID_VALUE) {
			return device.Errorf(device.ErrInvalid, op, "only %d of the %d bytes at %#x are memory that the GPU knows", known, size, uint64(address))
		}
		if err != nil {
			return err
		}
		known = max(known+1, uint64(base)+extent-uint64(address))
	}
	return nil
}

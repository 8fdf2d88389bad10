package fakedriver

import (
	"encoding/binary"
	"sync/atomic"
	"time"
	"unsafe"

	"github.com/gouda-gpu/gouda/driver"
)

// There is no second process here, so a handle opens in the one that made it. It
// holds the exporter's address.

// An imported is an IPC memory handle that has been opened.
type imported struct{ address driver.DevicePtr }

func wordOf(handle *driver.IpcMemHandle) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(handle)), 8)
}

func init() {
	handle2(driver.IpcGetMemHandle, func(d *Driver, handle *driver.IpcMemHandle, address driver.DevicePtr) {
		d.current()
		a := d.memory.find(uint64(address))
		valid(a != nil && a.kind == deviceMemory && a.pool == nil)
		binary.LittleEndian.PutUint64(wordOf(handle), a.base)
	})
	handle3(driver.IpcOpenMemHandle, func(d *Driver, address *driver.DevicePtr, handle driver.IpcMemHandle, _ uint32) {
		*address = driver.DevicePtr(binary.LittleEndian.Uint64(wordOf(&handle)))
		valid(d.memory.find(uint64(*address)) != nil)
		d.add("imported memory", d.current(), &imported{*address})
	})
	handle1(driver.IpcCloseMemHandle, func(d *Driver, address driver.DevicePtr) {
		for handle, o := range d.objects {
			if i, ok := o.value.(*imported); ok && i.address == address {
				remove[imported](d, handle)
				return
			}
		}
		misused(driver.CUDA_ERROR_INVALID_VALUE, "%#x was not imported", address)
	})
	handle4(driver.StreamWaitValue32, func(d *Driver, on driver.Stream, address driver.DevicePtr, value, flags uint32) {
		a := d.memory.holding(uint64(address), 4)
		valid(a != nil && a.onHost() && flags == uint32(driver.CU_STREAM_WAIT_VALUE_GEQ))
		word := (*atomic.Uint32)(unsafe.Pointer(&a.bytes[uint64(address)-a.base]))
		d.enqueue(d.stream(on), func() error {
			for int32(word.Load()-value) < 0 {
				time.Sleep(100 * time.Microsecond)
			}
			return nil
		})
	})
}

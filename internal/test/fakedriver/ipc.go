package fakedriver

import (
	"encoding/binary"
	"unsafe"

	"github.com/gouda-gpu/gouda/driver"
)

// There is no second process here, so a handle opens in the one that made it. It
// holds the exporter's address or event.

// An imported is an IPC memory handle that has been opened.
type imported struct{ address driver.DevicePtr }

func wordOf[H driver.IpcMemHandle | driver.IpcEventHandle](handle *H) []byte {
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
	handle2(driver.IpcGetEventHandle, func(d *Driver, handle *driver.IpcEventHandle, e driver.Event) {
		require(find[event](d, e).flags&driver.CU_EVENT_INTERPROCESS != 0, driver.CUDA_ERROR_INVALID_HANDLE)
		binary.LittleEndian.PutUint64(wordOf(handle), uint64(e))
	})
	handle2(driver.IpcOpenEventHandle, func(d *Driver, e *driver.Event, handle driver.IpcEventHandle) {
		exported := find[event](d, driver.Event(binary.LittleEndian.Uint64(wordOf(&handle))))
		*e = driver.Event(d.add("event", d.current(), exported))
	})
}

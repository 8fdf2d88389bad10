package hostmem

import (
	"unsafe"

	"golang.org/x/sys/windows"
)

func mapPages(size int) (memory unsafe.Pointer, unmap func() error, err error) {
	address, err := windows.VirtualAlloc(0, uintptr(size), windows.MEM_RESERVE|windows.MEM_COMMIT, windows.PAGE_READWRITE)
	return *(*unsafe.Pointer)(unsafe.Pointer(&address)), func() error { return windows.VirtualFree(address, 0, windows.MEM_RELEASE) }, err
}

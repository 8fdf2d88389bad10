package fakedriver

import (
	"unsafe"

	"golang.org/x/sys/windows"
)

func threadID() uint64 { return uint64(windows.GetCurrentThreadId()) }

// mapPages returns memory outside the Go heap, as the driver's is.
func mapPages(size int) ([]byte, error) {
	address, err := windows.VirtualAlloc(0, uintptr(size), windows.MEM_COMMIT|windows.MEM_RESERVE, windows.PAGE_READWRITE)
	if err != nil {
		return nil, err
	}
	return unsafe.Slice((*byte)(pointerTo(uint64(address))), size), nil
}

func unmapPages(pages []byte) error {
	return windows.VirtualFree(uintptr(unsafe.Pointer(&pages[0])), 0, windows.MEM_RELEASE)
}

package hostmem

import (
	"unsafe"

	"golang.org/x/sys/windows"
)

func systemLimit() limit {
	// MEMORYSTATUSEX
	var status struct {
		length, load  uint32
		totalPhysical uint64
		_             [6]uint64
	}
	status.length = uint32(unsafe.Sizeof(status))
	ok, _, _ := windows.NewLazySystemDLL("kernel32.dll").NewProc("GlobalMemoryStatusEx").Call(uintptr(unsafe.Pointer(&status)))
	if ok == 0 {
		return limit{bytes: fallbackMemory}
	}
	return limit{bytes: int(status.totalPhysical)}
}

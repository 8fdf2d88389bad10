package hostmem

import (
	"sync"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Both limits are a small part of what Linux gives a process.
const (
	maxRetiredRanges = 4096
	maxRetiredBytes  = 1 << 40
)

var retired struct {
	sync.Mutex
	ranges [][]byte // oldest first
	bytes  int
}

// Retire keeps addresses that have just been unmapped from being mapped again for a long time,
// so that a stale pointer faults. It does nothing if they are still, or already, in use.
func Retire(address unsafe.Pointer, size int) {
	unmap := func(r []byte) { _ = unix.MunmapPtr(unsafe.Pointer(unsafe.SliceData(r)), uintptr(len(r))) } // it is mapped
	got, err := unix.MmapPtr(-1, 0, address, uintptr(size), unix.PROT_NONE, unix.MAP_PRIVATE|unix.MAP_ANON|unix.MAP_NORESERVE)
	if err != nil {
		return
	}
	r := unsafe.Slice((*byte)(got), size)
	if got != address || limits().mappings {
		unmap(r)
		return
	}
	retired.Lock()
	defer retired.Unlock()
	retired.ranges, retired.bytes = append(retired.ranges, r), retired.bytes+size
	for len(retired.ranges) > maxRetiredRanges || retired.bytes > maxRetiredBytes {
		oldest := retired.ranges[0]
		unmap(oldest)
		retired.ranges, retired.bytes = retired.ranges[1:], retired.bytes-len(oldest)
	}
}

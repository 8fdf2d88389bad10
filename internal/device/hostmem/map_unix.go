//go:build unix

package hostmem

import (
	"unsafe"

	"golang.org/x/sys/unix"
)

func mapPages(size int) (memory unsafe.Pointer, unmap func() error, err error) {
	memory, err = unix.MmapPtr(-1, 0, nil, uintptr(size), unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON)
	return memory, func() error { return unix.MunmapPtr(memory, uintptr(size)) }, err
}

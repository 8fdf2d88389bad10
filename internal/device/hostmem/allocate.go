package hostmem

import (
	"fmt"
	"os"
	"sync/atomic"
	"unsafe"
)

// leastMapped is the smallest buffer that is worth pages of its own.
const leastMapped = 1 << 20

// mapped counts the bytes that Allocate has taken from outside the Go heap.
var mapped atomic.Int64

// Allocate returns zeroed memory that the program sees no slice of, and what releases it. That is
// on the Go heap unless the process's mappings are limited. There the heap, which never unmaps, would
// run out on buffers that each fit.
func Allocate(size int) (memory unsafe.Pointer, release func() error, err error) {
	if size < leastMapped || !limits().mappings {
		memory, err := OnHeap(size)
		return memory, func() error { return nil }, err
	}
	if err := makeRoom(size, false); err != nil {
		return nil, nil, err
	}
	memory, unmap, err := mapPages(size)
	if err != nil {
		return nil, nil, fmt.Errorf("mapping %d bytes: %w", size, err)
	}
	mapped.Add(int64(size))
	return memory, func() error { mapped.Add(-int64(size)); return unmap() }, nil
}

// OnHeap returns zeroed memory from the Go heap, aligned for any element.
func OnHeap(size int) (unsafe.Pointer, error) {
	if err := MakeRoom(size); err != nil {
		return nil, err
	}
	return unsafe.Pointer(&make([]uint64, (size+7)/8)[0]), nil
}

// PagesOnHeap is OnHeap for whole pages, so that locking them locks nothing else.
func PagesOnHeap(size int) ([]byte, error) {
	page := os.Getpagesize()
	size = (size + page - 1) &^ (page - 1)
	memory, err := OnHeap(size + page)
	if err != nil {
		return nil, err
	}
	return unsafe.Slice((*byte)(unsafe.Add(memory, -uintptr(memory)%uintptr(page))), size), nil
}

//go:build unix

package fakedriver

import "syscall"

// mapPages returns memory outside the Go heap, as the driver's is.
func mapPages(size int) ([]byte, error) {
	return syscall.Mmap(-1, 0, size, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_ANON|syscall.MAP_PRIVATE)
}

func unmapPages(pages []byte) error { return syscall.Munmap(pages) }

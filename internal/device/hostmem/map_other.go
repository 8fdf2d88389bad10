//go:build !unix && !windows

package hostmem

import "unsafe"

// mapPages is only asked whether it could, here, and the system has no way to tell.
func mapPages(int) (memory unsafe.Pointer, unmap func() error, err error) {
	return nil, func() error { return nil }, nil
}

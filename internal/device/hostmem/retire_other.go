//go:build !linux

package hostmem

import "unsafe"

// Retire does nothing here, where the driver packs managed allocations together.
func Retire(unsafe.Pointer, int) {}

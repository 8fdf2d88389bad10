//go:build !((linux || windows) && (amd64 || arm64)) || nogpu

package dl

import "unsafe"

const unavailable = "this program was built with the nogpu tag, or for a system that has no CUDA"

// Library.search stops at unavailable, so nothing below is reached with a real
// library.

func open(string) (uintptr, error)                { return 0, errNoFile }
func release(uintptr)                             {}
func lookup(uintptr, string) uintptr              { return 0 }
func locate(_, _ uintptr, asked string) string    { return asked }
func invoke(*plan, unsafe.Pointer, *uint64) int32 { panic(unavailable) }

// newCallback returns an address that only a StandIn can be given.
func newCallback(func(uintptr) uintptr) uintptr { return 1 }

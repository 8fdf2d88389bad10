//go:build !amd64 && !arm64

package cpu

import "runtime"

// callSite returns a hash of the return addresses on the stack, as far as stop.
func callSite(stop uintptr) (hash uint64) {
	var pcs [64]uintptr
	for _, pc := range pcs[:runtime.Callers(0, pcs[:])] {
		if pc == stop {
			break
		}
		hash = (hash + uint64(pc)) * 0x9e3779b97f4a7c15
	}
	return hash
}

//go:build amd64 || arm64

package cpu

// callSite returns a hash of the return addresses on the stack, as far as stop.
// It follows frame pointers, since runtime.Callers costs more than a barrier.
func callSite(stop uintptr) uint64

//go:build amd64 || arm64

package cpu

// callSite returns a hash of the return addresses on the stack. It follows
// frame pointers, since runtime.Callers costs several times a whole barrier.
func callSite() uint64

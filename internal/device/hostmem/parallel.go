package hostmem

import (
	"runtime"
	"sync"
	"unsafe"
)

// leastShare is the fewest bytes that are worth waking a core for.
const leastShare = 1 << 20

// Split calls f on runs that make up [0, n), on all cores if n items of this size are many enough.
func Split(n, size int, f func(lo, hi int)) {
	parts := min(runtime.GOMAXPROCS(0), n, n*size/leastShare)
	if parts < 2 {
		f(0, n)
		return
	}
	var helpers sync.WaitGroup
	share := (n + parts - 1) / parts
	for lo := share; lo < n; lo += share {
		helpers.Go(func() { f(lo, min(lo+share, n)) })
	}
	f(0, share)
	helpers.Wait()
}

// Overlap reports whether two runs of memory share a byte.
func Overlap(a, b []byte) bool {
	p, q := uintptr(unsafe.Pointer(unsafe.SliceData(a))), uintptr(unsafe.Pointer(unsafe.SliceData(b)))
	return len(a) > 0 && len(b) > 0 && p < q+uintptr(len(b)) && q < p+uintptr(len(a))
}

// Copy is Go's copy, on all cores where that is quicker.
func Copy(dst, src []byte) {
	n := min(len(dst), len(src))
	if n < 2*leastShare || Overlap(dst[:n], src[:n]) {
		copy(dst, src)
		return
	}
	Split(n, 1, func(lo, hi int) { copy(dst[lo:hi], src[lo:hi]) })
}

package kernel

import (
	"sync/atomic"
	"unsafe"

	"github.com/gouda-gpu/gouda/internal/cpu"
	"github.com/gouda-gpu/gouda/internal/intrinsic"
)

// Integer is the integer types that have atomic operations.
type Integer interface {
	~int32 | ~uint32 | ~int64 | ~uint64 | ~int | ~uint
}

// Number is the types that have atomic operations. These are indivisible across
// the device and work on any variable. They are relaxed: to order other memory
// around one, use [Fence], or use sync/atomic instead.
type Number interface{ Integer | ~float32 | ~float64 }

// AtomicLoad returns *p.
func AtomicLoad[T Number](p *T) T {
	cpu.Poll()
	if unsafe.Sizeof(*p) == 4 {
		return reinterpret[T](atomic.LoadUint32(word32(p)))
	}
	return reinterpret[T](atomic.LoadUint64(word64(p)))
}

// AtomicStore sets *p to v.
func AtomicStore[T Number](p *T, v T) { AtomicSwap(p, v) }

// AtomicSwap sets *p to v and returns its old value.
func AtomicSwap[T Number](p *T, v T) (old T) {
	cpu.Poll()
	if unsafe.Sizeof(v) == 4 {
		return reinterpret[T](atomic.SwapUint32(word32(p), *word32(&v)))
	}
	return reinterpret[T](atomic.SwapUint64(word64(p), *word64(&v)))
}

// AtomicCompareAndSwap sets *p to new if it has the same bits as old, and
// reports whether it did.
func AtomicCompareAndSwap[T Number](p *T, old, new T) bool {
	cpu.Poll()
	if unsafe.Sizeof(old) == 4 {
		return atomic.CompareAndSwapUint32(word32(p), *word32(&old), *word32(&new))
	}
	return atomic.CompareAndSwapUint64(word64(p), *word64(&old), *word64(&new))
}

// AtomicAdd adds v to *p and returns its old value. For float32 the GPU may
// treat subnormal numbers as zero.
func AtomicAdd[T Number](p *T, v T) (old T) {
	if isFloat := T(1)/2 != 0; isFloat {
		return update(p, func(old T) T { return old + v })
	}
	cpu.Poll()
	if unsafe.Sizeof(v) == 4 {
		return T(atomic.AddUint32(word32(p), uint32(v))) - v
	}
	return T(atomic.AddUint64(word64(p), uint64(v))) - v
}

// AtomicMin sets *p to min(*p, v), NaN included, and returns its old value.
func AtomicMin[T Number](p *T, v T) (old T) {
	return update(p, func(old T) T { return min(old, v) })
}

// AtomicMax sets *p to max(*p, v), NaN included, and returns its old value.
func AtomicMax[T Number](p *T, v T) (old T) {
	return update(p, func(old T) T { return max(old, v) })
}

// AtomicAnd sets *p to *p & v and returns its old value.
func AtomicAnd[T Integer](p *T, v T) (old T) {
	return update(p, func(old T) T { return old & v })
}

// AtomicOr sets *p to *p | v and returns its old value.
func AtomicOr[T Integer](p *T, v T) (old T) {
	return update(p, func(old T) T { return old | v })
}

// AtomicXor sets *p to *p ^ v and returns its old value.
func AtomicXor[T Integer](p *T, v T) (old T) {
	return update(p, func(old T) T { return old ^ v })
}

// update writes nothing where the value stays, so that the cores can share a maximum that is already reached.
func update[T Number](p *T, f func(T) T) T {
	for {
		old := AtomicLoad(p)
		if v := f(old); v == old && v != 0 || AtomicCompareAndSwap(p, old, v) { // zeros may differ in sign
			return old
		}
	}
}

func word32[T Number](p *T) *uint32 { return (*uint32)(unsafe.Pointer(p)) }
func word64[T Number](p *T) *uint64 { return (*uint64)(unsafe.Pointer(p)) }

func reinterpret[T Number, W uint32 | uint64](w W) T { return *(*T)(unsafe.Pointer(&w)) }

// Fence makes the thread's earlier reads and writes take effect, for the whole
// device, before its later ones. To hand data to another block, write it, Fence
// and set a flag atomically; the reader sees the flag atomically, Fences and reads.
func Fence() {
	// On the CPU the atomic operations themselves give that order.
	if OnGPU() {
		intrinsic.FenceDevice()
	}
}

// FenceBlock is Fence as seen by the thread's own block only.
func FenceBlock() {
	if OnGPU() {
		intrinsic.FenceBlock()
	}
}

// FenceSystem is Fence as seen by the host and other devices too.
func FenceSystem() {
	if OnGPU() {
		intrinsic.FenceSystem()
	}
}

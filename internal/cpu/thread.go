package cpu

import (
	"math/bits"
	"runtime"
)

// WarpSize is the number of threads in a full warp.
const WarpSize = 32

// Thread is one thread of a launch.
type Thread struct{ state *thread }

type thread struct {
	block *block
	index Dim3
	rank  int // index, flattened

	sharedCalls int
	combining   bool // inside the function given to a reduction
	waiter
}

// Index returns the thread's position in its block.
func (t Thread) Index() Dim3 { return t.state.index }

// Rank returns the thread's position in its block, counted with X fastest.
func (t Thread) Rank() int { return t.state.rank }

// BlockIndex returns the block's position in the grid.
func (t Thread) BlockIndex() Dim3 { return t.state.block.index }

// BlockSize returns the shape of a block.
func (t Thread) BlockSize() Dim3 { return t.state.block.launch.Threads }

// GridSize returns the number of blocks along each axis.
func (t Thread) GridSize() Dim3 { return t.state.block.launch.Blocks }

// Span returns the thread's share of [0,n).
func (t Thread) Span(n int) (lo, hi int) {
	b := t.state.block
	id, threads := b.rank*b.size+t.state.rank, b.launch.threads
	if n <= threads {
		return id, min(id+1, n)
	}
	each, extra := n/threads, n%threads
	lo = id*each + min(id, extra)
	if id < extra {
		each++
	}
	return lo, lo + each
}

// Span2D returns the thread's share of a w×h rectangle: n points from (x, y)
// on, row by row.
func (t Thread) Span2D(w, h int) (x, y, n int) {
	if w <= 0 || h <= 0 {
		return 0, 0, 0
	}
	lo, hi := t.Span(saturatedProduct(w, h))
	return lo % w, lo / w, hi - lo
}

// saturatedProduct is a*b, or the largest int: no loop gets that far.
func saturatedProduct(a, b int) int {
	const maxInt = 1<<(bits.UintSize-1) - 1
	hi, lo := bits.Mul(uint(a), uint(b))
	if hi != 0 || lo > maxInt {
		return maxInt
	}
	return int(lo)
}

// kernelReturn is the address in call that a kernel returns to.
var kernelReturn = func() uintptr {
	var pc [1]uintptr
	t := thread{block: &block{launch: &run{kernel: func(Thread) { runtime.Callers(2, pc[:]) }}}}
	t.call()
	return pc[0]
}()

// call runs the kernel as t, and records its panic.
//
//go:noinline
func (t *thread) call() {
	defer t.catch()
	t.sharedCalls, t.combining = 0, false
	t.block.launch.kernel(Thread{t})
}

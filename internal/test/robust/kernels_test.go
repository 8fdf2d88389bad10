package robust

import "github.com/gouda-gpu/gouda/kernel"

//gouda:kernel
func add(t kernel.Thread, dst, src []int32, k int32) {
	for i := range t.Range(len(dst)) {
		dst[i] = src[i] + k
	}
}

//gouda:kernel
func poke(t kernel.Thread, x []int32, i int) {
	x[i] = 1
}

//gouda:kernel unchecked
func pokeUnchecked(t kernel.Thread, x []int32, i int) {
	x[i] = 1
}

//gouda:kernel
func greet(t kernel.Thread, quiet bool) {
	if !quiet {
		println("hello")
	}
}

// Where meet's culprits fault.
const (
	beforeBarrier = iota
	beforeShuffle
	beforeReduction
	places
)

// meet has its threads wait for each other in every way, and counts those of each block. A culprit
// faults on the way, with an index that tells who it is. Every thread is one if culprit is -1.
//
//gouda:kernel
func meet(t kernel.Thread, counts []int32, culprit, place int) {
	me, block := t.ThreadIdx().X, t.BlockIdx().X
	reach := func(here int) {
		if here == place && (culprit == -1 || culprit == t.Global().X) {
			counts[1000*(block+1)+me] = 0
		}
	}
	reach(beforeBarrier)
	t.SyncBlock()
	reach(beforeShuffle)
	one := kernel.ShuffleXor(t, int32(1), 1)
	reach(beforeReduction)
	total := kernel.BlockReduce(t, one, func(a, b int32) int32 { return a + b })
	if me == 0 {
		counts[block] = total
	}
}

// relay has the blocks take a ticket, and each wait for the holder of the one before.
//
//gouda:kernel
func relay(t kernel.Thread, state []int32, culprit int32) {
	ticket := kernel.AtomicAdd(&state[0], 1)
	for kernel.AtomicLoad(&state[1]) != ticket {
	}
	if ticket == culprit {
		panic("dropped the baton")
	}
	kernel.AtomicStore(&state[1], ticket+1)
}

//gouda:kernel
func number(t kernel.Thread, x []int32, w, h int) {
	for col, row := range t.Range2D(w, h) {
		x[row*w+col] = int32(row*w + col)
	}
}

//gouda:kernel
func stamp(t kernel.Thread, x []uint8) {
	for i := range t.Range(len(x)) {
		x[i] += uint8(i>>24 + i)
	}
}

// reverse reverses x through shared memory, with one block.
//
//gouda:kernel
func reverse(t kernel.Thread, x []int32) {
	room := kernel.SharedSlice[int32](t)
	for i := t.ThreadIdx().X; i < len(x); i += t.BlockDim().X {
		room[len(x)-1-i] = x[i]
	}
	t.SyncBlock()
	for i := t.ThreadIdx().X; i < len(x); i += t.BlockDim().X {
		x[i] = room[i]
	}
}

// largeStatic is over 48 KiB, the most that a kernel gets without asking.
const largeStatic = 15 << 10

//gouda:kernel
func reverseStatic(t kernel.Thread, x []int32) {
	room := kernel.Shared[[largeStatic]int32](t)
	for i := t.ThreadIdx().X; i < len(x); i += t.BlockDim().X {
		room[len(x)-1-i] = x[i]
	}
	t.SyncBlock()
	for i := t.ThreadIdx().X; i < len(x); i += t.BlockDim().X {
		x[i] = room[i]
	}
}

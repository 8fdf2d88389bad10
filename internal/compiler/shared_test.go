package compiler_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/gouda-gpu/gouda/internal/abi"
	"github.com/gouda-gpu/gouda/internal/test/kernelrun"
	"github.com/gouda-gpu/gouda/internal/test/kerneltest"
	"github.com/gouda-gpu/gouda/kernel"
)

// These kernels read shared memory that, on some shapes or inputs, they have not written. The
// interpreter starts it with a pattern, so it agrees with Go only if it is zeroed where it must be.

//gouda:kernel
func neverWritten(t kernel.Thread, out []int32, _ int) {
	bins, odd, one := kernel.Shared[[256]int32](t), kernel.Shared[[37]uint8](t), kernel.Shared[int16](t)
	kernel.AtomicAdd(&bins[t.ThreadIdx().X%7], 1)
	t.SyncBlock()
	out[place(t)] = bins[place(t)%256] + int32(odd[place(t)%37]) + int32(*one)
}

//gouda:kernel
func filledByEachThread(t kernel.Thread, out []int32, _ int) {
	tile, i := kernel.Shared[[256]int32](t), t.ThreadIdx().X
	if t.ThreadIdx().Y+t.ThreadIdx().Z == 0 {
		tile[i] = int32(i)
	}
	t.SyncBlock()
	out[place(t)] = tile[255-i]
}

//gouda:kernel
func paddedTile(t kernel.Thread, out []int32, _ int) {
	tile, x, y := kernel.Shared[[32][33]int32](t), t.ThreadIdx().X%32, t.ThreadIdx().Y%8
	for j := 0; j < 32; j += 8 {
		kernel.AtomicStore(&tile[y+j][x], int32(x+y+j))
	}
	t.SyncBlock()
	out[place(t)] = tile[x][y] + tile[x][y+24]
}

//gouda:kernel
func filledOnlyIfAsked(t kernel.Thread, out []int32, n int) {
	tile, i := kernel.Shared[[256]int32](t), t.ThreadIdx().X
	for k := 0; k < n; k++ {
		kernel.AtomicStore(&tile[i], int32(k))
		t.SyncBlock()
	}
	out[place(t)] = tile[255-i]
}

//gouda:kernel
func someReturnFirst(t kernel.Thread, out []int32, n int) {
	tile, i := kernel.Shared[[256]int32](t), t.ThreadIdx().X
	if i == 5 && n > 0 {
		return
	}
	kernel.AtomicStore(&tile[i], 1)
	t.SyncBlock()
	out[place(t)] = tile[255-i]
}

//gouda:kernel
func readBeforeTheBarrier(t kernel.Thread, out []int32, n int) {
	tile, i := kernel.Shared[[256]int32](t), t.ThreadIdx().X
	out[place(t)] = tile[i]
	t.SyncBlock()
	kernel.AtomicStore(&tile[i], int32(n))
}

//gouda:kernel
func oneFieldFilled(t kernel.Thread, out []int32, n int) {
	tile, i := kernel.Shared[[256][2]int32](t), t.ThreadIdx().X
	kernel.AtomicStore(&tile[i][0], 1)
	t.SyncBlock()
	out[place(t)] = tile[255-i][n&1]
}

//gouda:kernel
func secondBufferUnfilled(t kernel.Thread, out []int32, n int) {
	a, b, i := kernel.Shared[[256]int32](t), kernel.Shared[[256]int32](t), t.ThreadIdx().X
	kernel.AtomicStore(&a[i], 1)
	t.SyncBlock()
	for range n {
		a, b = b, a
	}
	out[place(t)] = a[255-i]
}

//gouda:kernel
func unfilledSlice(t kernel.Thread, out []int32, _ int) {
	fixed, rest := kernel.Shared[[3]int64](t), kernel.SharedSlice[uint8](t)
	out[place(t)] = int32(fixed[2]) + int32(rest[len(rest)-1-place(t)%len(rest)])
}

//gouda:kernel
func tooLargeToDeclare(t kernel.Thread, out []int32, _ int) {
	large, rest := kernel.Shared[[50001]uint8](t), kernel.SharedSlice[uint8](t)
	out[place(t)] = int32(large[50000-place(t)]) + int32(large[place(t)]) + int32(rest[len(rest)-1])
}

// place numbers the threads of a grid that has one row of blocks.
func place(t kernel.Thread) int {
	own, size := t.ThreadIdx(), t.BlockDim()
	return ((t.BlockIdx().X*size.Z+own.Z)*size.Y+own.Y)*size.X + own.X
}

func TestSharedMemoryStartsAtZero(t *testing.T) {
	for _, k := range []func(kernel.Thread, []int32, int){
		neverWritten, filledByEachThread, paddedTile, filledOnlyIfAsked, someReturnFirst,
		readBeforeTheBarrier, oneFieldFilled, secondBufferUnfilled, unfilledSlice, tooLargeToDeclare,
	} {
		for _, threads := range [][3]int{{256, 1, 1}, {128, 1, 1}, {32, 8, 1}, {32, 4, 1}, {5, 3, 2}, {1, 1, 1}} {
			for n := range 2 {
				grid := abi.Grid{Blocks: [3]int{2, 1, 1}, Threads: threads, SharedBytes: 43}
				if fault := kerneltest.Check(t, k, grid, make([]int32, 512), n).Fault; fault != nil {
					t.Errorf("%v threads: %v", threads, fault)
				}
			}
		}
	}
}

//gouda:kernel
func gatherThroughShared(t kernel.Thread, out, from []int32) {
	tile, i := kernel.Shared[[64]int32](t), t.ThreadIdx().X
	tile[i] = from[from[i]]
	t.SyncBlock()
	out[i] = tile[63-i]
}

func TestNobodyReadsWhatAFaultingThreadLeftUnwritten(t *testing.T) {
	out, from := make([]int32, 64), make([]int32, 64)
	from[9] = 64
	in := kernelrun.NewInput(kerneltest.Blocks(1, 64), out, from)
	p, err := kernelrun.Simulate(kerneltest.Compiled(t, gatherThroughShared).Optimised)
	if err != nil {
		t.Fatal(err)
	}
	got, err := p.Run(in)
	if err != nil || got.Fault == nil {
		t.Fatal("no fault: ", err)
	}
	if in.Store(got); slices.Max(out) != 0 || slices.Min(out) != 0 {
		t.Errorf("older contents show: %v", out)
	}
	from[9] = 9
	kerneltest.Check(t, gatherThroughShared, kerneltest.Blocks(1, 64), out, from)
}

func TestZeroingIsSkippedWhereAllIsWrittenFirst(t *testing.T) {
	const always, byShape, never = "always", "by shape", "never"
	for _, c := range []struct{ want, directive, body string }{
		{always, "", "out[i] = tile[i]"},
		{never, "unchecked", "out[i] = tile[i]"},
		{never, "", "tile[3] = 1; t.SyncBlock(); out[0] = tile[3]"},
		{byShape, "", "tile[i] = x[i]; t.SyncBlock(); out[i] = tile[x[i]&255]"},
		{byShape, "", "for k := i; k < 256; k += t.BlockDim().X { tile[k] = 0 }; t.SyncBlock(); out[i] = tile[x[i]&255]"},
		{byShape, "", "var s int32; for k := range t.Range(len(x)) { s += x[k] }; tile[i] = s; t.SyncBlock(); out[i] = tile[255-i]"},
		{byShape, "", "for k := range len(x) { tile[i] = x[k]; t.SyncBlock(); out[i] += tile[i^1]; t.SyncBlock() }"},
		{byShape, "", "if i == 0 { tile[0] = 1 }; t.SyncBlock(); tile[i&127+1] = tile[0]; t.SyncBlock(); out[i] = tile[2]"},
		{byShape, "", "tile[i] = x[x[i]]; t.SyncBlock(); out[i] = tile[255-i]"},
	} {
		source := fmt.Sprintf(`package p
import "github.com/gouda-gpu/gouda/kernel"
//gouda:kernel %s
func k(t kernel.Thread, out, x []int32) { tile, i := kernel.Shared[[256]int32](t), t.ThreadIdx().X; _ = i; %s }`, c.directive, c.body)
		k := kerneltest.FromSource(t, source, "k").Optimised
		_, variant, _ := strings.Cut(k.Variants[0].Entry, "$")
		text := entryText(t, k, variant)
		got := always
		if before, _, zeroes := strings.Cut(text, "st.shared.v4.u32"); !zeroes {
			got = never
		} else if regexp.MustCompile(`setp.(eq|ne)`).MatchString(before) {
			got = byShape
		}
		if got != c.want {
			t.Errorf("%s: zeroed %s, want %s\n%s", c.body, got, c.want, text)
		}
	}
}

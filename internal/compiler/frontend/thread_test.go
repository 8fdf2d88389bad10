package frontend_test

import (
	"strings"
	"testing"

	"github.com/gouda-gpu/gouda/internal/test/kerneltest"
	"github.com/gouda-gpu/gouda/kernel"
)

type worker struct {
	kernel.Thread
	spare [80]int
}

func sumOf(a, b int) int { return a + b }

//gouda:kernel
func zeroThread(t kernel.Thread, which int, x []int) {
	var w worker
	var none kernel.Thread
	if which < 0 {
		none, w.Thread = t, t
	}
	w.spare[which&7] = 1
	switch max(which, -which) {
	case 1:
		x[0] = none.ThreadIdx().X
	case 2:
		for i := range none.Range(len(x)) {
			x[i] = 1
		}
	case 3:
		none.SyncBlock()
	case 4:
		none.SyncWarp()
	case 5:
		x[0] = kernel.WarpReduce(none, 1, sumOf)
	case 6:
		x[0] = w.Global().X + w.spare[x[0]]
	case 7:
		_ = none.Range2D(0, 0)
	case 8:
		lane := none.Lane
		x[0] = lane()
	case 9:
		if none != t || w.Thread == (kernel.Thread{}) {
			panic("another thread")
		}
	}
}

func TestTheZeroThreadIsNil(t *testing.T) {
	for which := -9; which <= 9; which++ {
		if fault := kerneltest.Check(t, zeroThread, one, which, make([]int, 4)).Fault; (fault != nil) != (which > 0) {
			t.Errorf("case %d: fault %v", which, fault)
		}
	}
}

type (
	sized        interface{ size() int }
	byValue      struct{ n int }
	byPointer    struct{ _ int }
	weightless   struct{}
	boxOf[T any] struct{ _ T }
	holdsValue   struct{ byValue }
	holdsPointer struct{ byPointer }
	holdsLater   struct {
		_ int
		byPointer
	}
	pointsToValue struct{ *byValue }
)

func (v byValue) size() int  { return v.n }
func (*byPointer) size() int { return 3 }
func (weightless) size() int { return 0 }
func (boxOf[T]) size() int   { return 1 }

//go:noinline
func sizeOf(s sized) int { return s.size() }

// nilInInterface calls each method where gc can see its type, and where it cannot.
//
//gouda:kernel
func nilInInterface(_ kernel.Thread, which int, x []int) {
	switch which {
	case 0:
		x[0] = sized((*byValue)(nil)).size()
	case 1:
		x[0] = sizeOf((*byValue)(nil))
	case 2:
		x[0] = sized((*byPointer)(nil)).size() + sizeOf((*byPointer)(nil))
	case 3:
		x[0] = sized((*weightless)(nil)).size()
	case 4:
		x[0] = sizeOf((*weightless)(nil))
	case 5:
		x[0] = sized((*boxOf[int8])(nil)).size()
	case 6:
		x[0] = sizeOf((*boxOf[int8])(nil))
	case 7:
		x[0] = sized((*holdsValue)(nil)).size()
	case 8:
		x[0] = sizeOf((*holdsValue)(nil))
	case 9:
		x[0] = sized((*holdsPointer)(nil)).size()
	case 10:
		x[0] = sizeOf((*holdsPointer)(nil))
	case 11:
		x[0] = sizeOf((*holdsLater)(nil))
	case 12:
		x[0] = sizeOf(pointsToValue{})
	case 13:
		size := sized((*byValue)(nil)).size
		x[0] = 1
		x[1] = size()
	case 14:
		x[0] = (*byValue).size(nil)
	case 15:
		if s := sized((*byValue)(nil)); s == nil || s == sized((*byPointer)(nil)) || s != sized((*byValue)(nil)) { //nolint:staticcheck // it is never true in Go, which is the point
			x[0] = 1
		}
	case 16:
		p, ok := sized((*byValue)(nil)).(*byValue)
		if ok {
			x[0] = p.n
		}
	}
}

func TestANilPointerInAnInterfaceIsAsInGo(t *testing.T) {
	for which := range 17 {
		kerneltest.Check(t, nilInInterface, one, which, make([]int, 4))
		if t.Failed() {
			t.Fatal("case", which)
		}
	}
}

// rangeFromMemory has each block take its count from shared memory, where gen cannot follow it.
//
//gouda:kernel
func rangeFromMemory(t kernel.Thread, which int, counts, x []int) {
	n := kernel.Shared[int](t)
	if t.ThreadIdx().X == 0 {
		*n = counts[t.BlockIdx().X]
	}
	t.SyncBlock()
	switch which {
	case 0:
		for i := range t.Range(*n) {
			x[i]++
		}
	case 1:
		for i, j := range t.Range2D(2, *n/2) {
			x[2*j+i]++
		}
	case 2:
		if *n > 6 {
			for i := range t.Range(len(x)) {
				x[i]++
			}
		}
	case 3:
		for round := range 20 {
			for i := range t.Range(min(*n, round/2)) {
				kernel.AtomicAdd(&x[i], 1)
			}
		}
	}
}

func TestThreadsThatDisagreeOnARangeFault(t *testing.T) {
	for which := range 4 {
		for _, counts := range [][]int{{8, 8}, {8, 6}, {6, 8}} {
			fault := kerneltest.CheckWithoutGPU(t, rangeFromMemory, kerneltest.Blocks(2, 3), which, counts, make([]int, 8)).Fault
			if uneven := counts[0] != counts[1]; uneven != (fault != nil) || uneven && !strings.HasPrefix(fault.Message, "Range reached") {
				t.Errorf("case %d with counts %v: fault %v", which, counts, fault)
			}
		}
		kerneltest.Check(t, rangeFromMemory, kerneltest.Blocks(2, 3), which, []int{8, 8}, make([]int, 8))
	}
}

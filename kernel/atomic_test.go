package kernel_test

import (
	"errors"
	"math"
	"slices"
	"testing"

	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/internal/test/devtest"
	"github.com/gouda-gpu/gouda/kernel"
)

type number interface {
	int32 | uint32 | int64 | uint64 | float32 | float64
}

// totals is updated by every thread at once.
type totals[T number] struct{ sum, least, most, swapped, compared, stored T }

//gouda:kernel
func accumulate[T number](t kernel.Thread, values, displaced []T, out []totals[T]) {
	r := &out[0]
	for i := range t.Range(len(values)) {
		v := values[i]
		kernel.AtomicAdd(&r.sum, v)
		kernel.AtomicMin(&r.least, v)
		kernel.AtomicMax(&r.most, v)
		kernel.AtomicStore(&r.stored, 7)
		displaced[i] = kernel.AtomicSwap(&r.swapped, v)
		for old := kernel.AtomicLoad(&r.compared); !kernel.AtomicCompareAndSwap(&r.compared, old, old+v); {
			old = kernel.AtomicLoad(&r.compared)
		}
	}
}

func runAccumulate[T number](t *testing.T, s *cuda.Stream, values ...T) (got totals[T], displaced []T) {
	t.Helper()
	out, rest := zeros[totals[T]](t, s, 1), zeros[T](t, s, len(values))
	check(t, launchAccumulate(s, cuda.Over(len(values)), upload(t, s, values), rest, out))
	return download(t, s, out)[0], download(t, s, rest)
}

func testAccumulate[T number](t *testing.T, s *cuda.Stream) {
	values, want := make([]T, 300), totals[T]{stored: 7}
	for i := range values {
		v := T(i*37%101) - 40 // wraps if T is unsigned
		values[i], want.sum, want.least, want.most = v, want.sum+v, min(want.least, v), max(want.most, v)
	}
	got, displaced := runAccumulate(t, s, values...)
	want.compared, want.swapped = want.sum, got.swapped
	if got != want {
		t.Errorf("%T: got %+v, want %+v", want.sum, got, want)
	}
	if !slices.Equal(slices.Sorted(slices.Values(append(displaced, got.swapped))), slices.Sorted(slices.Values(append(values, 0)))) {
		t.Errorf("%T: swaps lost a value", want.sum)
	}
}

func testSpecialFloats[T float32 | float64](t *testing.T, s *cuda.Stream) {
	if got, _ := runAccumulate(t, s, 1, T(math.NaN()), -1); got.least == got.least || got.most == got.most {
		t.Errorf("%T: NaN was lost: %+v", got.sum, got)
	}
	got, _ := runAccumulate(t, s, 0, T(math.Copysign(0, -1)), 0)
	if !math.Signbit(float64(got.least)) || math.Signbit(float64(got.most)) {
		t.Errorf("%T: -0 is not below 0: %+v", got.sum, got)
	}
}

func TestAtomicsLoseNoUpdate(t *testing.T) {
	devtest.Each(t, func(t *testing.T, dev *cuda.Device) {
		for _, test := range []func(*testing.T, *cuda.Stream){
			testAccumulate[int32], testAccumulate[uint32], testAccumulate[int64], testAccumulate[uint64],
			testAccumulate[float32], testAccumulate[float64], testSpecialFloats[float32], testSpecialFloats[float64],
		} {
			test(t, dev.Stream())
		}
	})
}

//gouda:kernel
func flipBits(t kernel.Thread, wide []int, narrow []uint32) {
	for i := range t.Range(40) {
		kernel.AtomicOr(&wide[0], 1<<i)
		kernel.AtomicAnd(&wide[1], ^(1 << i))
		kernel.AtomicXor(&wide[2], 1<<(i%33))
		local := uint32(i)
		old := kernel.AtomicAdd(&local, 100)
		kernel.AtomicXor(&narrow[0], 1<<(local-old-100+uint32(i%32)))
	}
}

func TestBitwiseAtomics(t *testing.T) {
	devtest.Each(t, func(t *testing.T, dev *cuda.Device) {
		s := dev.Stream()
		wide, narrow := upload(t, s, []int{0, -1, 0}), zeros[uint32](t, s, 1)
		check(t, launchFlipBits(s, cuda.Over(40), wide, narrow))
		if got, want := download(t, s, wide), []int{1<<40 - 1, -1 << 40, 1<<33 - 1<<7}; !slices.Equal(got, want) {
			t.Errorf("got %x, want %x", got, want)
		}
		if got := download(t, s, narrow)[0]; got != 0xffffff00 {
			t.Errorf("got %x", got)
		}
	})
}

// relay has each block wait for the one that started before it.
//
//gouda:kernel
func relay(t kernel.Thread, started, ready []int32, sums []int) {
	turn := int(kernel.AtomicAdd(&started[0], 1))
	before := 0
	if turn > 0 {
		for kernel.AtomicLoad(&ready[turn-1]) == 0 {
		}
		kernel.Fence()
		before = sums[turn-1]
	}
	sums[turn] = before + turn
	kernel.FenceBlock()
	kernel.FenceSystem()
	kernel.AtomicStore(&ready[turn], 1)
}

func TestBlocksHandOverThroughFencesAndAFaultEndsTheWait(t *testing.T) {
	const n = 50
	grid := cuda.Grid{Blocks: cuda.Dim3{X: n}, Threads: cuda.Dim3{X: 1}}
	devtest.Each(t, func(t *testing.T, dev *cuda.Device) {
		s := dev.Stream()
		sums := zeros[int](t, s, n)
		check(t, launchRelay(s, grid, zeros[int32](t, s, 1), zeros[int32](t, s, n), sums))
		if got := download(t, s, sums)[n-1]; got != n*(n-1)/2 {
			t.Errorf("got %d", got)
		}
		check(t, launchRelay(s, grid, zeros[int32](t, s, 1), zeros[int32](t, s, n), sums.Slice(0, 20)))
		if f, ok := errors.AsType[*cuda.Fault](s.Recover()); !ok || f.Message != "index out of range [20] with length 20" {
			t.Errorf("got fault %v", f)
		}
	})
}

package opt_test

import (
	"cmp"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/gouda-gpu/gouda/internal/test/kerneltest"
	"github.com/gouda-gpu/gouda/kernel"
)

// In these three, odd and even lanes come to the call in different iterations of a loop that is unrolled.

//gouda:kernel
func passesSmallOrLarge(t kernel.Thread, out []int, x []int32) {
	i := t.Global().X
	for j, v := range [2]int{int(x[i] & 255), int(x[i])} {
		if j == i%2 {
			out[i] = kernel.ShuffleXor(t, v, 1) + 1000*(1-j)
		}
	}
}

//gouda:kernel
func passesButIgnores(t kernel.Thread, out []int, x []int32) {
	i := t.Global().X
	for j := range 2 {
		if j == i%2 {
			if other := kernel.ShuffleXor(t, int(x[i]), 1); j == 0 {
				out[i] = other
			}
		}
	}
}

//gouda:kernel
func reducesButIgnores(t kernel.Thread, out []int, x []int32) {
	i := t.Global().X
	for j := range 2 {
		if j == i%2 {
			if sum := kernel.WarpReduce(t, x[i], func(a, b int32) int32 { return a + b }); j == 0 {
				out[i] = int(sum)
			}
		}
	}
}

type scored[T any] struct {
	score T
	lane  int
}

func higher[T cmp.Ordered](a, b scored[T]) scored[T] {
	if cmp.Less(a.score, b.score) {
		return b
	}
	return a
}

//gouda:kernel
func choosesButIgnores(t kernel.Thread, out []int, x []int32) {
	i := t.Global().X
	for j := range 2 {
		if j == i%2 {
			if best := kernel.WarpReduce(t, scored[float32]{float32(x[i] % 7), i}, higher); j == 0 {
				out[i] = best.lane
			}
		}
	}
}

//gouda:kernel
func passesHalves(t kernel.Thread, out []int, x []int32) {
	type halves struct{ low, high uint32 }
	i := t.Global().X
	own := uint64(x[i])
	other := kernel.ShuffleXor(t, halves{uint32(own), uint32(own >> 32)}, 1)
	out[i] = int(uint64(other.low)|uint64(other.high)<<32) + 3*int(other.high)
}

func TestShufflesAreShortenedOnlyWhereAllLanesAgree(t *testing.T) {
	x := make([]int32, 32)
	for i := range x {
		x[i] = math.MaxInt32 - int32(i)
	}
	for _, f := range []func(kernel.Thread, []int, []int32){passesSmallOrLarge, passesButIgnores, reducesButIgnores, choosesButIgnores, passesHalves} {
		kerneltest.Check(t, f, kerneltest.Blocks(1, 32), make([]int, 32), x)
	}
}

//gouda:kernel
func choosesFloats(t kernel.Thread, out []uint64, x []float64) {
	i := t.Global().X
	wide, narrow := kernel.WarpReduce(t, scored[float64]{x[i], i}, higher), kernel.WarpReduce(t, scored[float32]{float32(x[i]), i}, higher)
	least := kernel.WarpReduce(t, x[i], func(a, b float64) float64 {
		if cmp.Compare(b, a) <= 0 {
			return b
		}
		return a
	})
	out[4*i], out[4*i+1] = uint64(wide.lane), uint64(narrow.lane)
	out[4*i+2], out[4*i+3] = math.Float64bits(wide.score), math.Float64bits(least)
}

// Each warp draws from a few of the special values, so that each of them comes to win and to tie.
func TestTheBestOfAWarpAmongZerosInfinitiesAndNaNs(t *testing.T) {
	const warps = 30
	special := []float64{0, math.Copysign(0, -1), -1, 1, math.Inf(1), math.Inf(-1), math.NaN(), 5e-324, -5e-324, -math.MaxFloat64}
	rng, x := rand.New(rand.NewPCG(1, 2)), make([]float64, warps*kernel.WarpSize)
	for i := range x {
		x[i] = special[(i/kernel.WarpSize+rng.IntN(2+i/kernel.WarpSize%3))%len(special)]
	}
	kerneltest.Check(t, choosesFloats, kerneltest.Blocks(warps, kernel.WarpSize), make([]uint64, 4*len(x)), x)
}

//gouda:kernel
func scoresAcrossLanes(t kernel.Thread, out []int, lengths []int32, gain int) {
	for row := range t.RangeWarps(len(lengths)) {
		score, best := t.Lane(), 0
		for range lengths[row] {
			score = max(kernel.ShuffleUp(t, score, 1)+gain, score-1, 0)
			best = max(best, kernel.WarpReduce(t, score, func(a, b int) int { return max(a, b) }))
		}
		out[row*kernel.WarpSize+t.Lane()] = score + best
	}
}

// With the larger gains, one warp's scores fit in 32 bits and the other's do not.
func TestScoresThatPassBetweenLanesAreNarrowedWhereTheyFit(t *testing.T) {
	for _, gain := range []int{3, -3, 1 << 22, 1 << 23, 1 << 30} {
		kerneltest.Check(t, scoresAcrossLanes, kerneltest.Blocks(1, 2*kernel.WarpSize), make([]int, 2*kernel.WarpSize), []int32{2, 600}, gain)
	}
	mustHave(t, scoresAcrossLanes, "max.s32")
}

package array_test

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/gouda-gpu/gouda/array"
	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/internal/test/devtest"
	"github.com/gouda-gpu/gouda/kernel"
)

func TestScanOfWeightsNeverFallsAndStaysAtZeros(t *testing.T) {
	devtest.Each(t, func(t *testing.T, dev *cuda.Device) {
		shapes := [][]int{{70_001, 1}, {5003, 3}, {100, 40}}
		switch {
		case devtest.Simulated(dev):
			shapes = [][]int{{17_000, 1}, {1100, 17}}
		case dev.IsGPU():
			shapes = append(shapes, []int{5_000_011, 1}, []int{300_007, 9}, []int{2053, 1031})
		}
		for i, shape := range shapes {
			c := trial{t, rand.New(rand.NewPCG(2, uint64(i))), dev.Stream(), shape}
			checkWeights[float32](c)
			if !devtest.Simulated(dev) {
				checkWeights[float64](c)
				checkWeights[complex64](c)
				checkWeights[kernel.BFloat16](c)
			}
		}
	})
}

// checkWeights scans the columns of weights of many sizes, among stretches of zeros.
func checkWeights[T array.Number](c trial) {
	weights, zeros := make([]T, c.shape[0]*c.shape[1]), 0
	for i := range weights {
		if zeros--; zeros < 0 {
			weights[i] = number[T](complex(math.Ldexp(c.Float64(), -c.IntN(12)), 0))
			zeros = c.IntN(2) << max(c.IntN(40)-30, 0)
		}
	}
	src := must(array.Upload(c.s, weights, c.shape...))
	upTo, before := must(array.Make[T](c.s, c.shape...)), must(array.Make[T](c.s, c.shape...))
	if err := errors.Join(array.Scan(c.s, upTo, src, 0), array.ScanExclusive(c.s, before, src, 0)); err != nil {
		c.Fatal(err)
	}
	sums, earlier, cols := must(array.Download(c.s, upTo)), must(array.Download(c.s, before)), c.shape[1]
	if !slices.Equal(earlier[cols:], sums[:len(sums)-cols]) {
		c.Errorf("%v: the exclusive scan is not the inclusive one, a row later", src)
	}
	exact := make([]float64, cols)
	for i := range sums {
		weight, from, to := real(value(weights[i])), real(value(earlier[i])), real(value(sums[i]))
		exact[i%cols] += weight
		if to < from || weight == 0 && to != from || math.Abs(to-exact[i%cols]) > to/128 {
			c.Fatalf("%v: at %d, a weight of %v takes the sum from %v to %v; it is about %v", src, i, weight, from, to, exact[i%cols])
		}
	}
}

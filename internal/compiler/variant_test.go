package compiler_test

import (
	"strings"
	"testing"

	"github.com/gouda-gpu/gouda/internal/abi"
	"github.com/gouda-gpu/gouda/internal/test/kernelrun"
	"github.com/gouda-gpu/gouda/internal/test/kerneltest"
)

func ramp(n int) []float32 {
	x := make([]float32, n)
	for i := range x {
		x[i] = float32(i % 7)
	}
	return x
}

// A guard that sound launches fail costs no correctness, so only a test like this notices it.
func TestLaunchesTakeTheBestVariantThatIsSafe(t *testing.T) {
	_, kernels := patternKernels(t)
	line, shared := kerneltest.Blocks(2, 32), ramp(100)
	square := abi.Grid{Blocks: [3]int{2, 2, 1}, Threads: [3]int{16, 16, 1}}
	for _, c := range []struct {
		kernel, when, want string
		grid               abi.Grid
		args               []any
	}{
		{"axpy", "aligned", "wide", line, []any{float32(2), ramp(64), ramp(64)}},
		{"axpy", "of odd length", "wide", line, []any{float32(2), ramp(67), ramp(67)}},
		{"axpy", "off alignment", "fast", line, []any{float32(2), shared[1:41], shared[48:88]}},
		{"axpy", "in place", "general", line, []any{float32(2), shared, shared}},
		{"axpy", "too short", "general", line, []any{float32(2), ramp(63), ramp(64)}},
		{"product", "a multiple of 4", "wide", line, []any{ramp(64), ramp(64), ramp(64), 8}},
		{"product", "odd", "fast", line, []any{ramp(49), ramp(49), ramp(49), 7}},
		{"product", "negative", "general", line, []any{ramp(4), ramp(4), ramp(4), -2}},
		{"interior", "exact", "wide", line, []any{ramp(96), ramp(96), 16, 6}},
		{"clampedByIf", "exact", "wide", line, []any{ramp(9), ramp(9)}},
		{"flatTranspose", "exact", "fast", line, []any{ramp(15), ramp(15), 5, 3}},
		{"rowSlices", "exact", "fast", line, []any{make([]int32, 3), make([]int32, 15), 5}},
		{"portedProduct", "exact", "fast", square, []any{ramp(49), ramp(133), ramp(133), int32(7), int32(19)}},
		{"portedProduct", "with no depth", "aligned", square, []any{ramp(49), ramp(0), ramp(0), int32(7), int32(0)}},
		{"portedProduct", "too short", "checked", square, []any{ramp(49), ramp(133), ramp(132), int32(1), int32(133)}},
		{"lookUp", "in range", "wide", line, []any{append(make([]uint8, 30, 64), 3, 199, 0), [200]uint8{0: 5, 3: 7, 199: 9}}},
		{"tiles", "exact", "fast", square, []any{ramp(1024), ramp(1024), ramp(1024), 32}},
	} {
		t.Run(c.kernel+"/"+c.when, func(t *testing.T) {
			k := kernels[c.kernel]
			k.Run(t, c.grid, c.args...)
			if got := k.Optimised.Variants[chosenVariant(t, k.Optimised, c.grid, c.args)].Entry; !strings.HasSuffix(got, "$"+c.want) {
				t.Errorf("ran %s, want %s", got, c.want)
			}
		})
	}
}

func chosenVariant(t *testing.T, k *abi.Kernel, grid abi.Grid, args []any) int {
	t.Helper()
	program, err := kernelrun.Simulate(k)
	if err != nil {
		t.Fatal(err)
	}
	outcome, err := program.Run(kernelrun.NewInput(grid, args...))
	if err != nil {
		t.Fatal(err)
	}
	return outcome.Variant
}

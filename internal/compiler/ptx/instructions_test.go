package ptx_test

import (
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/gouda-gpu/gouda/internal/abi"
	"github.com/gouda-gpu/gouda/internal/test/kerneltest"
	"github.com/gouda-gpu/gouda/kernel"
)

// wantFromSM80 fails unless later GPUs get an instruction, and the oldest does not.
func wantFromSM80(t *testing.T, function any, instruction string) {
	t.Helper()
	k := kerneltest.Compiled(t, function).Optimised
	if !strings.Contains(k.PTX(abi.SM80), instruction) || strings.Contains(k.PTX(abi.SM70), instruction) {
		t.Errorf("want %s for sm_80 and not for sm_70 in\n%s", instruction, k.PTX(abi.SM80))
	}
}

//gouda:kernel
func roundPairs(t kernel.Thread, half [][2]kernel.Float16, brain [][2]kernel.BFloat16, x []float32) {
	for i := range t.Range(len(x) - 1) {
		half[i] = [2]kernel.Float16{kernel.NewFloat16(x[i]), kernel.NewFloat16(x[i+1])}
		brain[i] = [2]kernel.BFloat16{kernel.NewBFloat16(x[i]), kernel.NewBFloat16(x[i+1])}
	}
}

func TestPairsRoundToSixteenBitsAsOnTheHost(t *testing.T) {
	var x []float32
	for _, high := range []uint32{0, 1, 0x7f, 0x80, 0x3300, 0x3380, 0x387f, 0x3f80, 0x3f81, 0x477f, 0x7f7f, 0x7f80, 0x7fff} {
		for _, low := range []uint32{0, 1, 0x1000, 0x3000, 0x7fff, 0x8000, 0x8001, 0xefff, 0xf000} {
			x = append(x, math.Float32frombits(high<<16|low), math.Float32frombits(1<<31|high<<16|low))
		}
	}
	kerneltest.Check(t, roundPairs, kerneltest.Blocks(1, 64), make([][2]kernel.Float16, len(x)), make([][2]kernel.BFloat16, len(x)), x)
	wantFromSM80(t, roundPairs, "cvt.rn.bf16x2.f32")
}

func extremes[T float32 | float64](x, y T) [8]T {
	minusZero := T(math.Copysign(0, -1))
	return [8]T{min(x, y), max(x, y), min(x, 0), max(x, 0), min(x, minusZero), max(x, minusZero), min(x, -1), max(x, 1)}
}

//gouda:kernel
func floatExtremes(t kernel.Thread, singles [][8]float32, doubles [][8]float64, x []float64) {
	for i, j := range t.Range2D(len(x), len(x)) {
		singles[j*len(x)+i], doubles[j*len(x)+i] = extremes(float32(x[i]), float32(x[j])), extremes(x[i], x[j])
	}
}

func TestMinAndMaxKeepNaNAndOrderTheZeros(t *testing.T) {
	x := []float64{0, math.Copysign(0, -1), 1, -1, 0x1p-140, -0x1p-1070, math.Inf(1), math.Inf(-1), math.NaN()}
	kerneltest.Check(t, floatExtremes, kerneltest.Blocks(1, 32), make([][8]float32, 81), make([][8]float64, 81), x)
	wantFromSM80(t, floatExtremes, "min.NaN.f32")
}

//gouda:kernel
func warpTotals(t kernel.Thread, totals [][6]int32, x []int32) {
	i := t.Global().X
	if i >= len(x) {
		return
	}
	totals[i] = [6]int32{
		kernel.WarpReduce(t, x[i], func(a, b int32) int32 { return a + b }),
		kernel.WarpReduce(t, x[i], func(a, b int32) int32 { return min(a, b) }),
		kernel.WarpReduce(t, x[i], func(a, b int32) int32 { return a ^ b }),
		int32(kernel.WarpReduce(t, uint32(x[i]), func(a, b uint32) uint32 { return max(a, b) })),
		kernel.WarpReduce(t, x[i], func(a, b int32) int32 { return a * b }),
		kernel.WarpReduce(t, x[i], func(a, _ int32) int32 { return a }),
	}
}

func TestWholeAndPartialWarpsReduce(t *testing.T) {
	random, x := rand.New(rand.NewPCG(1, 2)), make([]int32, 85)
	for i := range x {
		x[i] = int32(random.Uint32() | 1)
	}
	kerneltest.Check(t, warpTotals, kerneltest.Blocks(2, 64), make([][6]int32, len(x)), x)
	for _, operation := range []string{"add.s32", "min.s32", "xor.b32", "max.u32"} {
		wantFromSM80(t, warpTotals, "redux.sync."+operation)
	}
}

//gouda:kernel
func medianOfThree(t kernel.Thread, y, a, b, c []uint8) {
	for i := range t.Range(len(y)) {
		y[i] = max(min(a[i], b[i]), min(max(a[i], b[i]), c[i]))
	}
}

func TestExtremesOfBytesAreTakenInPairs(t *testing.T) {
	edges := []uint8{0, 1, 127, 128, 255}
	var a, b, c []uint8
	for i := range 125 {
		a, b, c = append(a, edges[i%5]), append(b, edges[i/5%5]), append(c, edges[i/25])
	}
	kerneltest.Check(t, medianOfThree, kerneltest.Blocks(1, 32), make([]uint8, len(a)), a, b, c)
	if text := kerneltest.Compiled(t, medianOfThree).Optimised.PTX(abi.SM90a); !strings.Contains(text, "min.u16x2") {
		t.Errorf("no pairs in\n%s", text)
	}
}

//gouda:kernel
func rowProducts(t kernel.Thread, y []int, w []int8, x []uint8) {
	for row := range t.Range(len(y)) {
		sum := 0
		for i, v := range x {
			sum += int(w[row*len(x)+i]) * int(v)
		}
		y[row] = sum
	}
}

func TestAPlainLoopOfByteProductsTakesFourAtATime(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, columns := range []int{48, 37} {
		w, x := make([]int8, 5*columns), make([]uint8, columns)
		for i := range w {
			w[i], x[i%columns] = int8(random.Uint32()), uint8(random.Uint32())
		}
		kerneltest.Check(t, rowProducts, kerneltest.Blocks(1, 32), make([]int, 5), w, x)
	}
	if text := kerneltest.Compiled(t, rowProducts).Optimised.PTX(abi.SM70); !strings.Contains(text, "dp4a") {
		t.Errorf("no dp4a in\n%s", text)
	}
}

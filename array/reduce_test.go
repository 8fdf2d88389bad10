package array_test

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"

	"github.com/gouda-gpu/gouda/array"
	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/internal/test/devtest"
	"github.com/gouda-gpu/gouda/kernel"
)

type celsius float32

func TestSumsDotsAndScansAgreeWithGo(t *testing.T) {
	for name, check := range map[string]func(trial){
		"int8": checkAdding[int8], "uint16": checkAdding[uint16], "int32": checkAdding[int32], "int": checkAdding[int],
		"Float16": checkAdding[kernel.Float16], "BFloat16": checkAdding[kernel.BFloat16],
		"named float32": checkAdding[celsius], "float64": checkAdding[float64],
		"complex64": checkAdding[complex64], "complex128": checkAdding[complex128],
	} {
		t.Run(name, func(t *testing.T) { forRandomShapes(t, 0, check) })
	}
}

func checkAdding[T array.Number](c trial) {
	checkSums[T](c, c.randomAxis())
	if len(c.shape) > 0 {
		checkScan[T](c, c.IntN(len(c.shape)), c.IntN(2) == 0)
	}
}

func checkSums[T array.Number](c trial, axis int) {
	x, y := randomView(c, c.shape, true, smallWhole[T](c)), randomView(c, c.shape, true, smallWhole[T](c))
	xs, ys := x.values(), y.values()
	positions, rest := lines(c.shape, axis)
	var sums, dots []T
	for _, line := range positions {
		var sum, dot complex128
		for _, i := range line {
			sum, dot = sum+value(xs[i]), dot+value(xs[i])*value(ys[i])
		}
		sums, dots = append(sums, number[T](sum)), append(dots, number[T](dot))
	}
	dst := randomView(c, rest, false, smallWhole[T](c))
	dst.expect(c, array.SumInto(c.s, dst.Array, x.Array, axis), sums, "SumInto", x.Array)
	dst.expect(c, array.DotInto(c.s, dst.Array, x.Array, y.Array, axis), dots, "DotInto", x.Array, y.Array)
	if axis == array.AllAxes {
		if sum, dot := must(array.Sum(c.s, x.Array)), must(array.Dot(c.s, x.Array, y.Array)); sum != sums[0] || dot != dots[0] {
			c.Fatalf("%v: Sum and Dot are %v and %v, want %v and %v", x, sum, dot, sums[0], dots[0])
		}
	}
}

func checkScan[T array.Number](c trial, axis int, exclusive bool) {
	src, dst := randomView(c, c.shape, true, smallWhole[T](c)), randomView(c, c.shape, false, smallWhole[T](c))
	values, want := src.values(), make([]T, src.Array.Len())
	positions, _ := lines(c.shape, axis)
	for _, line := range positions {
		var sum complex128
		for _, i := range line {
			want[i] = number[T](sum)
			if sum += value(values[i]); !exclusive {
				want[i] = number[T](sum)
			}
		}
	}
	scan, name := array.Scan[T], "Scan"
	if exclusive {
		scan, name = array.ScanExclusive[T], "ScanExclusive"
	}
	dst.expect(c, scan(c.s, dst.Array, src.Array, axis), want, name, src.Array)
}

func TestExtremesAgreeWithGo(t *testing.T) {
	for name, check := range map[string]func(trial){
		"int8": checkSearch[int8], "uint8": checkSearch[uint8], "int16": checkSearch[int16], "uint32": checkSearch[uint32],
		"int64": checkSearch[int64], "Float16": checkSearch[kernel.Float16], "BFloat16": checkSearch[kernel.BFloat16],
		"float32": checkSearch[float32], "float64": checkSearch[float64],
	} {
		t.Run(name, func(t *testing.T) { forRandomShapes(t, 0, check) })
	}
}

func checkSearch[T array.Real](c trial) { checkExtremes[T](c, c.randomAxis()) }

func checkExtremes[T array.Real](c trial, axis int) {
	odd := []float64{math.NaN(), math.Inf(1), math.Inf(-1), math.Copysign(0, -1), 0}[c.IntN(3):]
	spread, isFloat := 1<<c.IntN(12), value(number[T](0.5)) != 0
	src := randomView(c, c.shape, true, func() T {
		if isFloat && c.IntN(spread+1) == 0 {
			return number[T](complex(odd[c.IntN(len(odd))], 0))
		}
		return number[T](complex(float64(c.IntN(2*spread)-spread), 0))
	})
	values := src.values()
	positions, rest := lines(c.shape, axis)
	if slices.ContainsFunc(positions, func(line []int) bool { return len(line) == 0 }) {
		return // TestRefusals has the empty line
	}
	for _, op := range []struct {
		name      string
		pick      func(a, b float64) float64
		value     func(*cuda.Stream, array.Array[T]) (T, error)
		index     func(*cuda.Stream, array.Array[T]) (int, error)
		valueInto func(s *cuda.Stream, dst, src array.Array[T], axis int) error
		indexInto func(*cuda.Stream, array.Array[int], array.Array[T], int) error
	}{
		{"Min", func(a, b float64) float64 { return min(a, b) }, array.Min[T], array.ArgMin[T], array.MinInto[T], array.ArgMinInto[T]},
		{"Max", func(a, b float64) float64 { return max(a, b) }, array.Max[T], array.ArgMax[T], array.MaxInto[T], array.ArgMaxInto[T]},
	} {
		var best []T
		var where []int
		for _, line := range positions {
			at, so := 0, real(value(values[line[0]]))
			for k, i := range line {
				if next := op.pick(so, real(value(values[i]))); so == so && math.Float64bits(next) != math.Float64bits(so) {
					at, so = k, next
				}
			}
			best, where = append(best, values[line[at]]), append(where, at)
		}
		dst, indexDst := randomView(c, rest, false, smallWhole[T](c)), randomView(c, rest, false, c.Int)
		dst.expect(c, op.valueInto(c.s, dst.Array, src.Array, axis), best, op.name+"Into", src.Array)
		indexDst.expect(c, op.indexInto(c.s, indexDst.Array, src.Array, axis), where, "Arg"+op.name+"Into")
		if axis == array.AllAxes {
			if v, i := must(op.value(c.s, src.Array)), must(op.index(c.s, src.Array)); !same(v, best[0]) || i != where[0] {
				c.Fatalf("%s of %v is %v at %d, want %v at %d", op.name, src, v, i, best[0], where[0])
			}
		}
	}
}

// Random shapes are mostly small, so these reach the later passes and grids of over 65,535 rows.
func TestLongAxesAgreeWithGo(t *testing.T) {
	devtest.Each(t, func(t *testing.T, dev *cuda.Device) {
		shapes := [][]int{{300_007}, {65537, 3}}
		switch {
		case devtest.Simulated(dev):
			shapes = [][]int{{16411}, {263, 35}}
		case dev.IsGPU():
			shapes = append(shapes, []int{2053, 1031}, []int{3, 700_001})
		}
		for i, shape := range shapes {
			c := trial{t, rand.New(rand.NewPCG(1, uint64(i))), dev.Stream(), shape}
			for axis := range shape {
				checkSums[int32](c, axis)
				checkScan[float32](c, axis, axis == 0)
			}
			checkExtremes[float32](c, c.randomAxis())
			checkCopy(c, c.Uint32)
		}
	})
}

func TestScanOfAVectorOfIntegers(t *testing.T) {
	devtest.Each(t, func(t *testing.T, dev *cuda.Device) {
		s, sizes := dev.Stream(), []int{16411, 3 * 256 * 23}
		if dev.IsGPU() && !devtest.Simulated(dev) {
			sizes = append(sizes, 1_000_003, 20_000_003)
		}
		for _, n := range sizes {
			values, sums := make([]int32, n), make([]int32, n+1)
			for i := range values {
				values[i] = int32(uint32(i) * 2654435761)
				sums[i+1] = sums[i] + values[i]
			}
			src, dst := must(array.Upload(s, values, n)), must(array.Make[int32](s, n+1)).Slice(0, 1, n+1)
			if err := array.Scan(s, dst, src, 0); err != nil || !slices.Equal(must(array.Download(s, dst)), sums[1:]) {
				t.Errorf("the inclusive scan of %d elements is wrong (error: %v)", n, err)
			}
			if err := array.ScanExclusive(s, dst, src, 0); err != nil || !slices.Equal(must(array.Download(s, dst)), sums[:n]) {
				t.Errorf("the exclusive scan of %d elements is wrong (error: %v)", n, err)
			}
		}
	})
}

func TestFloatSumsAreAccurateAndRepeatable(t *testing.T) {
	devtest.Each(t, func(t *testing.T, dev *cuda.Device) {
		s, n := dev.Stream(), 1<<20
		if devtest.Simulated(dev) {
			n = 1 << 14
		} else if dev.IsGPU() {
			n = 1 << 25
		}
		// Adding nearly equal values in turn rounds the same way each time, so the error grows with n.
		random, values, exact := rand.New(rand.NewPCG(5, 6)), make([]float32, n), 0.0
		for i := range values {
			values[i] = 0.1 + random.Float32()/1e4
			exact += float64(values[i])
		}
		src, dst := must(array.Upload(s, values, n)), must(array.Make[float32](s, n))
		sum := must(array.Sum(s, src))
		if bound := 0x1p-24 * math.Log2(float64(n)); math.Abs(float64(sum)-exact) > bound*exact {
			t.Errorf("the sum is %v, want %v within a relative %.2g", sum, exact, bound)
		}
		var first []float32
		for range 2 {
			if err := array.Scan(s, dst, src, 0); err != nil {
				t.Fatal(err)
			}
			scan := must(array.Download(s, dst))
			if first == nil {
				first = scan
			}
			if again := must(array.Sum(s, src)); again != sum || !slices.Equal(scan, first) {
				t.Fatal("a second run gave other bits")
			}
		}
	})
}

func TestHalfFloatsAreAddedInFloat32(t *testing.T) {
	devtest.Each(t, func(t *testing.T, dev *cuda.Device) {
		s, large := dev.Stream(), kernel.NewFloat16(60000)
		a := must(array.Upload(s, []kernel.Float16{large, large, kernel.NewFloat16(-60000)}, 3))
		if sum := must(array.Sum(s, a)); sum != large {
			t.Errorf("the sum is %v, want 60000", sum.Float32())
		}
	})
}

func TestReductionsCanBeRecorded(t *testing.T) {
	devtest.Each(t, func(t *testing.T, dev *cuda.Device) {
		const n = 17000
		s := dev.Stream()
		src, prefix := must(array.Make[int32](s, n)), must(array.Make[int32](s, n))
		sum, last := must(array.Make[int32](s)), must(array.Make[int](s, 1))
		graph := must(dev.Record(func(s *cuda.Stream) error {
			if _, err := array.Sum(s, src); err == nil {
				t.Error("Sum, which waits, was recorded")
			}
			return errors.Join(array.SumInto(s, sum, src, 0), array.Scan(s, prefix, src, 0), array.ArgMaxInto(s, last, prefix, array.AllAxes))
		}))
		for _, v := range []int32{2, 3} {
			if err := errors.Join(src.Fill(s, v), graph.Launch(s)); err != nil {
				t.Fatal(err)
			}
			got := [3]int{int(must(array.Download(s, sum))[0]), int(must(prefix.Buffer().Get(s, n-1))), must(array.Download(s, last))[0]}
			if want := [3]int{n * int(v), n * int(v), n - 1}; got != want {
				t.Errorf("sum, end of scan and argmax are %v, want %v", got, want)
			}
		}
	})
}

func TestGoroutinesShareAStreamsTemporaryMemory(t *testing.T) {
	devtest.Each(t, func(t *testing.T, dev *cuda.Device) {
		const n = 17000 // enough for a second pass, which reads temporary memory
		s, before := dev.Stream(), dev.Usage()
		var wg sync.WaitGroup
		for v := range 4 {
			wg.Go(func() {
				a := must(array.Upload(s, slices.Repeat([]int{v}, n), n))
				defer a.Free()
				if sum, err := array.Sum(s, a); err != nil || sum != n*v {
					t.Errorf("the sum is %d, want %d (error: %v)", sum, n*v, err)
				}
			})
		}
		wg.Wait()
		if err := s.Sync(); err != nil || dev.Usage() != before {
			t.Errorf("the device's usage went from %+v to %+v (error: %v)", before, dev.Usage(), err)
		}
	})
}

// Each allocation shows in the time of a small sum.
func TestSumToHostAllocatesOnlyItsWorkspace(t *testing.T) {
	s := devtest.RealGPU(t).Stream()
	x := must(cuda.Make[float32](s, 100000))
	defer x.Free()
	allocations := testing.AllocsPerRun(100, func() {
		if _, err := array.Sum(s, array.Vector(x)); err != nil {
			t.Error(err)
		}
	})
	if allocations > 1 {
		t.Errorf("%v allocations for each sum", allocations)
	}
}

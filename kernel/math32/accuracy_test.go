package math32_test

import (
	"math"
	"math/big"
	"math/rand/v2"
	"testing"

	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/internal/test/devtest"
	"github.com/gouda-gpu/gouda/kernel"
	"github.com/gouda-gpu/gouda/kernel/math32"
)

//go:generate go tool gouda gen

// ulps counts the float32 values from a to b, or a great many if they differ in sign or in being NaN.
func ulps(a, b float32) uint32 {
	x, y := math.Float32bits(a), math.Float32bits(b)
	switch {
	case a != a && b != b:
		return 0
	case a != a || b != b:
		return math.MaxUint32
	}
	return max(x, y) - min(x, y)
}

func isSubnormal(x float32) bool { return x != 0 && math32.Abs(x) < 0x1p-126 }

// errorOf is in ULPs, unless f's documentation says otherwise, and 0 where that promises nothing.
func (f function) errorOf(x, y, got float32) uint32 {
	exact := f.exact(float64(x), float64(y))
	want, size := float32(exact), math32.Abs(x)
	inUnitsOf := func(unit float64) uint32 { return uint32(math.Ceil(math.Abs(float64(got)-exact) / unit)) }
	n := ulps(got, want)
	switch {
	case (f == sinPi || f == cosPi) && got == want:
		return 0
	case f < fastExp2:
		return n
	case isSubnormal(x) || isSubnormal(want) || f == fastDiv && !(math32.Abs(y) >= 0x1p-126 && math32.Abs(y) <= 0x1p126):
		return 0
	case f == fastExp && size < 100:
		if got == 0 && want < 0x1.001p-126 {
			return 0
		}
		return n - min(n, uint32(1.2*size))
	case (f == fastLog || f == fastLog2) && x >= 0.5 && x <= 2:
		return 3 * inUnitsOf(0x1p-21)
	case f == fastSin || f == fastCos:
		if size <= math.Pi {
			return inUnitsOf(0x1p-20)
		}
		return 0
	}
	return n
}

// arguments gives every x once as i runs through the uint32s, with a y of any
// size, or one near x, or one that keeps xʸ in range.
func arguments(i uint32) (x, y float32) {
	x = math.Float32frombits(i * 0x9e3779b1)
	hash := uint32((uint64(i) * 0x9e3779b97f4a7c15 >> 20) * 0xbf58476d1ce4e5b9 >> 32)
	unit := float32(int32(hash)) * 0x1p-31
	switch i % 3 {
	case 0:
		return x, math.Float32frombits(hash)
	case 1:
		return x, x * unit * 4
	}
	return x, unit * 150 / math32.Log2(math32.Abs(x))
}

//gouda:kernel
func evaluate(t kernel.Thread, f function, x, y, out []float32) {
	for i := range t.Range(len(out)) {
		out[i] = f.apply(x[i], y[i])
	}
}

// sweep finds the largest error over all arguments, and puts its i in the low half.
//
//gouda:kernel
func sweep(t kernel.Thread, f function, worst []uint64) {
	var own uint64
	for i := range t.Range(1 << 32) {
		x, y := arguments(uint32(i))
		own = max(own, uint64(f.errorOf(x, y, f.apply(x, y)))<<32|uint64(i))
	}
	kernel.AtomicMax(&worst[0], own)
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func samples() (xs, ys []float32) {
	special := []float32{0, 0x1p-149, 0x1p-127, 0x1p-126, 1e-20, 0.5 - 0x1p-25, 0.5, 1, 1.5, 2, 2.5, 3, math.Pi, 10,
		88.7, 89.4, 103.9, 0x1p16, 0x1p23 + 1, 0x1p24, 0x1.f37c8ap+95, math.MaxFloat32, math32.Inf(1), math32.NaN()}
	for _, v := range special {
		special = append(special, -v)
	}
	for _, x := range special {
		for _, y := range special {
			xs, ys = append(xs, x), append(ys, y)
		}
	}
	random := rand.New(rand.NewPCG(3, 4))
	for range 1000 {
		x, y := arguments(random.Uint32())
		xs, ys = append(xs, x, float32(random.NormFloat64()*3)), append(ys, y, float32(random.NormFloat64()*10))
	}
	return xs, ys
}

func TestErrorsAreAsDocumented(t *testing.T) {
	xs, ys := samples()
	devtest.Each(t, func(t *testing.T, dev *cuda.Device) {
		s := dev.Stream()
		x, err := cuda.Upload(s, xs)
		check(t, err)
		y, err := cuda.Upload(s, ys)
		check(t, err)
		out, err := cuda.Make[float32](s, len(xs))
		check(t, err)
		for i, promise := range promises {
			f := function(i)
			if !dev.IsGPU() && f < fastExp2 {
				promise.bound = min(promise.bound, 1)
			}
			check(t, launchEvaluate(s, cuda.Over(len(xs)), f, x, y, out))
			results, err := cuda.Download(s, out)
			check(t, err)
			for i, got := range results {
				if n := f.errorOf(xs[i], ys[i], got); n > promise.bound {
					t.Errorf("%s(%x, %x) = %x, want %x: error %d", promise.name, xs[i], ys[i], got, float32(f.exact(float64(xs[i]), float64(ys[i]))), n)
					break
				}
			}
		}
	})
}

// The documented bounds come from this test's log.
func TestErrorsAreAsDocumentedForEveryFloat32(t *testing.T) {
	dev := devtest.RealGPU(t)
	s := dev.Stream()
	for f, promise := range promises {
		worst, err := cuda.Make[uint64](s, 1)
		check(t, err)
		check(t, launchSweep(s, dev.FullGrid(), function(f), worst))
		w, err := worst.Get(s, 0)
		check(t, err)
		x, y := arguments(uint32(w))
		t.Logf("%s: error %d at (%x, %x)", promise.name, w>>32, x, y)
		if uint32(w>>32) > promise.bound {
			t.Errorf("%s promises %d", promise.name, promise.bound)
		}
	}
}

func TestFMARoundsOnce(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for range 2000 {
		// The product is a tie, or nearly, and z is far too small for float64 to notice.
		x, y := float32(random.IntN(1<<13)-1<<12), float32(random.IntN(1<<13)|1<<13|1)
		z := float32(random.NormFloat64() * 1e-20)
		exact := new(big.Float).SetPrec(300).SetFloat64(float64(x) * float64(y))
		want, _ := exact.Add(exact, big.NewFloat(float64(z))).Float32()
		if got := math32.FMA(x, y, z); got != want {
			t.Fatalf("FMA(%x, %x, %x) = %x, want %x", x, y, z, got, want)
		}
	}
}

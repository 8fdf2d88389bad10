package support

import (
	"flag"
	"math"
	"math/big"
	"math/rand/v2"
	"runtime"
	"testing"

	"github.com/gouda-gpu/gouda/internal/test/precise"
)

var inputs = flag.Int("inputs", 500, "random inputs for each range of each function")

// These tests run the source on the CPU, where they can afford many inputs. The front end's run it as PTX.
func skipWhereGoFuses(t *testing.T) {
	t.Helper()
	if runtime.GOARCH != "amd64" || func(x float64) float64 { return x*x - 1 }(1+0x1p-30) != 0x1p-29 {
		t.Skip("the source is meant for a compiler that fuses no products")
	}
}

func between(lo, hi float64) func(*rand.Rand) float64 {
	return func(r *rand.Rand) float64 { return lo + (hi-lo)*r.Float64() }
}

func anyMagnitude(lo, hi float64) func(*rand.Rand) float64 {
	return func(r *rand.Rand) float64 { return math.Exp2(between(lo, hi)(r)) }
}

func TestErrorsAreWithinTheirBounds(t *testing.T) {
	skipWhereGoFuses(t)
	for _, c := range []struct {
		name   string
		f      func(float64) float64
		truth  func(float64) *big.Float
		bound  float64
		ranges []func(*rand.Rand) float64
	}{
		{"Exp", Exp, precise.Exp, 1, []func(*rand.Rand) float64{between(-2, 2), between(-800, 800), between(-750, -700), between(700, 712), anyMagnitude(-1074, 0)}},
		{"Tanh", Tanh, precise.Tanh, 2.5, []func(*rand.Rand) float64{between(-0.6, 0.6), between(-25, 25), anyMagnitude(-1074, 0)}},
		{"Erf", Erf, precise.Erf, 2.5, []func(*rand.Rand) float64{between(-1, 1), between(-7, 7), anyMagnitude(-1074, 0), anyMagnitude(-12, 0)}},
		{"Erfc", Erfc, precise.Erfc, 3.5, []func(*rand.Rand) float64{between(-1, 1), between(-7, 7), between(0, 28), anyMagnitude(-60, 0)}},
	} {
		random, worst := rand.New(rand.NewPCG(1, 2)), 0.0
		for _, draw := range c.ranges {
			for range *inputs {
				x := draw(random)
				ulps := precise.ULPs(c.f(x), c.truth(x))
				if worst = max(worst, ulps); ulps > c.bound {
					t.Fatalf("%s(%v) is %v, which is %.2f ULPs off", c.name, x, c.f(x), ulps)
				}
			}
		}
		t.Logf("%s: at most %.2f ULPs", c.name, worst)
	}
}

func TestPowIsWithinItsBound(t *testing.T) {
	skipWhereGoFuses(t)
	random := rand.New(rand.NewPCG(1, 2))
	worst := 0.0
	for _, draw := range []func(*rand.Rand) float64{between(0.5, 2), between(0.999, 1.001), anyMagnitude(-1074, 1024)} {
		for range *inputs {
			x := draw(random)
			y := between(-750, 750)(random) / Log(x)
			ulps := precise.ULPs(Pow(x, y), precise.Pow(x, y))
			if worst = max(worst, ulps); ulps > 1 {
				t.Fatalf("Pow(%v, %v) is %v, which is %.2f ULPs off", x, y, Pow(x, y), ulps)
			}
		}
	}
	t.Logf("at most %.2f ULPs", worst)
}

func TestPowIsExactWhereItCanBe(t *testing.T) {
	skipWhereGoFuses(t)
	check := func(x, y, want float64) {
		t.Helper()
		if got := Pow(x, y); got != want {
			t.Fatalf("Pow(%v, %v) is %v, want %v", x, y, got, want)
		}
	}
	for n := -1074; n < 1024; n++ {
		check(2, float64(n), math.Ldexp(1, n))
	}
	for x := 2.0; x < 3000; x++ {
		for y, p := 1.0, -x; math.Abs(p) < 1<<53; y, p = y+1, p*-x {
			check(-x, y, p)
			check(x*x, y/2, math.Abs(p))
		}
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 100 * *inputs {
		x := anyMagnitude(-1074, 1024)(random)
		check(x, 1, x)
	}
}

func same(a, b float64) bool {
	return math.Float64bits(a) == math.Float64bits(b) || math.IsNaN(a) && math.IsNaN(b)
}

func TestPowKeepsGosSpecialCases(t *testing.T) {
	skipWhereGoFuses(t)
	edges := []float64{math.NaN()}
	for _, x := range []float64{0, 0x1p-1000, 0x1p-520, 0.25, 0.5, 1, 1.5, 2, 3, 4, 31, 1<<53 - 1, 1 << 53, 0x1p520, 1e300, math.Inf(1)} {
		edges = append(edges, x, -x)
	}
	for _, x := range edges {
		for _, y := range edges {
			want := math.Pow(x, y)
			for _, got := range []float64{Pow(x, y), PowConstant(x, y)} {
				if !same(got, want) && !(math.Abs(got/want-1) < 1e-13) {
					t.Errorf("Pow(%v, %v) is %v, want %v", x, y, got, want)
				}
			}
		}
	}
}

func TestExactFunctionsGiveGosBits(t *testing.T) {
	skipWhereGoFuses(t)
	random := rand.New(rand.NewPCG(1, 2))
	xs := []float64{0, 0.5 - 0x1p-54, 0.5, 1, 1<<52 - 0.5, 1<<52 + 1, math.Inf(1), math.NaN()}
	for _, edge := range []float64{0.66, 0.7, 1, math.Sqrt2, math.Sqrt2 / 2, 3 * math.Sqrt2, 1 + math.Sqrt2, math.Pi / 4, math.Pi} {
		xs = append(xs, math.Nextafter(edge, 0), edge, math.Nextafter(edge, 9))
	}
	for range 4 * *inputs {
		xs = append(xs, between(0, 4)(random), anyMagnitude(-30, 29)(random), anyMagnitude(-1022, 1024)(random), float64(random.IntN(99))/10)
	}
	for i, a := range xs {
		for _, x := range []float64{a, -a} {
			y, k := xs[(i+4)%len(xs)], random.IntN(2400)-1200
			check := func(name string, got, want float64) {
				t.Helper()
				if !same(got, want) {
					t.Fatalf("%s of %v (with %v or %d) is %v, want %v", name, x, y, k, got, want)
				}
			}
			check("Log", Log(x), math.Log(x))
			check("Round", Round(x), math.Round(x))
			check("Mod", Mod(x, y, math.Mod), math.Mod(x, y))
			check("Ldexp", Ldexp(x, k, math.Ldexp), math.Ldexp(x, k))
			check("Frexp", math.Ldexp(Frexp(x, math.Frexp)), x)
			check("Atan", Atan(x, math.Atan), math.Atan(x))
			check("Asin", Asin(x, math.Atan), math.Asin(x))
			if a < 1<<29 { // beyond, they need a function that math does not export
				sin, cos := Sincos(x, nil)
				check("Sin", Sin(x, nil), math.Sin(x))
				check("Cos", Cos(x, nil), math.Cos(x))
				check("Sincos", sin, math.Sin(x))
				check("Sincos", cos, math.Cos(x))
			}
		}
	}
}

package frontend_test

import (
	"flag"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/gouda-gpu/gouda/internal/test/kernelrun"
	"github.com/gouda-gpu/gouda/internal/test/kerneltest"
	"github.com/gouda-gpu/gouda/internal/test/precise"
	"github.com/gouda-gpu/gouda/kernel"
)

var inputs = flag.Int("inputs", 100, "random inputs for each function of math, math/bits and math/cmplx")

func newRandom() *rand.Rand { return rand.New(rand.NewPCG(3, 4)) }

// runBoth returns the n results of a kernel as Go, and optimised on the GPU or else in the interpreter.
func runBoth[T any](t *testing.T, function any, n int, args func(out []T) []any) (want, got []T) {
	t.Helper()
	k := kerneltest.Compiled(t, function).Optimised
	if programs[k.Name] == nil {
		var err error
		if gpu := kerneltest.GPU(t); gpu != nil {
			programs[k.Name], err = gpu.Load(k)
		} else {
			programs[k.Name], err = kernelrun.Simulate(k)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	run := func(p kernelrun.Program) []T {
		out := make([]T, n)
		in := kernelrun.NewInput(kerneltest.Blocks(n/64+1, 64), args(out)...)
		outcome, err := p.Run(in)
		if err != nil || outcome.Fault != nil {
			t.Fatal(err, outcome)
		}
		in.Store(outcome)
		return out
	}
	return run(kernelrun.NewNative(function, k)), run(programs[k.Name])
}

var programs = map[string]kernelrun.Program{}

func truth(b bool) float64 {
	if b {
		return 1
	}
	return 0
}

// order turns any float into a small order for Jn, Yn, Ldexp and Pow10.
func order(x float64, limit uint64) int {
	w := math.Float64bits(x)
	return int((w^w>>52)%(2*limit+1)) - int(limit)
}

// mathFunction is one case of a kernel below. ulps is its documented distance from the CPU.
type mathFunction struct {
	name string
	ulps float64
}

var realFunctions = []mathFunction{
	{"Abs, Signbit", 0}, {"Acos, Asin", 0}, {"Acosh, Asinh", 0}, {"Atan, Atanh", 0}, {"Atan2, Cbrt", 0},
	{"Ceil, Floor", 0}, {"Copysign, Dim", 0}, {"Cos, Sin", 0}, {"Cosh, Sinh", 4}, {"Erf, Erfc", 6},
	{"Erfinv, Erfcinv", 0}, {"Exp", 2}, {"Exp2, Expm1", 0}, {"FMA, Sqrt", 0}, {"Frexp", 0},
	{"Gamma", 16}, {"Hypot, Ilogb", 0}, {"IsInf, IsNaN", 0}, {"Ldexp, Pow10", 0}, {"Lgamma", 0},
	{"Log, Log10", 0}, {"Log1p, Log2", 0}, {"Logb, Mod", 0}, {"Max, Min", 0}, {"Modf", 0},
	{"Nextafter, Nextafter32", 0}, {"Pow", 6}, {"Remainder, Round", 0}, {"RoundToEven, Trunc", 0}, {"Sincos", 0},
	{"Tan", 0}, {"Tanh", 4}, {"J0, J1", 0}, {"Y0, Y1", 0}, {"Jn, Yn", 0},
	{"Pow to 2 and to 7", 1}, {"Pow to -0.5 and to -3", 1}, {"Pow to 0.5", 0}, {"Pow to 1.5", 6},
}

//gouda:kernel
func allOfMath(t kernel.Thread, which int, xs, ys []float64, out []complex128) {
	if i := t.Global().X; i < len(xs) {
		x, y := xs[i], ys[i]
		var a, b float64
		var n int
		switch which {
		case 0:
			a, b = math.Abs(x), truth(x == x && math.Signbit(x)) // a NaN's sign is not specified
		case 1:
			a, b = math.Acos(x), math.Asin(x)
		case 2:
			a, b = math.Acosh(x), math.Asinh(x)
		case 3:
			a, b = math.Atan(x), math.Atanh(x)
		case 4:
			a, b = math.Atan2(x, y), math.Cbrt(x)
		case 5:
			a, b = math.Ceil(x), math.Floor(x)
		case 6:
			a, b = math.Copysign(x, y), math.Dim(x, y)
		case 7:
			a, b = math.Cos(x), math.Sin(x)
		case 8:
			a, b = math.Cosh(x), math.Sinh(x)
		case 9:
			a, b = math.Erf(x), math.Erfc(x)
		case 10:
			a, b = math.Erfinv(x), math.Erfcinv(x)
		case 11:
			a = math.Exp(x)
		case 12:
			a, b = math.Exp2(x), math.Expm1(x)
		case 13:
			a, b = math.FMA(x, y, -x), math.Sqrt(x)
		case 14:
			a, n = math.Frexp(x)
		case 15:
			a = math.Gamma(x)
		case 16:
			a, n = math.Hypot(x, y), math.Ilogb(x)
		case 17:
			a, b = truth(math.IsInf(x, order(y, 1))), truth(math.IsNaN(x))
		case 18:
			a, b = math.Ldexp(x, order(y, 2200)), math.Pow10(order(y, 330))
		case 19:
			a, n = math.Lgamma(x)
		case 20:
			a, b = math.Log(x), math.Log10(x)
		case 21:
			a, b = math.Log1p(x), math.Log2(x)
		case 22:
			a, b = math.Logb(x), math.Mod(x, y)
		case 23:
			a, b = math.Max(x, y), math.Min(x, y)
		case 24:
			a, b = math.Modf(x)
		case 25:
			a, b = math.Nextafter(x, y), float64(math.Nextafter32(float32(x), float32(y)))
		case 26:
			a = math.Pow(x, y)
		case 27:
			a, b = math.Remainder(x, y), math.Round(x)
		case 28:
			a, b = math.RoundToEven(x), math.Trunc(x)
		case 29:
			a, b = math.Sincos(x)
		case 30:
			a = math.Tan(x)
		case 31:
			a = math.Tanh(x)
		case 32:
			a, b = math.J0(x), math.J1(x)
		case 33:
			a, b = math.Y0(x), math.Y1(x)
		case 34:
			a, b = math.Jn(order(y, 6), x), math.Yn(order(y, 6), x)
		case 35:
			a, b = math.Pow(x, 2), math.Pow(x, 7) //nolint:staticcheck // the call is what is tested
		case 36:
			a, b = math.Pow(x, -0.5), math.Pow(x, -3)
		case 37:
			a = math.Pow(x, 0.5)
		case 38:
			a = math.Pow(x, 1.5)
		default:
			panic("no such function")
		}
		if n != 0 {
			b = float64(n)
		}
		out[i] = complex(a, b)
	}
}

var complexFunctions = []mathFunction{
	{"Abs, Phase", 0}, {"Acos", 0}, {"Acosh", 0}, {"Asin", 0}, {"Asinh", 0}, {"Atan", 0}, {"Atanh", 0}, {"Conj", 0},
	{"Cos", 6}, {"Cosh", 6}, {"Cot", 32}, {"Exp", 4}, {"IsInf, IsNaN", 0}, {"Log", 0}, {"Log10", 0}, {"Polar", 0},
	{"Pow", 16}, {"Rect", 0}, {"Sin", 6}, {"Sinh", 6}, {"Sqrt", 0}, {"Tan", 32}, {"Tanh", 32},
}

//gouda:kernel
func allOfCmplx(t kernel.Thread, which int, xs, ys []float64, out []complex128) {
	if i := t.Global().X; i < len(xs) {
		z := complex(xs[i], ys[i])
		switch which {
		case 0:
			z = complex(cmplx.Abs(z), cmplx.Phase(z))
		case 1:
			z = cmplx.Acos(z)
		case 2:
			z = cmplx.Acosh(z)
		case 3:
			z = cmplx.Asin(z)
		case 4:
			z = cmplx.Asinh(z)
		case 5:
			z = cmplx.Atan(z)
		case 6:
			z = cmplx.Atanh(z)
		case 7:
			z = cmplx.Conj(z)
		case 8:
			z = cmplx.Cos(z)
		case 9:
			z = cmplx.Cosh(z)
		case 10:
			z = cmplx.Cot(z)
		case 11:
			z = cmplx.Exp(z)
		case 12:
			z = complex(truth(cmplx.IsInf(z)), truth(cmplx.IsNaN(z)))
		case 13:
			z = cmplx.Log(z)
		case 14:
			z = cmplx.Log10(z)
		case 15:
			z = complex(cmplx.Polar(z))
		case 16:
			z = cmplx.Pow(z, 1.5-0.25i)
		case 17:
			z = cmplx.Rect(real(z), imag(z))
		case 18:
			z = cmplx.Sin(z)
		case 19:
			z = cmplx.Sinh(z)
		case 20:
			z = cmplx.Sqrt(z)
		case 21:
			z = cmplx.Tan(z)
		case 22:
			z = cmplx.Tanh(z)
		default:
			panic("no such function")
		}
		out[i] = z
	}
}

// ulpsApart counts the floats from a to b. A NaN is near only a NaN, and the zeros are one apart.
func ulpsApart(a, b float64) float64 {
	if math.IsNaN(a) || math.IsNaN(b) {
		return math.MaxFloat64 * truth(math.IsNaN(a) != math.IsNaN(b))
	}
	rank := func(x float64) uint64 {
		w := math.Float64bits(x)
		return w ^ (uint64(int64(w)>>63) | 1<<63)
	}
	return float64(max(rank(a), rank(b)) - min(rank(a), rank(b)))
}

func mathInputs() (xs, ys []float64) {
	xs, ys = pairs(append([]float64{2, -3, -0.5, math.Pi / 2, 171.5, -745, 1 << 53, -math.MaxFloat64}, specialFloats...))
	random := newRandom()
	draw := func() float64 {
		switch random.IntN(8) {
		case 0:
			return math.Float64frombits(random.Uint64())
		case 1:
			return float64(random.IntN(400)-200) / 2
		}
		return random.NormFloat64() * math.Ldexp(1, random.IntN(18)-8)
	}
	for range *inputs {
		xs, ys = append(xs, draw()), append(ys, draw())
	}
	return xs, ys
}

// cpuIsInexact reports whether the input may meet a flaw of Go's amd64 assembly:
// its Log is far off for a subnormal, and its Exp overflows too early.
func cpuIsInexact(name string, x, y float64) bool {
	x, y = math.Abs(x), math.Abs(y)
	tiny := func(x, beside float64) bool { return x != 0 && (x < 0x1p-1022 || x < 0x1p-1000*beside) }
	nearOverflow := func(x float64) bool { return 709.43 < x && x < 709.79 || 709.43 < 2*x && 2*x < 709.79 }
	if usesLog.MatchString(name) && (tiny(x, y) || tiny(y, x)) {
		return true
	}
	return usesExp.MatchString(name) && (nearOverflow(x) || nearOverflow(y))
}

// powIsTruer reports whether fn is math.Pow, and got nearer to the true value than the CPU's result.
func powIsTruer(fn mathFunction, x, y, got, cpu float64) bool {
	if fn.name == "Pow to 1.5" {
		y = 1.5
	}
	if !slices.Contains(realFunctions, fn) || !strings.HasPrefix(fn.name, "Pow") || math.Signbit(got) != math.Signbit(cpu) || !(math.Abs(y*math.Log(math.Abs(x))) < 800) {
		return false
	}
	truth := precise.Pow(math.Abs(x), y)
	return precise.ULPs(math.Abs(got), truth) < precise.ULPs(math.Abs(cpu), truth)
}

var (
	usesLog = regexp.MustCompile(`^(Lgamma|Log, Log10|Y0, Y1|Jn, Yn|Pow|Log|Log10|Acosh?|Asinh?)$`)
	usesExp = regexp.MustCompile(`^(Exp|Cosh, Sinh|Cosh?|Sinh?|Cot|Tanh?)$`)
)

func TestMathIsRightWhereTheCPUIsNot(t *testing.T) {
	for _, c := range []struct {
		name    string
		x, want float64
	}{{"Log, Log10", 0x1p-1074, -1074 * math.Ln2}, {"Exp", 709.5, 1.3549863193146328e308}} {
		which := slices.IndexFunc(realFunctions, func(fn mathFunction) bool { return fn.name == c.name })
		_, got := runBoth(t, allOfMath, 1, func(out []complex128) []any { return []any{which, []float64{c.x}, []float64{0}, out} })
		if ulpsApart(real(got[0]), c.want) > 1 {
			t.Errorf("%s of %v is %v, want %v", c.name, c.x, real(got[0]), c.want)
		}
	}
}

func checkMath(t *testing.T, function any, cases []mathFunction) {
	skipWhereGoFuses(t)
	if runtime.GOARCH != "amd64" {
		t.Skip("the bounds are for amd64's assembly")
	}
	xs, ys := mathInputs()
	for which, fn := range cases {
		want, got := runBoth(t, function, len(xs), func(out []complex128) []any { return []any{which, xs, ys, out} })
		worst, at, beyond, excused := 0.0, 0, 0, 0
		for i := range want {
			d := max(ulpsApart(real(want[i]), real(got[i])), ulpsApart(imag(want[i]), imag(got[i])))
			if fn.name == "Tanh" && cmplx.Abs(want[i]) > 1 && !cmplx.IsInf(want[i]) {
				// Near a pole cmplx.Tanh divides by a sum that cancels, which magnifies Exp's last bit.
				d /= math.Pow(cmplx.Abs(want[i]), 2)
			}
			if d > fn.ulps && (cpuIsInexact(fn.name, xs[i], ys[i]) || powIsTruer(fn, xs[i], ys[i], real(got[i]), real(want[i]))) {
				excused++
				continue
			}
			if d > fn.ulps {
				beyond++
			}
			if d > worst {
				worst, at = d, i
			}
		}
		t.Logf("%s: %d inputs, at most %g ULP from the CPU, but for %d where it is at fault", fn.name, len(xs), worst, excused)
		if beyond > 0 {
			t.Errorf("%s: %d results are beyond %g ULP; for %v and %v got %v, want %v", fn.name, beyond, fn.ulps, xs[at], ys[at], got[at], want[at])
		}
	}
}

func TestMathAgreesWithTheCPU(t *testing.T)  { checkMath(t, allOfMath, realFunctions) }
func TestCmplxAgreesWithTheCPU(t *testing.T) { checkMath(t, allOfCmplx, complexFunctions) }

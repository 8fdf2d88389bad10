package frontend_test

import (
	"math"
	"math/bits"
	"slices"
	"testing"

	"github.com/gouda-gpu/gouda/internal/test/kerneltest"
	"github.com/gouda-gpu/gouda/kernel"
)

var (
	one  = kerneltest.Blocks(1, 1)
	some = kerneltest.Blocks(2, 48)
)

var specialFloats = []float64{
	math.NaN(), math.Inf(1), math.Inf(-1), 0, math.Copysign(0, -1), 1, -1, 0.5, -2.5, 3,
	math.MaxFloat64, math.SmallestNonzeroFloat64, math.MaxFloat32, 1e-40,
}

// pairs returns every ordered pair of values, as two slices.
func pairs[T any](values []T) (x, y []T) {
	for _, a := range values {
		x, y = append(x, slices.Repeat([]T{a}, len(values))...), append(y, values...)
	}
	return x, y
}

func convertAll[To, From int8 | uint8 | int16 | uint16 | int32 | uint32 | int64 | uint64 | float32 | float64](values []From) (to []To) {
	for _, v := range values {
		to = append(to, To(v))
	}
	return to
}

type floatResults[T any] struct {
	Numbers [8]T
	Truths  [8]bool
}

//gouda:kernel
func floatOperators[T float32 | float64](t kernel.Thread, x, y []T, out []floatResults[T]) {
	for i := range t.Range(len(x)) {
		a, b := x[i], y[i]
		out[i].Numbers = [8]T{min(a, b), max(a, b), min(a, 0), max(0, a, b), -a, 0 - a, a + 0, a / b}
		out[i].Truths = [8]bool{a == b, a != b, a < b, a <= b, !(a > b), !(a >= b), a != a, [1]T{a} == [1]T{b}} //nolint:staticcheck // NaN makes these differ
	}
}

func TestNaNAndNegativeZeroAreGos(t *testing.T) {
	x, y := pairs(specialFloats)
	kerneltest.Check(t, floatOperators[float64], some, x, y, make([]floatResults[float64], len(x)))
	kerneltest.Check(t, floatOperators[float32], some, convertAll[float32](x), convertAll[float32](y), make([]floatResults[float32], len(x)))
}

//gouda:kernel
func integerOperators[T int8 | uint16 | int32 | int64](t kernel.Thread, x, y []T, out [][16]T) {
	for i := range t.Range(len(x)) {
		a, b := x[i], y[i]
		r := [16]T{a + b, a - b, a * b, -a, ^a, a &^ b, a << uint64(b), a >> uint8(b), a << (b & 127), min(a, b), max(a, b), (a + b) / 2, T(int64(a*b) >> 8)}
		if b != 0 {
			r[14], r[15] = a/b, a%b
		}
		out[i] = r
	}
}

var edgeIntegers = []int64{0, 1, -1, 2, 7, 8, 31, 32, 63, 64, 65, 127, -128, 255, 65535, math.MinInt32, 1 << 32, math.MinInt64, math.MaxInt64}

func checkIntegers[T int8 | uint16 | int32 | int64](t *testing.T, function func(kernel.Thread, []T, []T, [][16]T)) {
	x, y := pairs(convertAll[T](edgeIntegers))
	kerneltest.Check(t, function, some, x, y, make([][16]T, len(x)))
}

func TestIntegersWrapDivideAndShiftAsInGo(t *testing.T) {
	checkIntegers(t, integerOperators[int8])
	checkIntegers(t, integerOperators[uint16])
	checkIntegers(t, integerOperators[int32])
	checkIntegers(t, integerOperators[int64])
}

//gouda:kernel strict
func complexOperators[T complex64 | complex128](t kernel.Thread, x, y []T, out [][5]T) {
	for i := range t.Range(len(x)) {
		a, b := x[i], y[i]
		out[i] = [5]T{a + b, a - b, -a, a / b}
		if a != b {
			out[i][4] = a * b
		}
	}
}

func TestComplexArithmeticIsTheRuntimes(t *testing.T) {
	skipWhereGoFuses(t)
	var wide []complex128
	var narrow []complex64
	re, im := pairs([]float64{math.NaN(), math.Inf(1), math.Inf(-1), 0, math.Copysign(0, -1), 0.1, -3, 1e300})
	for i := range re {
		wide, narrow = append(wide, complex(re[i], im[i])), append(narrow, complex64(complex(re[i], im[i])))
	}
	x, y := pairs(wide)
	kerneltest.Check(t, complexOperators[complex128], some, x, y, make([][5]complex128, len(x)))
	u, v := pairs(narrow)
	kerneltest.Check(t, complexOperators[complex64], some, u, v, make([][5]complex64, len(u)))
}

// nearOne squared, less 1, is 0x1p-11 if the product is rounded, and 0x1p-24 more if it is fused.
const nearOne float32 = 1 + 0x1p-12

var opaqueNearOne = nearOne

func skipWhereGoFuses(t *testing.T) {
	if opaqueNearOne*opaqueNearOne-1 != 0x1p-11 {
		t.Skip("this platform's Go fuses products, and strict kernels do not")
	}
}

type meters float32

func round32(x float32) float32    { return float32(x) }
func roundAs[T ~float32](x T) T    { return T(x) } //nolint:unconvert // it rounds
func times(a, b float32) float32   { return a * b }
func realOf(c complex64) float32   { return real(complex64(c)) }
func lessOne(x float32) (y meters) { return meters(x) - 1 }

//gouda:kernel
func roundedProducts(_ kernel.Thread, a, out []float32) {
	product := a[1] * a[1]
	out[0] = float32(a[0]*a[0]) - 1
	out[1] = float32(product) - 1
	out[2] = round32(a[2]*a[2]) - 1
	out[3] = roundAs(a[3]*a[3]) - 1
	out[4] = float32(times(a[4], a[4])) - 1
	out[5] = realOf(complex(a[5]*a[5], 0)) - 1
	out[6] = float32(lessOne(a[6] * a[6]))
	out[7] = -(1 - (float32)((a[7] * a[7])))
}

//gouda:kernel strict
func strictProduct(_ kernel.Thread, a, out []float32) { out[0] = a[0]*a[0] - 1 }

func TestAConversionStopsFusing(t *testing.T) {
	out := make([]float32, 8)
	kerneltest.Compiled(t, roundedProducts).Run(t, one, slices.Repeat([]float32{nearOne}, 8), out)
	if want := slices.Repeat([]float32{0x1p-11}, 8); !slices.Equal(out, want) {
		t.Errorf("got %x, want %x", out, want)
	}
}

func TestStrictNeverFuses(t *testing.T) {
	out := []float32{0}
	kerneltest.Compiled(t, strictProduct).Run(t, one, []float32{nearOne}, out)
	if out[0] != 0x1p-11 {
		t.Errorf("got %x, want 0x1p-11", out[0])
	}
}

//gouda:kernel
func allOfBits(t kernel.Thread, x, y []uint64, out [][58]uint64) {
	for i := range t.Range(len(x)) {
		a, b, n := x[i], y[i], 0
		a8, a16, a32, b32, k := uint8(a), uint16(a), uint32(a), uint32(b), int(b)
		put := func(words ...uint64) { n += copy(out[i][n:], words) }
		pack := func(counts ...int) (w uint64) {
			for _, c := range counts {
				w = w<<8 | uint64(c)
			}
			return w
		}
		put32 := func(p, q uint32) { put(uint64(p), uint64(q)) }
		putUint := func(p, q uint) { put(uint64(p), uint64(q)) }
		put(pack(bits.Len(uint(a)), bits.Len8(a8), bits.Len16(a16), bits.Len32(a32), bits.Len64(a)),
			pack(bits.LeadingZeros(uint(a)), bits.LeadingZeros8(a8), bits.LeadingZeros16(a16), bits.LeadingZeros32(a32), bits.LeadingZeros64(a)),
			pack(bits.TrailingZeros(uint(a)), bits.TrailingZeros8(a8), bits.TrailingZeros16(a16), bits.TrailingZeros32(a32), bits.TrailingZeros64(a)),
			pack(bits.OnesCount(uint(a)), bits.OnesCount8(a8), bits.OnesCount16(a16), bits.OnesCount32(a32), bits.OnesCount64(a)),
			uint64(bits.Reverse(uint(a))), uint64(bits.Reverse8(a8)), uint64(bits.Reverse16(a16)), uint64(bits.Reverse32(a32)), bits.Reverse64(a),
			uint64(bits.ReverseBytes(uint(a))), uint64(bits.ReverseBytes16(a16)), uint64(bits.ReverseBytes32(a32)), bits.ReverseBytes64(a),
			uint64(bits.RotateLeft(uint(a), k)), uint64(bits.RotateLeft8(a8, k)), uint64(bits.RotateLeft16(a16, k)),
			uint64(bits.RotateLeft32(a32, k)), bits.RotateLeft64(a, k))
		put(bits.Add64(a, b, a>>7&1))
		put(bits.Sub64(a, b, a>>7&1))
		put(bits.Mul64(a, b))
		put32(bits.Add32(a32, b32, a32>>7&1))
		put32(bits.Sub32(a32, b32, a32>>7&1))
		put32(bits.Mul32(a32, b32))
		putUint(bits.Add(uint(a), uint(b), 1))
		putUint(bits.Sub(uint(a), uint(b), 1))
		putUint(bits.Mul(uint(a), uint(b)))
		if b32 != 0 {
			put(bits.Div64(a%b, ^a, b))
			put32(bits.Div32(a32%b32, ^a32, b32))
			putUint(bits.Div(uint(a%b), uint(^a), uint(b)))
			put(bits.Rem64(a, ^a, b), uint64(bits.Rem32(a32, ^a32, b32)), uint64(bits.Rem(uint(a), uint(^a), uint(b))))
		}
	}
}

func TestMathBits(t *testing.T) {
	x, y := pairs(convertAll[uint64](edgeIntegers))
	random := newRandom()
	for range *inputs {
		x, y = append(x, random.Uint64()>>random.IntN(64)<<random.IntN(64)), append(y, random.Uint64()>>random.IntN(64))
	}
	const batch = 1 << 16
	for ; len(x) > 0; x, y = x[min(batch, len(x)):], y[min(batch, len(y)):] {
		n := min(batch, len(x))
		want, got := runBoth(t, allOfBits, n, func(out [][58]uint64) []any { return []any{x[:n], y[:n], out} })
		for i := range want {
			if got[i] != want[i] {
				t.Fatalf("for %#x and %#x:\n got %x\nwant %x", x[i], y[i], got[i], want[i])
			}
		}
	}
}

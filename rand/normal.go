package rand

import (
	"math"

	"github.com/gouda-gpu/gouda/kernel/math32"
)

// normals32 is the Box-Muller transform. All 32 bits of u go into the radius,
// so that the tails reach 6.7 standard deviations.
func normals32(u, v uint32) (x, y float32) {
	// The approximations' errors are far below what a sample could show.
	// Abs is for a logarithm that comes out just above 0.
	radius := math32.FastSqrt(math32.Abs(2 * math.Ln2 * math32.FastLog2(float32(u)*0x1p-32+0x1p-33)))
	angle := float32(int32(v)) * (math.Pi * 0x1p-31)
	return radius * math32.FastCos(angle), radius * math32.FastSin(angle)
}

// normals64 is the same in float64. Package math would spend most of its time on
// arguments that cannot arise here.
func normals64(u, v uint64) (x, y float64) {
	radius := math.Sqrt(-2 * logOfFraction(1-unit64(u)))
	sin, cos := sincosOfTurn(v)
	return radius * cos, radius * sin
}

// logOfFraction returns the logarithm of an x in [2⁻⁵³, 1].
func logOfFraction(x float64) float64 {
	// x is m·2^exponent, with m between √½ and √2.
	const rootHalf = 0x3fe6a09e << 32
	exponent := int64(math.Float64bits(x)-rootHalf) >> 52
	m := math.Float64frombits(math.Float64bits(x) - uint64(exponent<<52))
	// log m = 2·atanh(s), by its series.
	s := (m - 1) / (m + 1)
	series := polynomial(s*s, 2.0/19, 2.0/17, 2.0/15, 2.0/13, 2.0/11, 2.0/9, 2.0/7, 2.0/5, 2.0/3, 2)
	return s*series + float64(int32(exponent))*math.Ln2
}

// sincosOfTurn takes an angle in units of 2⁻⁶⁴ turns.
func sincosOfTurn(angle uint64) (sin, cos float64) {
	// The angle is a number of quarter turns, plus an a within ±π/4, where Taylor's series are short.
	quarters := (uint32(angle>>32) + 1<<29) >> 30
	a := float64(int64(angle<<2)) * (math.Pi * 0x1p-65)
	sin = a * polynomial(a*a, -1.0/1307674368000, 1.0/6227020800, -1.0/39916800, 1.0/362880, -1.0/5040, 1.0/120, -1.0/6, 1)
	cos = polynomial(a*a, 1.0/20922789888000, -1.0/87178291200, 1.0/479001600, -1.0/3628800, 1.0/40320, -1.0/720, 1.0/24, -1.0/2, 1)
	if quarters&1 != 0 {
		sin, cos = cos, -sin
	}
	if quarters&2 != 0 {
		sin, cos = -sin, -cos
	}
	return sin, cos
}

// polynomial takes the coefficient of the highest power first.
func polynomial(x, sum float64, rest ...float64) float64 {
	for _, c := range rest {
		sum = sum*x + c
	}
	return sum
}

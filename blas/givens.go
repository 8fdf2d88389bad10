package blas

import (
	"math"
	"math/big"
	"math/cmplx"

	"github.com/gouda-gpu/gouda/internal/bindings/scalars"
)

// Rotg finds the Givens rotation with which [Rot] turns (a, b) into (r, 0). As in BLAS, r has
// the direction of a, or for real numbers of the larger of the two. It works on the host.
func Rotg[T Number](a, b T) (cos float64, sin, r T) {
	switch {
	case b == 0:
		return 1, 0, a
	case a == 0:
		return 0, 1, b
	}
	x, y := scalars.Widen(a), scalars.Widen(b)
	leader := x
	if !scalars.IsComplex[T]() && math.Abs(real(x)) <= math.Abs(real(y)) {
		leader = y
	}
	// Near 1, no length overflows or loses digits.
	leader = ldexp(leader, -exponent(leader))
	direction, e := leader/complex(cmplx.Abs(leader), 0), max(exponent(x), exponent(y))
	x, y = ldexp(x, -e), ldexp(y, -e)
	length := complex(math.Hypot(cmplx.Abs(x), cmplx.Abs(y)), 0)
	return real(x * cmplx.Conj(direction) / length),
		scalars.Narrow[T](direction * cmplx.Conj(y) / length),
		scalars.Narrow[T](ldexp(direction*length, e))
}

func exponent(v complex128) int {
	_, e := math.Frexp(max(math.Abs(real(v)), math.Abs(imag(v))))
	return e
}

func ldexp(v complex128, e int) complex128 {
	return complex(math.Ldexp(real(v), e), math.Ldexp(imag(v), e))
}

// Rotmg finds the modified Givens transformation h with which [Rotm] turns (x1, y1),
// whose squared scales are d1 and d2, into (rx1, 0), whose squared scales are rd1
// and rd2. It works on the host.
//
// All results are 0 if there is none, and Rotm refuses that h. That is so if d1 is negative, if
// d2 is negative and d1·x1² + d2·y1² is not positive, if an argument is infinite, or if no
// scales let T hold the results. An argument that is NaN makes all results NaN.
func Rotmg[T Real](d1, d2, x1, y1 T) (h [2][2]T, rd1, rd2, rx1 T) {
	switch largest := max(abs(d1), abs(d2), abs(x1), abs(y1)); {
	case math.IsNaN(largest):
		nan := T(largest)
		return [2][2]T{{nan, nan}, {nan, nan}}, nan, nan, nan
	case d1 < 0 || math.IsInf(largest, 0):
		return h, 0, 0, 0
	case d2 == 0 || y1 == 0:
		return [2][2]T{{1, 0}, {0, 1}}, d1, d2, x1
	case d2 > 0 && (d1 == 0 || x1 == 0):
		return [2][2]T{{0, 1}, {-1, 0}}, d2, d1, y1
	}
	one, zero, x, y := exact(1), exact(0), exact(float64(x1)), exact(float64(y1))
	e1, e2 := exact(float64(d1)), exact(float64(d2))
	p1, p2 := mul(e1, x), mul(e2, y)
	q1, q2 := mul(p1, x), mul(p2, y)
	total := new(big.Float).Add(q1, q2)
	var first, second givensRow
	switch {
	case total.Sign() <= 0:
		return h, 0, 0, 0
	case q1.Cmp(q2) > 0:
		u := quo(total, q1)
		first = givensRow{one, quo(p2, p1), mul(x, u), quo(e1, u)}
		second = givensRow{quo(mul(exact(-1), y), x), one, zero, quo(e2, u)}
	default:
		u := quo(total, q2)
		first = givensRow{quo(p1, p2), one, mul(y, u), quo(e2, u)}
		second = givensRow{exact(-1), quo(x, y), zero, quo(e1, u)}
	}
	h[0], rx1, rd1 = rescaled[T](first, x, y)
	h[1], _, rd2 = rescaled[T](second, x, y)
	if math.IsInf(max(abs(h[0][0]), abs(h[0][1]), abs(h[1][0]), abs(h[1][1]), abs(rx1)), 0) {
		return [2][2]T{}, 0, 0, 0
	}
	return h, rd1, rd2, rx1
}

// A givensRow is a row of h, what it makes of (x1, y1), and that result's squared scale. It stays
// right if the first three are multiplied by 2ᵏ and the scale is divided by 4ᵏ.
type givensRow struct{ onX, onY, result, scale *big.Float }

// rescaled rounds a row to T. Like BLAS it brings the scale between 2⁻²⁴ and 2²⁴, in steps of 2²⁴,
// but only as far as leaves the row, and its products with x and y, within T's range.
func rescaled[T Real](row givensRow, x, y *big.Float) (h [2]T, result, scale T) {
	most, least := scalars.Pick[T](127, 1023, 0, 0), scalars.Pick[T](-125, -1021, 0, 0)
	top := func(values ...*big.Float) int {
		e := math.MinInt32
		for _, v := range values {
			if v.Sign() != 0 {
				e = max(e, v.MantExp(nil))
			}
		}
		return e
	}
	k, e := 0, top(row.scale)
	for e-2*k > 24 {
		k += 12
	}
	for e-2*k <= -24 {
		k -= 12
	}
	terms := top(mul(row.onX, x), mul(row.onY, y), row.result)
	k = min(max(k, least+64-terms), most-max(terms, top(row.onX, row.onY)))
	k = min(max(k, (e-most+1)>>1), (e-least)>>1)
	round := func(v *big.Float, k int) T {
		f, _ := new(big.Float).SetMantExp(v, k).Float64()
		return T(f)
	}
	return [2]T{round(row.onX, k), round(row.onY, k)}, round(row.result, k), round(row.scale, -2*k)
}

// exact gives a number with no bound on its exponent, and room for a product of three.
func exact(v float64) *big.Float { return big.NewFloat(v).SetPrec(3 * 64) }

func mul(a, b *big.Float) *big.Float { return new(big.Float).Mul(a, b) }
func quo(a, b *big.Float) *big.Float { return new(big.Float).Quo(a, b) }

func abs[T Real](v T) float64 { return math.Abs(float64(v)) }

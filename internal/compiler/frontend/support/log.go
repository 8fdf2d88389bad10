package support

import "math"

// splitLog returns f and k such that a positive, finite x is f × 2ᵏ, with f in (√½, √2].
func splitLog(x float64) (f, k float64) {
	const aboveSqrtHalf = 0x3fe6a09e667f3bce
	var shift int32
	if isBelow(x, smallestNormal) {
		x, shift = x*0x1p54, 54
	}
	exponent := int32((math.Float64bits(x)-aboveSqrtHalf)>>32) >> (fractionBits - 32)
	return addExponent(x, -exponent), float64(exponent - shift)
}

// Log gives Go's bits: it has the same coefficients, and fuses only the products that are exact.
func Log(x float64) float64 {
	const hi, lo = 0x1.62e42feep-1, 1.9082149292705877e-10 // of ln 2
	m, k := splitLog(x)
	f := m - 1
	s := f / (2 + f)
	z := s * s
	w := z * z
	odd := z * (0.6666666666666735 + w*(0.2857142874366239+w*(0.1818357216161805+w*0.14798198605116586)))
	even := w * (0.3999999999940942 + w*(0.22222198432149784+w*0.15313837699209373))
	square := f * f
	y := math.FMA(k, hi, f-math.FMA(square, 0.5, -(s*math.FMA(square, 0.5, odd+even)+k*lo)))
	if highWord(x)-1 >= highWord(infinity())-1 {
		switch x = keepHere(x); {
		case x == 0:
			return -infinity()
		case !both(x > 0, x <= largest):
			return math.FMA(x, infinity(), infinity()) // NaN, but for +Inf
		}
	}
	return y
}

// logInTwoParts returns log x to 61 bits, from the series u + u³/12 + u⁵/80… in u = 2(f-1)/(f+1).
// lo may be as large as hi/4096.
func logInTwoParts(x float64) (hi, lo float64) {
	const twelfth = 0x1.55555p-4 // the polynomial has the rest
	f, k := splitLog(x)
	inverse := reciprocal(math.FMA(f, 0.5, 0.5))
	u := (f - 1) * inverse
	uLo := math.FMA(math.FMA(f, -0.5, 0.5), u, f-1-u) * inverse
	z := u * u
	cube := z * u
	cubeLo := math.FMA(math.FMA(u, u, -z), u, math.FMA(z, u, -cube))
	tail := horner(z, 1.9868214918002303e-08, 0.012500000000001956, 0.002232142856959478, 0.0004340277860857764,
		math.FMA(math.FMA(math.FMA(0x1.0f66fp-20, z, 0x1.0f5c6p-18), z, 0x1.3b20bp-16), z, 8.877820115028181e-05))

	sum := math.FMA(cube, twelfth, u)
	lo = math.FMA(cubeLo, twelfth, math.FMA(cube, twelfth, u-sum))
	lo = math.FMA(uLo, math.FMA(z, 0x1.06p-2, 1), lo) // times the series' slope
	hi = math.FMA(k, ln2Hi, sum)
	return hi, math.FMA(cube, tail, math.FMA(k, ln2Lo, lo+(math.FMA(k, ln2Hi, -hi)+sum)))
}

// Pow is within 1 ULP of the true value. A result that float64 can hold is exact.
func Pow(x, y float64) float64 {
	hi, lo := logInTwoParts(math.Abs(x))
	w := y * hi
	wLo := math.FMA(y, lo, math.FMA(y, hi, -w))
	k, power := nearestPower(w + wLo)
	rHi, rLo := math.FMA(power, -ln2Hi, w), math.FMA(power, -ln2Lo, wLo)
	r := rHi + rLo
	first := 1 + r
	p := first + math.FMA(r*r, expTail(r), 1-first+rHi+rLo)
	if !both(isPositiveNormal(x), isBelow(w, normalExp-1)) {
		return specialPow(keepHere(x), keepHere(y), extremeExp(keepHere(w), p, k))
	}
	return addExponent(p, k)
}

// specialPow returns xʸ, given p, which is |x|ʸ if both are finite and x is not 0.
func specialPow(x, y, p float64) float64 {
	a := math.Abs(x)
	switch {
	case either(y == 0, x == 1), both(x == -1, isInfinite(y)):
		return 1
	case !both(isNumber(x), isNumber(y)):
		return notANumber()
	case either(a == 0, either(a > largest, math.Abs(y) > largest)):
		p = 0
		if a > 1 == (y > 0) {
			p = infinity()
		}
	case both(x < 0, math.Trunc(y) != y):
		return notANumber()
	}
	if isOdd := math.Abs(math.FMA(math.Trunc(0.5*y), -2, y)) == 1; isOdd {
		return math.Copysign(p, x)
	}
	return p
}

// PowConstant is Pow for a y that the compiler knows, so that one case remains.
func PowConstant(x, y float64) float64 {
	var p float64
	switch n := math.Abs(y); {
	case n == 0.5, n == 1.5:
		if x == -infinity() {
			x = infinity()
		}
		p = math.Sqrt(x + 0) // the sum is never -0
		if n == 1.5 {
			p *= x + 0
		}
	case n < 32 && n == math.Trunc(n):
		p = smallPower(x, int(n))
	default:
		return Pow(x, y)
	}
	switch {
	case y >= 0:
		return p
	case y >= -1 || isPositiveNormal(math.Abs(p)):
		return 1 / p
	}
	return Pow(x, y)
}

// smallPower returns xⁿ for an n below 32, with Go's order of products.
func smallPower(x float64, n int) float64 {
	factor := func(power float64, bit int) float64 {
		if bit == 0 {
			return 1
		}
		return power
	}
	x2 := x * x
	x4 := x2 * x2
	x8 := x4 * x4
	return factor(x, n&1) * factor(x2, n&2) * factor(x4, n&4) * factor(x8, n&8) * factor(x8*x8, n&16)
}

package support

import "math"

// The functions with the names of package math's take their places in a kernel. A GPU runs every
// branch that any thread of a warp takes, so each has one path for all usual arguments.
//
// A parameter of a function type is given the function of that name in Go's package math.
//
// The polynomials are minimax fits, lowest coefficient first, unless they are Go's own. One in
// hexadecimal has 21 bits, which an instruction can hold; the rest were fitted again around those.

const (
	fractionBits   = 52
	bias           = 1023
	smallestNormal = 0x1p-1022

	// integerShift, added to a number below 2⁵¹, rounds it to an integer and leaves that in the sum's low bits.
	integerShift = 0x1.8p52
)

func infinity() float64   { return math.Float64frombits(0x7ff << fractionBits) }
func notANumber() float64 { return math.Float64frombits(0x7ff8<<48 | 1) }

// highWord has x's sign, exponent and first 20 bits of fraction. Testing it spares the float64 unit.
func highWord(x float64) uint32 { return uint32(math.Float64bits(x) >> 32) }

// isBelow is |x| < limit, for a limit of at most 21 bits.
func isBelow(x, limit float64) bool { return highWord(x)&^(1<<31) < highWord(limit) }

func isPositiveNormal(x float64) bool {
	return highWord(x)-highWord(smallestNormal) < highWord(infinity())-highWord(smallestNormal)
}

// addExponent returns x × 2ᵏ, where both that and x are normal.
func addExponent(x float64, k int32) float64 {
	high := highWord(x) + uint32(k)<<(fractionBits-32)
	return math.Float64frombits(uint64(high)<<32 | uint64(uint32(math.Float64bits(x))))
}

// negateIf changes x's sign if bit 31 of word is set.
func negateIf(x float64, word uint32) float64 {
	return math.Float64frombits(math.Float64bits(x) ^ uint64(word&(1<<31))<<32)
}

// keepHere returns x. What follows from it stays in its rare branch, where the optimiser might compute it on the usual path.
//
//gouda:ptx read mov.f64 $0, $1;
func keepHere(x float64) float64 { return x }

// roughReciprocal is 1/x to 19 bits. Like the instruction, it reads and gives a high word only.
//
//gouda:ptx pure rcp.approx.ftz.f64 $0, $1;
func roughReciprocal(x float64) float64 {
	high := func(x float64) float64 { return math.Float64frombits(uint64(highWord(x)) << 32) }
	return high(1 / high(x))
}

// reciprocal is 1/x to about the last bit, where both are normal.
func reciprocal(x float64) float64 {
	r := roughReciprocal(x)
	e := math.FMA(-x, r, 1)
	return math.FMA(r, math.FMA(e, e, e), r)
}

// horner returns c0 + c1·x + c2·x² + c3·x³ + rest·x⁴.
func horner(x, c0, c1, c2, c3, rest float64) float64 {
	return math.FMA(math.FMA(math.FMA(math.FMA(rest, x, c3), x, c2), x, c1), x, c0)
}

// either and both evaluate both conditions, which leaves one branch in place of two.
func either(p, q bool) bool { return p || q }
func both(p, q bool) bool   { return p && q }

// Round is exact.
func Round(x float64) float64 {
	const belowHalf = 0.5 - 0x1p-54 // adding 0.5 would carry this very number up to 1
	return math.Trunc(x + math.Copysign(belowHalf, x))
}

// Mod is exact.
func Mod(x, y float64, mod func(x, y float64) float64) float64 {
	a, b := math.Abs(x), math.Abs(y)
	quotient := math.Trunc(a / b) // at most 1 too large
	rest := math.FMA(-quotient, b, a)
	if !both(isBelow(quotient, 0x1p53), isNumber(rest)) {
		return mod(x, y)
	}
	if rest < 0 {
		rest += b
	}
	return math.Copysign(rest, x)
}

// Frexp is exact.
func Frexp(x float64, frexp func(float64) (float64, int)) (float64, int) {
	if !isPositiveNormal(math.Abs(x)) {
		return frexp(x)
	}
	k := int32(highWord(x)<<1>>(fractionBits-31)) - (bias - 1)
	return addExponent(x, -k), int(k)
}

// Ldexp rounds once, as Go's does.
func Ldexp(x float64, k int, ldexp func(float64, int) float64) float64 {
	if uint(k+bias-1) >= 2*bias {
		return ldexp(x, k)
	}
	return x * addExponent(1, int32(k))
}

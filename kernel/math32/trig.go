package math32

import (
	"math"

	"github.com/gouda-gpu/gouda/internal/intrinsic"
	"github.com/gouda-gpu/gouda/kernel"
)

// reduceAngle returns r, at most a little over π/4 in size, and q, such that
// x = r + q×π/2 modulo 2π.
func reduceAngle(x float32) (r float32, q uint32) {
	if Abs(x) >= 0x1p16 {
		return reduceLargeAngle(x)
	}
	// All three parts of π/2 are positive, which keeps the sign of -0.
	const (
		hi  = 0x1.921fb4p0
		mid = 0x1.4442d0p-24
		lo  = math.Pi/2 - hi - mid
	)
	shifted := FMA(x, 2/math.Pi, integerShift)
	j := shifted - integerShift
	return FMA(j, -lo, FMA(j, -mid, FMA(j, -hi, x))), bits(shifted)
}

// twoOverPi is the bits of 2/π, from 32 places before the point.
var twoOverPi = [8]uint32{0, 0xa2f9836e, 0x4e441529, 0xfc2757d1, 0xf534ddc0, 0xdb629599, 0x3c439041, 0xfe5163ab}

// reduceLargeAngle multiplies x, as an integer, by the 96 bits of 2/π that
// matter: earlier ones add whole turns, and later ones too little.
func reduceLargeAngle(x float32) (r float32, q uint32) {
	mantissa, start := uint64(bits(x)&(1<<23-1)|1<<23), bits(x)>>23&0xff-120
	word := func(i uint32) uint64 {
		i += start / 32
		pair := uint64(twoOverPi[i%8])<<32 | uint64(twoOverPi[(i+1)%8])
		return pair << (start % 32) >> 32
	}
	quarters := mantissa*word(0)<<32 + mantissa*word(1) + mantissa*word(2)>>32 // with 62 bits of fraction
	if x < 0 {
		quarters = -quarters
	}
	r = float32(float64(int64(quarters<<2)) * (math.Pi / 2 * 0x1p-64))
	return FMA(x, 0, r), uint32((quarters + 1<<61) >> 62) // Inf×0 is NaN
}

// turn rotates a sine and a cosine by q quarter turns.
func turn(sin, cos float32, q uint32) (float32, float32) {
	if q&1 != 0 {
		sin, cos = cos, sin
	}
	return fromBits(bits(sin) ^ q<<30&signBit), fromBits(bits(cos) ^ (q+1)<<30&signBit)
}

// Sincos returns Sin(x) and Cos(x), for little more than the cost of one.
func Sincos(x float32) (sin, cos float32) {
	if !kernel.OnGPU() {
		s, c := math.Sincos(float64(x))
		return float32(s), float32(c)
	}
	r, q := reduceAngle(x)
	z := r * r
	sin = FMA(poly3(z, -0.16666654, 0.008332101, -0.00019506688), FMA(z, r, 0), r) // adding 0 keeps sin(-0) negative
	cos = poly5(z, 1, -0.5, 0.041666646, -0.0013887295, 2.4429542e-05)
	return turn(sin, cos, q)
}

// Sin returns the sine of x radians, within 2 ULPs for every x.
func Sin(x float32) float32 {
	if !kernel.OnGPU() {
		return viaFloat64(math.Sin, x)
	}
	sin, _ := Sincos(x)
	return sin
}

// Cos returns the cosine of x radians, within 2 ULPs for every x.
func Cos(x float32) float32 {
	if !kernel.OnGPU() {
		return viaFloat64(math.Cos, x)
	}
	_, cos := Sincos(x)
	return cos
}

// Tan returns the tangent of x radians, within 3 ULPs for every x.
func Tan(x float32) float32 {
	if !kernel.OnGPU() {
		return viaFloat64(math.Tan, x)
	}
	r, q := reduceAngle(x)
	z := r * r
	tan := FMA(z*poly6(z, 0.33333114, 0.13339914, 0.053318843, 0.024760565, 0.002589146, 0.009699899), r, r)
	if q&1 != 0 {
		return intrinsic.FlushedRcp(-tan)
	}
	return tan
}

// SincosPi returns the sine and cosine of πx, each within 1 ULP. It is faster
// than Sincos, and exact at multiples of ½, where a zero may have either sign.
func SincosPi(x float32) (sin, cos float32) {
	if Abs(x) >= 0x1p24 {
		x *= 0 // an even integer, or NaN from an infinity
	}
	j := RoundToEven(x + x)
	r, q := FMA(j, -0.5, x), uint32(int32(j))
	if !kernel.OnGPU() {
		s, c := math.Sincos(math.Pi * float64(r))
		return turn(float32(s), float32(c), q)
	}
	z := r * r
	sin = FMA(r, math.Pi, r*poly4(z, -9.707897e-08, -5.167708, 2.5497713, -0.58912045))
	cos = poly5(z, 1, -4.934802, 4.0586963, -1.3347341, 0.22871089)
	return turn(sin, cos, q)
}

package math32

import (
	"math"

	"github.com/gouda-gpu/gouda/internal/intrinsic"
	"github.com/gouda-gpu/gouda/kernel"
)

const (
	signBit      = 1 << 31
	infBits      = 0xff << 23
	exponentBits = signBit | infBits // with the sign, so that they hold a negative exponent too
	minNormal    = 0x1p-126
)

func bits(x float32) uint32     { return math.Float32bits(x) }
func fromBits(b uint32) float32 { return math.Float32frombits(b) }

// viaFloat64 is how the CPU computes most functions.
func viaFloat64(f func(float64) float64, x float32) float32 { return float32(f(float64(x))) }

// Inf returns +Inf if sign >= 0, and -Inf otherwise.
func Inf(sign int) float32 {
	if sign < 0 {
		return fromBits(signBit | infBits)
	}
	return fromBits(infBits)
}

// NaN returns a value that is not a number.
func NaN() float32 { return fromBits(infBits | 1<<22) }

// IsNaN reports whether x is not a number.
func IsNaN(x float32) bool { return x != x }

// IsInf reports whether x is an infinity of the given sign; 0 accepts both.
func IsInf(x float32, sign int) bool {
	return sign >= 0 && x > math.MaxFloat32 || sign <= 0 && x < -math.MaxFloat32
}

// Signbit reports whether x is negative or -0.
func Signbit(x float32) bool { return int32(bits(x)) < 0 }

// Copysign returns the magnitude of x with the sign of sign.
func Copysign(x, sign float32) float32 { return fromBits(bits(x)&^signBit | bits(sign)&signBit) }

// Abs returns |x|.
func Abs(x float32) float32 {
	if kernel.OnGPU() {
		return float32(math.Abs(float64(x))) // one instruction, which the optimiser understands
	}
	return fromBits(bits(x) &^ signBit)
}

// Floor returns the greatest integer that is at most x.
func Floor(x float32) float32 { return float32(math.Floor(float64(x))) }

// Ceil returns the least integer that is at least x.
func Ceil(x float32) float32 { return float32(math.Ceil(float64(x))) }

// Trunc returns x without its fraction.
func Trunc(x float32) float32 { return float32(math.Trunc(float64(x))) }

// RoundToEven returns the integer nearest x, ties to even.
func RoundToEven(x float32) float32 { return float32(math.RoundToEven(float64(x))) }

// Round returns the integer nearest x, ties away from zero.
func Round(x float32) float32 {
	const belowHalf = 0.5 - 0x1p-25 // adding 0.5 would carry this very number up to 1
	return Trunc(float32(x) + Copysign(belowHalf, x))
}

// FMA returns x*y + z, rounded once, in a strict kernel too.
func FMA(x, y, z float32) float32 {
	if kernel.OnGPU() {
		return intrinsic.FMA(x, y, z)
	}
	// The product is exact in float64. Rounding the sum to odd there keeps the
	// second rounding, to float32, from mistaking it for a tie.
	product := float64(float64(x) * float64(y))
	sum := product + float64(z)
	fromZ := sum - product
	lost := (product - (sum - fromZ)) + (float64(z) - fromZ)
	b := math.Float64bits(sum)
	if (lost < 0 || lost > 0) && b&1 == 0 {
		if b++; (lost < 0) != (sum < 0) {
			b -= 2
		}
	}
	return float32(math.Float64frombits(b))
}

package math32

import (
	"math"

	"github.com/gouda-gpu/gouda/internal/intrinsic"
	"github.com/gouda-gpu/gouda/kernel"
)

// Sqrt returns √x, correctly rounded.
func Sqrt(x float32) float32 {
	if kernel.OnGPU() {
		return intrinsic.Sqrt(x)
	}
	return float32(math.Sqrt(float64(x)))
}

// Rsqrt returns 1/√x, within 2 ULPs.
func Rsqrt(x float32) float32 {
	if kernel.OnGPU() {
		// Spelt out, so that the compiler can drop it where x is known to be normal.
		subnormal := Abs(x) < 0x1p-126
		if subnormal {
			x *= 0x1p24
		}
		y := intrinsic.FlushedRsqrt(x)
		if subnormal {
			y *= 0x1p12
		}
		return y
	}
	return float32(1 / math.Sqrt(float64(x)))
}

// Cbrt returns the cube root of x, within 1 ULP.
func Cbrt(x float32) float32 {
	if !kernel.OnGPU() {
		return viaFloat64(math.Cbrt, x)
	}
	a := Abs(x)
	if !isPositiveFinite(a) {
		return x
	}
	third := intrinsic.Log2(a) * (1.0 / 3)
	y := intrinsic.FlushedExp2(third)
	// One step of Newton's method, in which no power of y can overflow.
	y = FMA(FMA(intrinsic.FlushedRcp(y*y), a, -y), 1.0/3, y)
	return Copysign(y, x)
}

// Hypot returns √(x² + y²) without needless overflow or underflow, within 1 ULP.
func Hypot(x, y float32) float32 {
	if !kernel.OnGPU() {
		return float32(math.Hypot(float64(x), float64(y)))
	}
	if IsInf(x, 0) || IsInf(y, 0) {
		return Inf(1)
	}
	x, y = Abs(x), Abs(y)
	large, small := max(bits(x), bits(y)), min(bits(x), bits(y))
	// Keeping the exponent's top bits alone makes both scales normal numbers.
	exponent := large & (0xfc << 23)
	down, up := fromBits(253<<23-exponent), fromBits(exponent+1<<23)
	x, y = fromBits(large)*down, fromBits(small)*down
	return Sqrt(FMA(x, x, y*y)) * up
}

// Pow returns xʸ, within 3 ULPs.
func Pow(x, y float32) float32 {
	if !kernel.OnGPU() {
		return float32(math.Pow(float64(x), float64(y)))
	}
	a := Abs(x)
	p := powPositive(a, y)
	if isPositiveFinite(x) && Abs(y) <= math.MaxFloat32 {
		return p
	}
	switch {
	case y == 0 || x == 1 || x == -1 && IsInf(y, 0):
		return 1
	case IsNaN(x) || IsNaN(y):
		return NaN()
	case !isPositiveFinite(a) || IsInf(y, 0):
		p = 0
		if a > 1 == (y > 0) {
			p = Inf(1)
		}
	case Trunc(y) != y:
		return NaN()
	}
	if isOdd := Abs(FMA(Trunc(0.5*y), -2, y)) == 1; isOdd {
		return Copysign(p, x)
	}
	return p
}

func powPositive(x, y float32) float32 {
	hi, lo := log2InTwoParts(x)
	w := float32(y * hi)
	rest := FMA(y, lo, FMA(y, hi, -w))
	if Abs(w) > 160 {
		rest = 0 // the result is 0 or Inf, and rest perhaps NaN
	}
	j, power := nearestPower(w, 1)
	return intrinsic.FlushedExp2((w-j)+rest) * power
}

// log2InTwoParts returns log₂x to some 30 bits, from the series in s = 2f/(2+f).
func log2InTwoParts(x float32) (hi, lo float32) {
	f, e := splitLog(x)
	inverse := intrinsic.FlushedRcp(FMA(f, 0.5, 1))
	s := float32(f * inverse)
	sLo := FMA(-0.5*s, f, f-s) * inverse
	z := s * s
	tail := z * poly4(z, 0.12022459, 0.018033713, 0.003218182, 0.00065720605)
	first := FMA(s, log2eHi, e)
	rest := FMA(s, log2eLo, FMA(s, log2eHi, e-first))
	rest = FMA(tail, s, FMA(sLo, FMA(tail, 3, log2eHi), rest))
	hi = first + rest
	return hi, rest - (hi - first)
}

package math32

import (
	"math"

	"github.com/gouda-gpu/gouda/internal/intrinsic"
	"github.com/gouda-gpu/gouda/kernel"
)

const sqrtHalfBits = 0x3f3504f3

// splitLog returns f and e such that a positive, finite x is (1+f) × 2ᵉ, with
// 1+f in [√½, √2).
func splitLog(x float32) (f, e float32) {
	if x < minNormal {
		x, e = x*0x1p23, -23
	}
	exponent := (bits(x) - sqrtHalfBits) & exponentBits
	return fromBits(bits(x)-exponent) - 1, FMA(float32(int32(exponent)), 0x1p-23, e)
}

// logTail returns (log(1+f) - f) / f.
func logTail(f float32) float32 {
	return f * poly9(f, -0.49999988, 0.33333325, -0.25001603, 0.20002007, -0.16608669,
		0.14180939, -0.13245271, 0.12910919, -0.07624555)
}

func isPositiveFinite(x float32) bool { return bits(x)-1 < infBits-1 }

// orSpecialLog returns y, or where x has no finite logarithm, what every base gives.
func orSpecialLog(x, y float32) float32 {
	if !isPositiveFinite(x) {
		// Scaled, a negative subnormal number is not taken for -0.
		return intrinsic.FlushedLog2(x * 0x1p23)
	}
	return y
}

// Log returns the natural logarithm of x, within 1 ULP.
func Log(x float32) float32 {
	if !kernel.OnGPU() {
		return viaFloat64(math.Log, x)
	}
	f, e := splitLog(x)
	return orSpecialLog(x, FMA(e, math.Ln2, FMA(logTail(f), f, f)))
}

// Log2 returns the binary logarithm of x, within 1 ULP.
func Log2(x float32) float32 {
	if !kernel.OnGPU() {
		return viaFloat64(math.Log2, x)
	}
	f, e := splitLog(x)
	return orSpecialLog(x, e+FMA(f, log2eHi, f*FMA(logTail(f), log2eHi, log2eLo)))
}

// Log10 returns the decimal logarithm of x, within 2 ULPs.
func Log10(x float32) float32 {
	if !kernel.OnGPU() {
		return viaFloat64(math.Log10, x)
	}
	const (
		log2Hi = 0x1.344136p-2
		log2Lo = math.Ln2/math.Ln10 - log2Hi
	)
	f, e := splitLog(x)
	return orSpecialLog(x, FMA(e, log2Hi, FMA(FMA(logTail(f), f, f), math.Log10E, e*log2Lo)))
}

// Log1p returns the natural logarithm of 1 + x, within 1 ULP.
func Log1p(x float32) float32 {
	if !kernel.OnGPU() {
		return viaFloat64(math.Log1p, x)
	}
	// The sum, being rounded, only chooses e. Then f = x/2ᵉ + (1/2ᵉ - 1), with
	// a factor of 4 to keep 1/2ᵉ normal.
	sum := float32(x) + 1
	exponent := (bits(sum) - sqrtHalfBits) & exponentBits
	f := fromBits(bits(x)-exponent) + FMA(fromBits(bits(4)-exponent), 0.25, -1)
	y := FMA(float32(int32(exponent)), math.Ln2*0x1p-23, FMA(logTail(f), f, f))
	return orSpecialLog(sum, Copysign(y, x))
}

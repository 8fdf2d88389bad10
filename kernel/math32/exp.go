package math32

import (
	"math"

	"github.com/gouda-gpu/gouda/internal/intrinsic"
	"github.com/gouda-gpu/gouda/kernel"
)

// Constants in two parts, the first exact in float32.
const (
	log2eHi = 0x1.715476p0
	log2eLo = math.Log2E - log2eHi
	ln2Hi   = 0x1.62e430p-1
	ln2Lo   = math.Ln2 - ln2Hi
)

// nearestPower returns the integer j in [-126,126] nearest x*scale, and 2ʲ.
// What lies past that range is left to the hardware's 2ˣ, which overflows and
// underflows by itself, so no caller needs a test for it.
func nearestPower(x, scale float32) (j, power float32) {
	shifted := FMA(intrinsic.SaturatedFMA(x, scale/252, 0.5), 252, integerShift+1)
	return shifted - (integerShift + 127), fromBits(bits(shifted) << 23)
}

// splitExp returns f and power such that eˣ = 2ᶠ × power.
func splitExp(x float32) (f, power float32) {
	j, power := nearestPower(x, log2eHi)
	return FMA(x, log2eLo, FMA(x, log2eHi, -j)), power
}

// Exp returns eˣ, within 2 ULPs.
func Exp(x float32) float32 {
	if !kernel.OnGPU() {
		return viaFloat64(math.Exp, x)
	}
	f, power := splitExp(x)
	return intrinsic.FlushedExp2(f) * power
}

// Exp2 returns 2ˣ, within 2 ULPs.
func Exp2(x float32) float32 {
	if !kernel.OnGPU() {
		return viaFloat64(math.Exp2, x)
	}
	return intrinsic.Exp2(x)
}

// Expm1 returns eˣ - 1, within 1 ULP.
func Expm1(x float32) float32 {
	if !kernel.OnGPU() {
		return viaFloat64(math.Expm1, x)
	}
	if x < -20 {
		x = -20
	}
	if x > 89 {
		x = 89
	}
	shifted := FMA(x, log2eHi, integerShift+126)
	j, halfPower := shifted-(integerShift+126), fromBits(bits(shifted)<<23)
	// Just above ln 2 / 2, taking j = 1 would lose a bit to cancellation.
	direct := Abs(x) < 0.41
	r := FMA(j, -ln2Lo, FMA(j, -ln2Hi, x))
	if direct {
		r = x
	}
	p := FMA(r*poly6(r, 0.5, 0.16666669, 0.04166643, 0.0083326, 0.0013938599, 0.00020385657), r, r)
	if direct {
		return Copysign(p, x)
	}
	return 2 * FMA(halfPower, p, halfPower-0.5)
}

// halfExp returns eˣ/2, even where eˣ overflows.
func halfExp(x float32) float32 {
	f, power := splitExp(x)
	return intrinsic.FlushedExp2(f) * (0.5 * power)
}

// Sinh returns the hyperbolic sine of x, within 3 ULPs.
func Sinh(x float32) float32 {
	if !kernel.OnGPU() {
		return viaFloat64(math.Sinh, x)
	}
	if Abs(x) < 1 {
		z := x * x
		return FMA(z*poly4(z, 0.16666667, 0.0083333105, 0.00019842896, 2.7822132e-06), x, x)
	}
	half := halfExp(Abs(x))
	return Copysign(FMA(intrinsic.FlushedRcp(half), -0.25, half), x)
}

// Cosh returns the hyperbolic cosine of x, within 2 ULPs.
func Cosh(x float32) float32 {
	if !kernel.OnGPU() {
		return viaFloat64(math.Cosh, x)
	}
	half := halfExp(Abs(x))
	return FMA(intrinsic.FlushedRcp(half), 0.25, half)
}

// Tanh returns the hyperbolic tangent of x, within 2 ULPs.
func Tanh(x float32) float32 {
	if !kernel.OnGPU() {
		return viaFloat64(math.Tanh, x)
	}
	a := Abs(x)
	z := a * a
	y := FMA(z*poly5(z, -0.3333328, 0.13331412, -0.053737376, 0.02063192, -0.005697376), a, a)
	if a >= 0.625 {
		y = FMA(intrinsic.FlushedRcp(intrinsic.FlushedExp2(a*(2*math.Log2E))+1), -2, 1)
	}
	return Copysign(y, x)
}

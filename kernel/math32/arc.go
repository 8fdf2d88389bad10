package math32

import (
	"math"

	"github.com/gouda-gpu/gouda/internal/intrinsic"
	"github.com/gouda-gpu/gouda/kernel"
)

// π/2 in two parts, the first exact in float32.
const (
	halfPiHi = 0x1.921fb6p0
	halfPiLo = math.Pi/2 - halfPiHi
)

// asinLimit is how far smallAsin reaches.
const asinLimit = 0.5625

func smallAsin(x float32) float32 {
	z := x * x
	return FMA(z*poly6(z, 0.16666631, 0.07502098, 0.0442322, 0.034010686, 0.0067429054, 0.047483426), x, x)
}

// halfAngle returns the sine of half the angle whose cosine is a.
func halfAngle(a float32) float32 {
	// One step of Newton's method corrects the hardware's root. The tiny term
	// keeps the root of 0 from being 0×Inf.
	z := FMA(a, -0.5, 0.5)
	inverse := intrinsic.FlushedRsqrt(z + 0x1p-100)
	root := z * inverse
	return FMA(FMA(-root, root, z), 0.5*inverse, root)
}

// Asin returns the arcsine of x in radians, within 1 ULP.
func Asin(x float32) float32 {
	if !kernel.OnGPU() {
		return viaFloat64(math.Asin, x)
	}
	a := Abs(x)
	steep := a > asinLimit
	if steep {
		a = halfAngle(a)
	}
	y := smallAsin(a)
	if steep {
		y = FMA(y, -2, halfPiHi) + halfPiLo
	}
	return Copysign(y, x)
}

// Acos returns the arccosine of x in radians, within 1 ULP.
func Acos(x float32) float32 {
	if !kernel.OnGPU() {
		return viaFloat64(math.Acos, x)
	}
	steep := Abs(x) > asinLimit
	sine := x
	if steep {
		sine = halfAngle(Abs(x))
	}
	y := smallAsin(sine)
	switch {
	case !steep:
		return halfPiHi - (y - halfPiLo)
	case x < 0:
		return FMA(y-halfPiLo, -2, 2*halfPiHi)
	}
	return 2 * y
}

// smallAtan is for 0 ≤ x ≤ 1.
func smallAtan(x float32) float32 {
	z := x * x
	return FMA(z*poly8(z, -0.33333153, 0.19993769, -0.14211024, 0.10665893,
		-0.075519934, 0.043209426, -0.01636652, 0.0029203598), x, x)
}

// Atan returns the arctangent of x in radians, within 2 ULPs.
func Atan(x float32) float32 {
	if !kernel.OnGPU() {
		return viaFloat64(math.Atan, x)
	}
	a := Abs(x)
	steep := a > 1
	if steep {
		a = intrinsic.FlushedRcp(a)
	}
	y := smallAtan(a)
	if steep {
		y = halfPiHi - y
	}
	return Copysign(y, x)
}

// Atan2 returns the angle of the point (x, y) in radians, within 2 ULPs.
func Atan2(y, x float32) float32 {
	if !kernel.OnGPU() {
		return Copysign(float32(math.Atan2(float64(y), float64(x))), y)
	}
	rise, run := Abs(y), Abs(x)
	steep := rise > run
	if steep {
		rise, run = run, rise
	}
	slope := rise / run
	if rise == run { // 0/0 and Inf/Inf among them
		slope = 1
		if run == 0 {
			slope = 0
		}
	}
	angle := smallAtan(slope)
	if steep {
		angle = halfPiHi - angle
	}
	if Signbit(x) {
		angle = 2*halfPiHi - angle
	}
	return Copysign(angle, y)
}

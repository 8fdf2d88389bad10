package math32

import (
	"math"

	"github.com/gouda-gpu/gouda/internal/intrinsic"
	"github.com/gouda-gpu/gouda/kernel"
)

// Erf returns the error function of x, within 1 ULP.
func Erf(x float32) float32 {
	if !kernel.OnGPU() {
		return viaFloat64(math.Erf, x)
	}
	a := Abs(x)
	z := a * a
	y := FMA(poly7(z, 0.12837917, -0.3761263, 0.11283618, -0.026855126, 0.005190734, -0.00080307614, 7.920368e-05), a, a)
	if a >= 1 {
		// The polynomial is log₂ erfc a. From 4 on, the result rounds to 1.
		past := fromBits(min(bits(a), bits(4))) - 1
		y = 1 - intrinsic.FlushedExp2(poly7(past, -2.6684167, -3.8072214, -1.2164017, -0.05969877,
			0.013946028, -0.0023767042, 0.00019547285))
	}
	return Copysign(y, x)
}

// Erfc returns 1 - Erf(x), within 6 ULPs however small that is.
func Erfc(x float32) float32 {
	if !kernel.OnGPU() {
		return viaFloat64(math.Erfc, x)
	}
	a := Abs(x)
	if a > 10.1 { // the result has underflowed
		a = 10.1
	}
	// erfc a = exp(-a²) × P(a/(a+2)) / (a+2), where a² is taken in two parts.
	inverse := intrinsic.FlushedRcp(a + 2)
	p := poly10(a*inverse, 2, -2.5135114, 0.9727562, 0.42632478, -0.21788758,
		-0.11323283, -0.16539863, 0.22163618, -0.020978155, -0.025579637)
	square := float32(a * a)
	f, power := splitExp(-square)
	f = FMA(FMA(a, a, -square), -log2eHi, f)
	y := p * inverse * intrinsic.FlushedExp2(f) * power
	if x < 0 {
		return 2 - y
	}
	return y
}

package math32

import (
	"math"

	"github.com/gouda-gpu/gouda/internal/intrinsic"
	"github.com/gouda-gpu/gouda/kernel"
)

// On the CPU each of these is its exact namesake. On the GPU they all treat
// subnormal arguments and results as zero.

// FastExp2 is Exp2, within 2 ULPs, for results that are not subnormal.
func FastExp2(x float32) float32 {
	if kernel.OnGPU() {
		return intrinsic.FlushedExp2(x)
	}
	return Exp2(x)
}

// FastExp is Exp, within 2 + 1.2|x| ULPs, for results that are not subnormal.
func FastExp(x float32) float32 {
	if kernel.OnGPU() {
		return intrinsic.FlushedExp2(x * math.Log2E)
	}
	return Exp(x)
}

// FastLog2 is Log2 for an x that is not subnormal. The error is at most 2⁻²¹
// for x in [½,2], and 3 ULPs elsewhere.
func FastLog2(x float32) float32 {
	if kernel.OnGPU() {
		return intrinsic.FlushedLog2(x)
	}
	return Log2(x)
}

// FastLog is Log, on the same terms as FastLog2.
func FastLog(x float32) float32 {
	if kernel.OnGPU() {
		return intrinsic.FlushedLog2(x) * math.Ln2
	}
	return Log(x)
}

// FastSin is Sin with an error of at most 2⁻²⁰ for x in [-π,π], which grows
// with |x| outside it.
func FastSin(x float32) float32 {
	if kernel.OnGPU() {
		return intrinsic.FlushedSin(x)
	}
	return Sin(x)
}

// FastCos is Cos, on the same terms as FastSin.
func FastCos(x float32) float32 {
	if kernel.OnGPU() {
		return intrinsic.FlushedCos(x)
	}
	return Cos(x)
}

// FastSqrt is Sqrt, within 1 ULP, for an x that is not subnormal.
func FastSqrt(x float32) float32 {
	if kernel.OnGPU() {
		return intrinsic.FlushedSqrt(x)
	}
	return Sqrt(x)
}

// FastRsqrt is Rsqrt, within 2 ULPs, for an x that is not subnormal.
func FastRsqrt(x float32) float32 {
	if kernel.OnGPU() {
		return intrinsic.FlushedRsqrt(x)
	}
	return Rsqrt(x)
}

// FastDiv is x/y, within 2 ULPs, for |y| in [2⁻¹²⁶, 2¹²⁶].
func FastDiv(x, y float32) float32 {
	if kernel.OnGPU() {
		return x * intrinsic.FlushedRcp(y)
	}
	return x / y
}

package kernel

import (
	"math"

	"github.com/gouda-gpu/gouda/internal/intrinsic"
)

// Float16 is an IEEE 754 binary16 number, for storage: compute in float32. It
// is a struct so that arithmetic on its bits does not compile; == compares them.
type Float16 struct{ Bits uint16 }

// NewFloat16 rounds x to the nearest Float16, ties to even.
func NewFloat16(x float32) Float16 {
	if OnGPU() {
		return Float16{uint16(intrinsic.HalfFromFloat32(x))}
	}
	bits := math.Float32bits(x)
	sign, abs := uint16(bits>>16)&0x8000, math.Float32frombits(bits&^(1<<31))
	switch {
	case abs != abs:
		return Float16{nan16}
	case abs >= 65520: // halfway from the largest Float16 to 2¹⁶
		return Float16{sign | 0x7c00}
	case abs < 0x1p-14:
		// The last place of a float32 near 0.5 is that of a subnormal Float16.
		return Float16{sign | uint16(math.Float32bits(abs+0.5))}
	}
	return Float16{sign | uint16(roundOff(math.Float32bits(abs)-(127-15)<<23, 13))}
}

// Float32 returns h exactly.
func (h Float16) Float32() float32 {
	if OnGPU() {
		return intrinsic.HalfToFloat32(uint32(h.Bits))
	}
	sign, rest := uint32(h.Bits&0x8000)<<16, uint32(h.Bits&0x7fff)
	switch {
	case rest >= 0x7c00:
		rest = rest<<13 | 0xff<<23
	case rest >= 0x0400:
		rest = rest<<13 + (127-15)<<23
	default:
		rest = math.Float32bits(float32(rest) * 0x1p-24)
	}
	return math.Float32frombits(sign | rest)
}

// BFloat16 is the upper half of a float32, for storage like [Float16].
type BFloat16 struct{ Bits uint16 }

// NewBFloat16 rounds x to the nearest BFloat16, ties to even.
func NewBFloat16(x float32) BFloat16 {
	if x != x {
		return BFloat16{nan16}
	}
	return BFloat16{uint16(roundOff(math.Float32bits(x), 16))}
}

// Float32 returns b exactly.
func (b BFloat16) Float32() float32 { return math.Float32frombits(uint32(b.Bits) << 16) }

// nan16 is a NaN in both formats, and the one that the GPU's conversion gives.
const nan16 = 0x7fff

// roundOff drops the low n bits of x, rounding to nearest, ties to even.
func roundOff(x uint32, n uint) uint32 { return (x + 1<<(n-1) - 1 + x>>n&1) >> n }

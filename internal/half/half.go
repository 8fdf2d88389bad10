// Package half converts between float32 and IEEE 754 binary16 on the CPU.
package half

import "math"

// NaN is the one that the GPU's conversion gives. It is a NaN in bfloat16 too.
const NaN = 0x7fff

// FromFloat32 rounds x to nearest, ties to even.
func FromFloat32(x float32) uint16 {
	bits := math.Float32bits(x)
	sign, abs := uint16(bits>>16)&0x8000, math.Float32frombits(bits&^(1<<31))
	switch {
	case abs != abs:
		return NaN
	case abs >= 65520: // halfway from the largest binary16 to 2¹⁶
		return sign | 0x7c00
	case abs < 0x1p-14:
		// The last place of a float32 near 0.5 is that of a subnormal binary16.
		return sign | uint16(math.Float32bits(abs+0.5))
	}
	return sign | uint16(RoundOff(math.Float32bits(abs)-(127-15)<<23, 13))
}

// ToFloat32 returns h exactly.
func ToFloat32(h uint16) float32 {
	sign, rest := uint32(h&0x8000)<<16, uint32(h&0x7fff)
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

// RoundOff drops the low n bits of x, rounding to nearest, ties to even.
func RoundOff(x uint32, n uint) uint32 { return (x + 1<<(n-1) - 1 + x>>n&1) >> n }

package ptxsim

import "math"

type kind uint8

const (
	kindBits kind = iota
	kindUnsigned
	kindSigned
	kindFloat
	kindPredicate
)

// A scalar is a PTX fundamental type. Values are held in the low bits of a uint64, the rest zero.
type scalar struct {
	kind kind
	bits int
}

var (
	pred = scalar{kindPredicate, 1}
	b32  = scalar{kindBits, 32}
	b64  = scalar{kindBits, 64}
	f16  = scalar{kindFloat, 16}
	f32  = scalar{kindFloat, 32}
	f64  = scalar{kindFloat, 64}
)

var scalars = map[string]scalar{
	"pred": pred, "f16": f16, "f32": f32, "f64": f64,
	"b8": {kindBits, 8}, "b16": {kindBits, 16}, "b32": b32, "b64": b64,
	"u8": {kindUnsigned, 8}, "u16": {kindUnsigned, 16}, "u32": {kindUnsigned, 32}, "u64": {kindUnsigned, 64},
	"s8": {kindSigned, 8}, "s16": {kindSigned, 16}, "s32": {kindSigned, 32}, "s64": {kindSigned, 64},
}

func lowBits(n int) uint64 { return 1<<n - 1 }

func boolBits(b bool) uint64 {
	if b {
		return 1
	}
	return 0
}

func (t scalar) mask() uint64    { return lowBits(t.bits) }
func (t scalar) signBit() uint64 { return 1 << (t.bits - 1) }
func (t scalar) signed() bool    { return t.kind == kindSigned }
func (t scalar) integer() bool   { return t.kind == kindSigned || t.kind == kindUnsigned }

// extend widens the low t.bits of v to 64 bits, by t's signedness.
func (t scalar) extend(v uint64) uint64 {
	spare := uint(64-t.bits) & 63
	if t.signed() {
		return uint64(int64(v<<spare) >> spare)
	}
	return v << spare >> spare
}

// less compares two integers.
func (t scalar) less(a, b uint64) bool {
	if t.signed() {
		return int64(t.extend(a)) < int64(t.extend(b))
	}
	return a < b
}

// float returns the exact value of a float's bits.
func (t scalar) float(v uint64) float64 {
	switch t.bits {
	case 32:
		return float64(math.Float32frombits(uint32(v)))
	case 64:
		return math.Float64frombits(v)
	}
	sign, exponent, fraction := 1-2*float64(v>>15&1), int(v>>10&31), float64(v&1023)
	switch {
	case exponent == 0:
		return sign * math.Ldexp(fraction, -24)
	case exponent < 31:
		return sign * math.Ldexp(1024+fraction, exponent-25)
	case fraction == 0:
		return sign * math.Inf(1)
	}
	return math.NaN()
}

// fractionBits returns the width of a float's stored significand.
func (t scalar) fractionBits() int {
	switch t.bits {
	case 16:
		return 10
	case 32:
		return 23
	}
	return 52
}

// infinity returns the bits of +Inf, which are also the mask of the exponent.
func (t scalar) infinity() uint64 { return t.mask() >> 1 &^ lowBits(t.fractionBits()) }

// flush turns a subnormal float into the zero of its sign.
func (t scalar) flush(v uint64) uint64 {
	if v&t.infinity() == 0 {
		return v & t.signBit()
	}
	return v
}

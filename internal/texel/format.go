package texel

import (
	"math"
	"unsafe"

	"github.com/gouda-gpu/gouda/internal/half"
)

// Kind is how a channel's bits are read.
type Kind uint8

// The kinds of channel.
const (
	Unsigned Kind = iota
	Signed
	Float
)

// Format is the type of a texel.
type Format struct {
	Kind           Kind
	Bits, Channels int // bits in each channel
}

// Bytes returns the size of a texel.
func (f Format) Bytes() int { return f.Bits / 8 * f.Channels }

// channel returns a channel of the texel that data starts with, widened to 32 bits of its Kind.
func (f Format) channel(data []byte, c int) uint32 {
	var raw uint32
	switch f.Bits {
	case 8:
		raw = uint32(data[c])
	case 16:
		raw = uint32(*(*uint16)(unsafe.Pointer(&data[2*c])))
	default:
		return *(*uint32)(unsafe.Pointer(&data[4*c]))
	}
	switch f.Kind {
	case Signed:
		return uint32(int32(raw) << (32 - f.Bits) >> (32 - f.Bits))
	case Float:
		return math.Float32bits(half.ToFloat32(uint16(raw)))
	}
	return raw
}

// limits returns the range of an integer channel.
func (f Format) limits() (lo, hi float64) {
	if f.Kind == Signed {
		return float64(int64(-1) << (f.Bits - 1)), float64(int64(1)<<(f.Bits-1) - 1)
	}
	return 0, float64(int64(1)<<f.Bits - 1)
}

// Nearest returns the channel, widened to 32 bits, that reads as nearly as can be as v.
func (f Format) Nearest(v float64, asInteger bool) uint32 {
	switch {
	case f.Kind == Float && f.Bits == 16:
		return math.Float32bits(half.ToFloat32(half.FromFloat32(float32(v))))
	case f.Kind == Float:
		return math.Float32bits(float32(v))
	case v != v:
		return 0
	}
	lo, hi := f.limits()
	if !asInteger {
		v, lo = v*hi, max(lo, -hi)
	}
	return uint32(int64(math.Round(min(max(v, lo), hi))))
}

// Read returns the bits that a kernel gets for a widened channel.
func (f Format) Read(channel uint32, asInteger bool) uint32 {
	if asInteger || f.Kind == Float {
		return channel
	}
	_, hi := f.limits()
	return math.Float32bits(float32(max(float64(int32(channel))/hi, -1)))
}

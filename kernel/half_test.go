package kernel_test

import (
	"math"
	"testing"

	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/internal/test/devtest"
	"github.com/gouda-gpu/gouda/kernel"
)

// A narrowFormat is Float16 or BFloat16, by its definition.
type narrowFormat struct {
	name         string
	fractionBits int
	round        func(float32) uint16
	widen        func(uint16) float32
}

var narrowFormats = []narrowFormat{
	{"Float16", 10, func(x float32) uint16 { return kernel.NewFloat16(x).Bits }, func(b uint16) float32 { return kernel.Float16{Bits: b}.Float32() }},
	{"BFloat16", 7, func(x float32) uint16 { return kernel.NewBFloat16(x).Bits }, func(b uint16) float32 { return kernel.BFloat16{Bits: b}.Float32() }},
}

func (f narrowFormat) infinity() uint16 { return 0x8000 - 1<<f.fractionBits }

// value returns the positive number with these bits, or for infinity the next power of 2.
func (f narrowFormat) value(bits uint16) float64 {
	exponent, fraction := int(bits>>f.fractionBits), int(bits)&(1<<f.fractionBits-1)
	if exponent > 0 {
		fraction |= 1 << f.fractionBits
	}
	bias := 1<<(14-f.fractionBits) - 1
	return math.Ldexp(float64(fraction), max(exponent, 1)-bias-f.fractionBits)
}

// cases yields each stride'th value, the tie above it, that tie's neighbours, and how each rounds.
func (f narrowFormat) cases(stride uint16, yield func(x float32, bits uint16)) {
	for b := (f.infinity() - 1) % stride; b < f.infinity(); b += stride {
		tie := float32((f.value(b) + f.value(b+1)) / 2)
		for i, x := range []float32{float32(f.value(b)), math.Nextafter32(tie, 0), tie, math.Nextafter32(tie, math.MaxFloat32)} {
			want := []uint16{b, b, b + b&1, b + 1}[i]
			yield(x, want)
			yield(-x, want|0x8000)
		}
	}
	yield(float32(math.Inf(-1)), f.infinity()|0x8000)
	yield(float32(math.NaN()), 0x7fff)
}

func TestNarrowFloatsRoundToNearestEven(t *testing.T) {
	for _, f := range narrowFormats {
		f.cases(1, func(x float32, want uint16) {
			if got := f.round(x); got != want {
				t.Fatalf("%s of %x: got %#x, want %#x", f.name, x, got, want)
			}
		})
		for b := range f.infinity() {
			if got := f.widen(b | 0x8000); float64(got) != -f.value(b) || !math.Signbit(float64(got)) {
				t.Fatalf("%s %#x: got %x, want %x", f.name, b, got, -f.value(b))
			}
		}
		if inf, nan := f.widen(f.infinity()), f.widen(f.infinity()+1); !math.IsInf(float64(inf), 1) || nan == nan {
			t.Errorf("%s: got %v and %v, want +Inf and NaN", f.name, inf, nan)
		}
	}
}

type narrowed struct {
	half  kernel.Float16
	brain kernel.BFloat16
	back  [2]float32
}

func narrow(x float32) narrowed {
	h, b := kernel.NewFloat16(x), kernel.NewBFloat16(x)
	return narrowed{h, b, [2]float32{h.Float32(), b.Float32()}}
}

//gouda:kernel
func narrowAll(t kernel.Thread, x []float32, out []narrowed) {
	for i := range t.Range(len(x)) {
		out[i] = narrow(x[i])
	}
}

func TestKernelsConvertNarrowFloatsAsTheHostDoes(t *testing.T) {
	var x []float32
	for _, f := range narrowFormats {
		f.cases(37, func(v float32, _ uint16) { x = append(x, v) })
	}
	devtest.Each(t, func(t *testing.T, dev *cuda.Device) {
		s := dev.Stream()
		out := zeros[narrowed](t, s, len(x))
		check(t, launchNarrowAll(s, cuda.Over(len(x)), upload(t, s, x), out))
		for i, got := range download(t, s, out) {
			want := narrow(x[i])
			if x[i] != x[i] && got.back[0] != got.back[0] && got.back[1] != got.back[1] {
				continue
			}
			if got != want {
				t.Fatalf("%x: got %+v, want %+v", x[i], got, want)
			}
		}
	})
}

package blind8

import (
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"

	h "github.com/gouda-gpu/gouda/bench/internal/harness"
	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/kernel"
	"github.com/gouda-gpu/gouda/kernel/math32"
)

const (
	leastExponent = -96 // keeps a cube's scale finite
	negabinary    = 0xaaaaaaaa
)

// bySequency lists a cube's coefficients from the smoothest to the roughest.
var bySequency = [64]int{
	0, 1, 4, 16, 5, 17, 20, 2, 8, 32, 21, 6, 9, 18, 24, 33, 36, 3, 12, 48, 22, 25, 37, 10, 34, 40, 7, 13, 19, 28, 49, 52,
	26, 38, 41, 23, 29, 53, 11, 14, 35, 44, 50, 56, 42, 27, 30, 39, 45, 54, 57, 15, 51, 60, 43, 46, 58, 31, 55, 61, 47, 59, 62, 63,
}

// A bitWriter fills out from the low bits up, and drops what does not fit.
type bitWriter struct {
	out     []uint64
	pending uint64
	count   int
}

// write appends v, which has n bits.
func (w *bitWriter) write(v uint64, n int) {
	w.pending |= v << w.count
	w.count += n
	if w.count >= 64 {
		if len(w.out) > 0 {
			w.out[0], w.out = w.pending, w.out[1:]
		}
		w.count -= 64
		w.pending = v >> (n - w.count)
	}
}

// lift decorrelates four values of a cube, a stride apart.
func lift(c *[64]int32, at, stride int) {
	x, y, z, w := c[at], c[at+stride], c[at+2*stride], c[at+3*stride]
	x = (x + w) >> 1
	w -= x
	z = (z + y) >> 1
	y -= z
	x = (x + z) >> 1
	z -= x
	w = (w + y) >> 1
	y -= w
	w += y >> 1
	y -= w >> 1
	c[at], c[at+stride], c[at+2*stride], c[at+3*stride] = x, y, z, w
}

// zfp compresses a simulation's field at a fixed rate, by ZFP's method. Each cube of 4³ values gets one exponent and is transformed.
// Its bit planes are then coded, from the top, until its words are full.
//
//gouda:kernel
func zfp(t kernel.Thread, out []uint64, field []float32, side, words int) {
	across := side / 4
	for cube := range t.Range(across * across * across) {
		x, y, z := cube%across*4, cube/across%across*4, cube/(across*across)*4
		var (
			values  [64]float32
			largest float32
		)
		for i := range values {
			values[i] = field[((z+i/16)*side+y+i/4%4)*side+x+i%4]
			largest = max(largest, math32.Abs(values[i]))
		}
		_, exponent := math.Frexp(float64(largest))
		exponent = max(exponent, leastExponent)
		scale := float32(math.Ldexp(1, 30-exponent))
		var fixed [64]int32
		for i, v := range values {
			fixed[i] = int32(v * scale)
		}
		for i := range 16 {
			lift(&fixed, 4*i, 1)
		}
		for i := range 16 {
			lift(&fixed, i/4*16+i%4, 4)
		}
		for i := range 16 {
			lift(&fixed, i, 16)
		}
		var coefficients [64]uint32
		for i, from := range bySequency {
			coefficients[i] = (uint32(fixed[from]) + negabinary) ^ negabinary
		}

		w := bitWriter{out: out[cube*words : (cube+1)*words]}
		w.write(uint64(exponent+127), 8)
		active := 0 // the coefficients up to the last that has had a one
		for k := 31; k >= 0 && len(w.out) > 0; k-- {
			var plane uint64
			for i, c := range coefficients {
				plane |= uint64(c>>k&1) << i
			}
			w.write(plane&(1<<active-1), active)
			for plane >>= active; plane != 0; {
				run := bits.TrailingZeros64(plane) + 1
				w.write(1, 1)
				w.write(1<<(run-1), run)
				plane, active = plane>>run, active+run
			}
			if active < 64 {
				w.write(0, 1)
			}
		}
		for len(w.out) > 0 {
			w.write(0, 64)
		}
	}
}

// plainZFP codes one cube, a bit at a time.
func plainZFP(values []float32, words int) []uint64 {
	_, exponent := math.Frexp(float64(max(slices.Max(values), -slices.Min(values))))
	fixed := [64]int32(h.Tabulate(64, func(i int) int32 { return int32(math.Ldexp(float64(values[i]), 30-exponent)) }))
	for stride := 1; stride < 64; stride *= 4 {
		for i := range fixed {
			if i/stride%4 == 0 {
				lift(&fixed, i, stride)
			}
		}
	}
	stream, done := h.Tabulate(8, func(k int) bool { return (exponent+127)>>k&1 == 1 }), 0
	for k := 31; k >= 0; k-- {
		plane := h.Tabulate(64, func(i int) bool { return ((uint32(fixed[bySequency[i]])+negabinary)^negabinary)>>k&1 == 1 })
		stream = append(stream, plane[:done]...)
		for done < 64 {
			next := slices.Index(plane[done:], true)
			if stream = append(stream, next >= 0); next < 0 {
				break
			}
			stream, done = append(stream, plane[done:done+next+1]...), done+next+1
		}
	}
	packed := make([]uint64, words)
	for i, set := range stream[:min(len(stream), 64*words)] {
		if set {
			packed[i/64] |= 1 << (i % 64)
		}
	}
	return packed
}

// The field is crossing waves, with a little noise.
func setupZFP(e *h.Env) h.Pair {
	const words = 8
	side := e.Size(384, 12)
	across := side / 4
	cubes := across * across * across
	wave := h.Tabulate(3*side, func(i int) float32 { return float32(math.Sin(0.07*float64(i)) + 0.3*math.Cos(0.23*float64(i))) })
	samples := h.Draw(e, side*side*side, func(i int, r *rand.Rand) float32 {
		x, y, z := i%side, i/side%side, i/(side*side)
		return wave[x+y]*wave[z] + wave[x+2*z]*wave[y] + 0.001*r.Float32()
	})
	out, field := h.Make[uint64](e, cubes*words), h.Upload(e, samples)
	return h.Pair{
		Go:   func() error { return launchZfp(e.Stream, cuda.Over(cubes), out, field, side, words) },
		Peer: e.TwinOver("zfp", cubes, out, field, across, words),
		Check: h.Answer[uint64]{Out: out, Plain: func() (want []uint64) {
			gathered := make([][]float32, cubes)
			for i, v := range samples {
				cube := (i/(side*side)/4*across+i/side%side/4)*across + i%side/4
				gathered[cube] = append(gathered[cube], v)
			}
			for _, values := range gathered {
				want = append(want, plainZFP(values, words)...)
			}
			return want
		}}.Check(e),
	}
}

package blind2

import (
	"math"

	h "github.com/gouda-gpu/gouda/bench/internal/harness"
	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/kernel"
	"github.com/gouda-gpu/gouda/kernel/math32"
)

// c1 to c7 are half the cosines of multiples of π/16.
const c1, c2, c3, c4, c5, c6, c7 = 0.49039264, 0.46193977, 0.41573481, 0.35355339, 0.27778512, 0.19134172, 0.09754516

var basis = [8][8]float32{
	{c4, c4, c4, c4, c4, c4, c4, c4},
	{c1, c3, c5, c7, -c7, -c5, -c3, -c1},
	{c2, c6, -c6, -c2, -c2, -c6, c6, c2},
	{c3, -c7, -c1, -c5, c5, c1, c7, -c3},
	{c4, -c4, -c4, c4, c4, -c4, -c4, c4},
	{c5, -c1, c7, c3, -c3, -c7, c1, -c5},
	{c6, -c2, c2, -c6, -c6, c2, -c2, c6},
	{c7, -c5, c3, -c1, c1, -c3, c5, -c7},
}

type coefficients [8][8]int16

// dct is JPEG's transform of each 8×8 pixels, and its quantisation. scale holds the reciprocals of the steps.
//
//gouda:kernel
func dct(t kernel.Thread, out []coefficients, pixels []byte, width, height int, scale [8][8]float32) {
	for bx, by := range t.Range2D(width/8, height/8) {
		var rows [8][8]float32
		for y := range 8 {
			line := pixels[(8*by+y)*width+8*bx:][:8]
			for u := range 8 {
				for x, p := range line {
					rows[y][u] += basis[u][x] * (float32(p) - 128)
				}
			}
		}
		block := &out[by*(width/8)+bx]
		for v := range 8 {
			for u := range 8 {
				var sum float32
				for y := range 8 {
					sum += basis[v][y] * rows[y][u]
				}
				block[v][u] = int16(math32.RoundToEven(sum * scale[v][u]))
			}
		}
	}
}

// nearlyEqual allows for rounding either way.
func nearlyEqual(a, b coefficients) bool {
	for k := range 64 {
		if d := a[k/8][k%8] - b[k/8][k%8]; d < -1 || d > 1 {
			return false
		}
	}
	return true
}

func setupDCT(e *h.Env) h.Pair {
	width, height := e.Size(8192, 24), e.Size(8192, 16)
	var scale [8][8]float32
	for k := range 64 {
		scale[k/8][k%8] = 1 / float32(2+k/8+2*(k%8))
	}
	out, pixels := h.Make[coefficients](e, width*height/64), h.Random[byte](e, width*height, 0, 256)
	return h.Pair{
		Go: func() error {
			return launchDct(e.Stream, cuda.Over2D(width/8, height/8), out, pixels, width, height, scale)
		},
		Peer: e.TwinOver2D("dct", width/8, height/8, out, pixels, width/8, height/8, scale),
		Check: h.Answer[coefficients]{Out: out, Same: nearlyEqual, Plain: func() []coefficients {
			pixels := h.Download(e, pixels)
			wave := func(u, x int) float64 {
				return math.Sqrt(float64(min(u+1, 2))/8) * math.Cos(float64((2*x+1)*u)*math.Pi/16)
			}
			return h.Tabulate(out.Len(), func(i int) (block coefficients) {
				corner := pixels[8*i/width*8*width+8*i%width:]
				for k := range 64 {
					var sum float64
					for p := range 64 {
						sum += (float64(corner[p/8*width+p%8]) - 128) * wave(k/8, p/8) * wave(k%8, p%8)
					}
					block[k/8][k%8] = int16(math.Round(sum * float64(scale[k/8][k%8])))
				}
				return block
			})
		}}.Check(e),
		Bytes: 3 * width * height,
	}
}

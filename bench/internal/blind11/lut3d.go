package blind11

import (
	"fmt"
	"image/color"
	"math"
	"math/rand/v2"
	"slices"

	h "github.com/gouda-gpu/gouda/bench/internal/harness"
	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/kernel"
)

// An rgb has channels from 0 to 1.
type rgb struct{ r, g, b float32 }

// An axis is how far a colour is along one edge of its cell, and that edge's stride in the table.
type axis struct {
	part   float32
	stride int
}

// lut3d grades a picture through a cube of colours by tetrahedral interpolation, as FFmpeg and OpenColorIO do.
// The tetrahedron's corners are on the path that crosses the cell along the axis of the greatest part first.
//
//gouda:kernel
func lut3d(t kernel.Thread, out, pixels []color.RGBA, table []rgb, side int) {
	scale := float32(side-1) / 255
	for i := range t.Range(len(pixels)) {
		p, corner := pixels[i], 0
		locate := func(channel uint8, stride int) axis {
			at := float32(channel) * scale
			whole := min(int(at), side-2)
			corner += whole * stride
			return axis{at - float32(whole), stride}
		}
		a, b, c := locate(p.R, side*side), locate(p.G, side), locate(p.B, 1)
		if a.part < b.part {
			a, b = b, a
		}
		if b.part < c.part {
			b, c = c, b
		}
		if a.part < b.part {
			a, b = b, a
		}
		var sum rgb
		add := func(at int, weight float32) {
			v := table[at]
			sum = rgb{sum.r + weight*v.r, sum.g + weight*v.g, sum.b + weight*v.b}
		}
		add(corner, 1-a.part)
		add(corner+a.stride, a.part-b.part)
		add(corner+a.stride+b.stride, b.part-c.part)
		add(corner+a.stride+b.stride+c.stride, c.part)
		out[i] = color.RGBA{R: toByte(sum.r), G: toByte(sum.g), B: toByte(sum.b), A: p.A}
	}
}

func toByte(v float32) uint8 { return uint8(min(max(v, 0), 1)*255 + 0.5) }

// The picture is slow waves of colour, with noise.
func setupLUT3D(e *h.Env) h.Pair {
	width, height, side := e.Size(8192, 16), e.Size(4096, 5), e.Size(33, 5)
	n, frequency := width*height, 20/float64(width)
	wave := h.Tabulate(2*width+height, func(i int) uint8 { return uint8(124.5 + 124*math.Sin(frequency*float64(i))) })
	picture := h.Draw(e, n, func(i int, r *rand.Rand) color.RGBA {
		x, y, noise := i%width, i/width, r.Uint32()
		return color.RGBA{R: wave[x+y] + uint8(noise&7), G: wave[x/2+2*y] + uint8(noise>>8&7), B: wave[2*x+y] + uint8(noise>>16&7), A: 255}
	})
	cube := h.Tabulate(side*side*side, func(i int) rgb {
		level := func(k int) float32 { return float32(math.Pow(float64(k%side)/float64(side-1), 0.8)) }
		r, g, b := level(i/side/side), level(i/side), level(i)
		return rgb{1.13*r - 0.11*g*b, 0.87*g + 0.12*r*b, 0.93*b + 0.09*r*g}
	})
	out, pixels, table := h.Make[color.RGBA](e, n), h.Upload(e, picture), h.Upload(e, cube)
	near := func(a, b uint8) bool { return max(a, b)-min(a, b) <= 1 }
	same := func(a, b color.RGBA) bool { return near(a.R, b.R) && near(a.G, b.G) && near(a.B, b.B) && a.A == b.A }
	return h.Pair{
		Go: func() error { return launchLut3d(e.Stream, cuda.Over(n), out, pixels, table, side) },
		Peer: e.Fastest([]int{1, 4}, func(each int) func() error {
			return e.TwinOver(fmt.Sprint("lut3d", each), n/each, out, pixels, table, side, float32(side-1)/255, n/each)
		}),
		Bytes: 8 * n,
		Check: h.Answer[color.RGBA]{Out: out, Same: same, Plain: func() []color.RGBA {
			return h.Tabulate(n, func(i int) color.RGBA {
				p := picture[i]
				at := h.Tabulate(3, func(k int) float64 { return float64([]uint8{p.R, p.G, p.B}[k]) * float64(side-1) / 255 })
				var r, g, b float64
				for node, v := range cube { // a node's weight is its hat function on the tetrahedral mesh
					d := []float64{0, at[0] - float64(node/side/side), at[1] - float64(node/side%side), at[2] - float64(node%side)}
					w := max(1-slices.Max(d)+slices.Min(d), 0)
					r, g, b = r+w*float64(v.r), g+w*float64(v.g), b+w*float64(v.b)
				}
				level := func(v float64) uint8 { return uint8(math.Round(255 * min(max(v, 0), 1))) }
				return color.RGBA{R: level(r), G: level(g), B: level(b), A: p.A}
			})
		}}.Check(e),
	}
}

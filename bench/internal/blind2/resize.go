package blind2

import (
	"fmt"

	h "github.com/gouda-gpu/gouda/bench/internal/harness"
	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/kernel"
	"github.com/gouda-gpu/gouda/kernel/math32"
)

type size struct{ width, height int }

// normal is what a network's input is shifted and scaled by, for each colour.
type normal struct{ mean, scale [3]float32 }

// nearest returns the two pixels between which the centre of pixel i falls, and how far it is towards the second.
func nearest(i int, ratio float32, n int) (lo, hi int, part float32) {
	at := max((float32(i)+0.5)*ratio-0.5, 0)
	lo = int(at)
	return lo, min(lo+1, n-1), at - float32(lo)
}

func lerp(a, b, part float32) float32 { return a + (b-a)*part }

// resize prepares a photograph for a network: it scales interleaved bytes bilinearly, to three normalised planes.
//
//gouda:kernel
func resize(t kernel.Thread, dst []float32, src []byte, to, from size, norm normal) {
	for x, y := range t.Range2D(to.width, to.height) {
		left, right, fx := nearest(x, float32(from.width)/float32(to.width), from.width)
		top, bottom, fy := nearest(y, float32(from.height)/float32(to.height), from.height)
		for c := range 3 {
			pixel := func(x, y int) float32 { return float32(src[3*(y*from.width+x)+c]) }
			v := lerp(lerp(pixel(left, top), pixel(right, top), fx), lerp(pixel(left, bottom), pixel(right, bottom), fx), fy)
			dst[(c*to.height+y)*to.width+x] = (v - norm.mean[c]) * norm.scale[c]
		}
	}
}

func setupResize(e *h.Env) h.Pair {
	from, to := size{e.Size(7680, 30), e.Size(4320, 9)}, size{e.Size(5120, 20), e.Size(2880, 6)}
	norm, plane := normal{[3]float32{124, 116, 104}, [3]float32{1 / 58.4, 1 / 57.1, 1 / 57.4}}, to.width*to.height
	dst, src := h.Make[float32](e, 3*plane), h.Random[byte](e, 3*from.width*from.height, 0, 256)
	return h.Pair{
		Go: func() error {
			return launchResize(e.Stream, cuda.Over2D(to.width, to.height), dst, src, to, from, norm)
		},
		Peer: e.Fastest([]int{2, 4}, func(pixels int) func() error {
			return e.TwinOver2D(fmt.Sprint("resize", pixels), to.width/pixels, to.height, dst, src, to.width, to.height, from.width, from.height, norm)
		}),
		Check: h.Answer[float32]{Out: dst, Same: h.Within[float32](1e-5, 1), Plain: func() []float32 {
			src := h.Download(e, src)
			tent := func(from, to int) float32 { return max(1-math32.Abs(float32(from)-1.5*float32(to)-0.25), 0) }
			return h.Tabulate(3*plane, func(i int) (v float32) {
				c := i / plane
				for k := range len(src) / 3 {
					v += float32(src[3*k+c]) * tent(k%from.width, i%to.width) * tent(k/from.width, i%plane/to.width)
				}
				return (v - norm.mean[c]) * norm.scale[c]
			})
		}}.Check(e),
		Bytes: src.Len() + 4*dst.Len(),
	}
}

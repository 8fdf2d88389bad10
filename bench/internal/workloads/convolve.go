package workloads

import (
	h "github.com/gouda-gpu/gouda/bench/internal/harness"
	"github.com/gouda-gpu/gouda/kernel"
)

// convolve applies a square filter of any radius, and repeats the image's edge.
//
//gouda:kernel
func convolve(t kernel.Thread, dst, src, filter []float32, w, h, radius int) {
	side := 2*radius + 1
	for x, y := range t.Range2D(w, h) {
		var sum float32
		for dy := -radius; dy <= radius; dy++ {
			for dx := -radius; dx <= radius; dx++ {
				sum += src[clamp(y+dy, h)*w+clamp(x+dx, w)] * filter[(dy+radius)*side+dx+radius]
			}
		}
		dst[y*w+x] = sum
	}
}

func setupConvolve(e *h.Env) h.Pair {
	width, height, radius := e.Size(4096, 21), e.Size(4096, 10), 4
	side := 2*radius + 1
	dst, src, filter, grid := h.Make[float32](e, width*height), h.Random[float32](e, width*height, 0, 1), h.Random[float32](e, side*side, 0, 1), h.Image(width, height)
	return h.Pair{
		Go:   func() error { return launchConvolve(e.Stream, grid, dst, src, filter, width, height, radius) },
		Peer: e.Twin("convolve", grid, dst, src, filter, width, height, radius),
		Check: h.Answer[float32]{Out: dst, Same: h.Within[float32](1e-5, 1), Plain: func() []float32 {
			pixels, taps := h.Download(e, src), h.Download(e, filter)
			return h.Tabulate(width*height, func(i int) (sum float32) {
				for k, tap := range taps {
					sum += tap * pixels[clamp(i/width+k/side-radius, height)*width+clamp(i%width+k%side-radius, width)]
				}
				return sum
			})
		}}.Check(e),
	}
}

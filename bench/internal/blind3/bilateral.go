package blind3

import (
	"math"

	h "github.com/gouda-gpu/gouda/bench/internal/harness"
	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/kernel"
	"github.com/gouda-gpu/gouda/kernel/math32"
)

// bilateral smooths an image and keeps its edges: a neighbour counts for less the further it is, in place and in value.
//
//gouda:kernel
func bilateral(t kernel.Thread, dst, src []float32, width, height, radius int, byPlace, byValue float32) {
	for x, y := range t.Range2D(width, height) {
		centre := src[y*width+x]
		var sum, total float32
		for j := max(y-radius, 0); j <= min(y+radius, height-1); j++ {
			for i := max(x-radius, 0); i <= min(x+radius, width-1); i++ {
				v := src[j*width+i]
				far := float32((i-x)*(i-x) + (j-y)*(j-y))
				weight := math32.Exp(-far*byPlace - (v-centre)*(v-centre)*byValue)
				sum += weight * v
				total += weight
			}
		}
		dst[y*width+x] = sum / total
	}
}

func setupBilateral(e *h.Env) h.Pair {
	const radius, byPlace, byValue = 3, float32(0.125), float32(12)
	width, height := e.Size(4096, 13), e.Size(2048, 8)
	dst, src := h.Make[float32](e, width*height), h.Random[float32](e, width*height, 0, 1)
	return h.Pair{
		Go: func() error {
			return launchBilateral(e.Stream, cuda.Over2D(width, height), dst, src, width, height, radius, byPlace, byValue)
		},
		Peer: e.TwinOver2D("bilateral", width, height, dst, src, width, height, radius, byPlace, byValue),
		Check: h.Answer[float32]{Out: dst, Same: h.Within[float32](1e-5, 1), Plain: func() []float32 {
			src := h.Download(e, src)
			bell := func(d, sharpness float32) float64 { return math.Exp(-float64(d * d * sharpness)) }
			return h.Tabulate(len(src), func(i int) float32 {
				var sum, total float64
				for k, v := range src {
					if dx, dy := k%width-i%width, k/width-i/width; max(dx, -dx, dy, -dy) <= radius {
						weight := bell(float32(dx), byPlace) * bell(float32(dy), byPlace) * bell(v-src[i], byValue)
						sum, total = sum+weight*float64(v), total+weight
					}
				}
				return float32(sum / total)
			})
		}}.Check(e),
	}
}

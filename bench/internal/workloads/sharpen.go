package workloads

import (
	"math/rand/v2"

	h "github.com/gouda-gpu/gouda/bench/internal/harness"
	"github.com/gouda-gpu/gouda/kernel"
)

type rgba struct{ r, g, b, a uint8 }

func sharp(centre, n, s, e, w uint8) uint8 {
	return uint8(min(max(5*int(centre)-int(n)-int(s)-int(e)-int(w), 0), 255))
}

// sharpen applies a five-point filter to each colour, and keeps alpha.
//
//gouda:kernel
func sharpen(t kernel.Thread, dst, src []rgba, width, height int) {
	for x, y := range t.Range2D(width, height) {
		c := src[y*width+x]
		n, s := src[max(y-1, 0)*width+x], src[min(y+1, height-1)*width+x]
		w, e := src[y*width+max(x-1, 0)], src[y*width+min(x+1, width-1)]
		dst[y*width+x] = rgba{sharp(c.r, n.r, s.r, e.r, w.r), sharp(c.g, n.g, s.g, e.g, w.g), sharp(c.b, n.b, s.b, e.b, w.b), c.a}
	}
}

func setupSharpen(e *h.Env) h.Pair {
	width, height := e.Size(8192, 37), e.Size(8192, 11)
	src := h.RandomOf(e, width*height, func(r *rand.Rand) rgba {
		v := r.Uint32()
		return rgba{uint8(v), uint8(v >> 8), uint8(v >> 16), uint8(v >> 24)}
	})
	dst, grid := h.Make[rgba](e, width*height), h.Image(width, height)
	return h.Pair{
		Go:   func() error { return launchSharpen(e.Stream, grid, dst, src, width, height) },
		Peer: e.Twin("sharpen", grid, dst, src, width, height),
		Check: h.Answer[rgba]{Out: dst, Plain: func() []rgba {
			pixels := h.Download(e, src)
			return h.Tabulate(width*height, func(i int) rgba {
				r, g, b := 5*int(pixels[i].r), 5*int(pixels[i].g), 5*int(pixels[i].b)
				for _, d := range [][2]int{{-1, 0}, {1, 0}, {0, -1}, {0, 1}} {
					p := pixels[clamp(i/width+d[1], height)*width+clamp(i%width+d[0], width)]
					r, g, b = r-int(p.r), g-int(p.g), b-int(p.b)
				}
				return rgba{uint8(clamp(r, 256)), uint8(clamp(g, 256)), uint8(clamp(b, 256)), pixels[i].a}
			})
		}}.Check(e),
	}
}

package blind1

import (
	"image/color"

	h "github.com/gouda-gpu/gouda/bench/internal/harness"
	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/kernel"
)

func saturate(v int) uint8 { return uint8(min(max(v, 0), 255)) }

// nv12 converts a video decoder's frame by BT.601. Each 2×2 pixels share two bytes of chroma.
//
//gouda:kernel
func nv12(t kernel.Thread, dst []color.RGBA, luma, chroma []byte, width, height int) {
	for x, y := range t.Range2D(width, height) {
		at := y/2*width + x/2*2
		l := 298*(int(luma[y*width+x])-16) + 128
		u, v := int(chroma[at])-128, int(chroma[at+1])-128
		dst[y*width+x] = color.RGBA{
			R: saturate((l + 409*v) >> 8),
			G: saturate((l - 100*u - 208*v) >> 8),
			B: saturate((l + 516*u) >> 8),
			A: 255,
		}
	}
}

func setupNV12(e *h.Env) h.Pair {
	width, height := e.Size(8192, 36), e.Size(8192, 10)
	n := width * height
	dst, luma, chroma := h.Make[color.RGBA](e, n), h.Random[byte](e, n, 16, 236), h.Random[byte](e, n/2, 16, 241)
	return h.Pair{
		Go: func() error {
			return launchNv12(e.Stream, cuda.Over2D(width, height), dst, luma, chroma, width, height)
		},
		Peer: e.TwinOver2D("nv12", width/4, height/2, dst, luma, chroma, width/4, height/2),
		Check: h.Answer[color.RGBA]{Out: dst, Plain: func() []color.RGBA {
			luma, chroma := h.Download(e, luma), h.Download(e, chroma)
			return h.Tabulate(n, func(i int) color.RGBA {
				uv := chroma[i/width/2*width+i%width&^1:]
				mix := func(u, v int) uint8 {
					return saturate((298*(int(luma[i])-16) + u*(int(uv[0])-128) + v*(int(uv[1])-128) + 128) / 256)
				}
				return color.RGBA{R: mix(0, 409), G: mix(-100, -208), B: mix(516, 0), A: 255}
			})
		}}.Check(e),
		Bytes: 11 * n / 2,
	}
}

package blind7

import (
	"fmt"
	"math"
	"math/rand/v2"

	h "github.com/gouda-gpu/gouda/bench/internal/harness"
	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/kernel"
)

const (
	bins    = 7 // along each side of a box
	samples = 2 // along each side of a bin
)

// A box is a region of one image of the batch, in the pixels of its features.
type box struct {
	image                    int32
	left, top, right, bottom float32
}

// bilinear samples a plane, and repeats its edge.
func bilinear(plane []float32, width, height int, x, y float32) float32 {
	x, y = min(max(x, 0), float32(width-1)), min(max(y, 0), float32(height-1))
	x0, y0 := int(x), int(y)
	x1, y1 := min(x0+1, width-1), min(y0+1, height-1)
	dx, dy := x-float32(x0), y-float32(y0)
	return (1-dy)*((1-dx)*plane[y0*width+x0]+dx*plane[y0*width+x1]) + dy*((1-dx)*plane[y1*width+x0]+dx*plane[y1*width+x1])
}

// roiAlign pools the features under each box to a fixed size, as Mask R-CNN does. Each channel is a plane.
//
//gouda:kernel
func roiAlign(t kernel.Thread, out, features []float32, boxes []box, channels, width, height int) {
	for i := range t.Range(len(out)) {
		column, row, channel := i%bins, i/bins%bins, i/(bins*bins)%channels
		b := boxes[i/(bins*bins)/channels]
		plane := features[(int(b.image)*channels+channel)*width*height:]
		stepX, stepY := (b.right-b.left)/(bins*samples), (b.bottom-b.top)/(bins*samples)
		var sum float32
		for sy := range samples {
			for sx := range samples {
				x := b.left + (float32(column*samples+sx)+0.5)*stepX
				y := b.top + (float32(row*samples+sy)+0.5)*stepY
				sum += bilinear(plane, width, height, x, y)
			}
		}
		out[i] = sum / (samples * samples)
	}
}

func setupROIAlign(e *h.Env) h.Pair {
	const images = 4
	count, channels, width, height := e.Size(2048, 4), e.Size(256, 8), e.Size(152, 12), e.Size(100, 9)
	proposals := h.Draw(e, count, func(i int, r *rand.Rand) box {
		x, y := h.Uniform(r, 0, float32(width)), h.Uniform(r, 0, float32(height))
		rx, ry := h.Uniform(r, 3, 14), h.Uniform(r, 3, 14)
		return box{int32(i * images / count), max(x-rx, -0.5), max(y-ry, -0.5), min(x+rx, float32(width)), min(y+ry, float32(height))}
	})
	n := count * channels * bins * bins
	out, features, boxes := h.Make[float32](e, n), h.Random[float32](e, images*channels*width*height, 0, 1), h.Upload(e, proposals)
	return h.Pair{
		Go: func() error {
			return launchRoiAlign(e.Stream, cuda.Over(n), out, features, boxes, channels, width, height)
		},
		Peer: e.Fastest([]int{1, 4, 8}, func(each int) func() error {
			return e.TwinOver(fmt.Sprint("roiAlign", each), n/each, out, features, boxes, n/each, channels, width, height)
		}),
		Check: h.Answer[float32]{Out: out, Same: h.Within[float32](1e-4, 1), Plain: func() (want []float32) {
			all := h.Download(e, features)
			// weight is the share of a pixel in a bin, along one axis.
			weight := func(pixel, bin, size int, lo, hi float32) (w float64) {
				for s := range samples {
					at := float64(lo) + float64(hi-lo)*(float64(bin)+(float64(s)+0.5)/samples)/bins
					w += max(1-math.Abs(min(max(at, 0), float64(size-1))-float64(pixel)), 0) / samples
				}
				return w
			}
			for _, b := range proposals {
				for channel := range channels {
					for bin := range bins * bins {
						var sum float64
						for p, v := range all[(int(b.image)*channels+channel)*width*height:][:width*height] {
							sum += float64(v) * weight(p%width, bin%bins, width, b.left, b.right) * weight(p/width, bin/bins, height, b.top, b.bottom)
						}
						want = append(want, float32(sum))
					}
				}
			}
			return want
		}}.Check(e),
	}
}

package blind9

import (
	"fmt"
	"math"
	"math/rand/v2"

	h "github.com/gouda-gpu/gouda/bench/internal/harness"
	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/kernel"
	"github.com/gouda-gpu/gouda/kernel/math32"
)

const tapsPerLevel = 4

// A level is one map of a feature pyramid. start is its first pixel among the image's.
type level struct{ width, height, start int32 }

// A tap is a place to sample, in fractions of the picture's sides.
type tap struct{ x, y, weight float32 }

// deformable is the multi-scale deformable attention of Deformable DETR's encoder, where each of an image's pixels is a query.
// Each head of a query sums bilinear samples of every level, with zeros outside it.
//
//gouda:kernel
func deformable(t kernel.Thread, out, values []float32, taps []tap, levels []level, pixels, heads, channels int) {
	for i := range t.Range(len(out)) {
		channel, row := i%channels, i/channels
		head, image := row%heads, row/heads/pixels
		var sum float32
		for l, lv := range levels {
			width, height, first := int(lv.width), int(lv.height), image*pixels+int(lv.start)
			at := func(x, y int) float32 {
				if x < 0 || x >= width || y < 0 || y >= height {
					return 0
				}
				return values[((first+y*width+x)*heads+head)*channels+channel]
			}
			for k := range tapsPerLevel {
				p := taps[(row*len(levels)+l)*tapsPerLevel+k]
				x, y := p.x*float32(width)-0.5, p.y*float32(height)-0.5
				left, top := math32.Floor(x), math32.Floor(y)
				x0, y0, fx, fy := int(left), int(top), x-left, y-top
				upper := (1-fx)*at(x0, y0) + fx*at(x0+1, y0)
				lower := (1-fx)*at(x0, y0+1) + fx*at(x0+1, y0+1)
				sum += p.weight * ((1-fy)*upper + fy*lower)
			}
		}
		out[i] = sum
	}
}

// A query samples within a few pixels of itself on each level.
func setupDeformable(e *h.Env) h.Pair {
	const images = 2
	heads, channels := e.Size(8, 2), e.Size(32, 8)
	var pyramid []level
	var centres [][2]float32
	for l := range e.Size(4, 2) {
		side := e.Size(128, 2) >> l
		pyramid = append(pyramid, level{int32(side), int32(side), int32(len(centres))})
		for i := range side * side {
			centres = append(centres, [2]float32{(float32(i%side) + 0.5) / float32(side), (float32(i/side) + 0.5) / float32(side)})
		}
	}
	pixels, perRow, reach := len(centres), len(pyramid)*tapsPerLevel, float32(e.Size(4, 1))
	rows := images * pixels * heads
	places := h.Draw(e, rows*perRow, func(i int, r *rand.Rand) tap {
		centre, far := centres[i/perRow/heads%pixels], reach/float32(pyramid[i%perRow/tapsPerLevel].width)
		return tap{centre[0] + h.Uniform(r, -far, far), centre[1] + h.Uniform(r, -far, far), h.Uniform(r, 0, 2/float32(perRow))}
	})
	n := rows * channels
	out, values, taps, levels := h.Make[float32](e, n), h.Random[float32](e, n, -1, 1), h.Upload(e, places), h.Upload(e, pyramid)
	return h.Pair{
		Go: func() error {
			return launchDeformable(e.Stream, cuda.Over(n), out, values, taps, levels, pixels, heads, channels)
		},
		Peer: e.Fastest([]int{4, 8}, func(each int) func() error {
			return e.TwinOver(fmt.Sprint("deformable", each), n/each, out, values, taps, levels, len(pyramid), pixels, heads, channels/each, n/each)
		}),
		Check: h.Answer[float32]{Out: out, Same: h.Within[float32](1e-4, 1), Plain: func() []float32 {
			v, features := h.Download(e, values), heads*channels
			tent := func(place float32, pixel, side int) float64 {
				return max(1-math.Abs(float64(place)*float64(side)-0.5-float64(pixel)), 0)
			}
			return h.Tabulate(n, func(i int) float32 {
				var sum float64
				image := v[i/(pixels*features)*pixels*features:]
				for k, p := range places[i/channels*perRow:][:perRow] {
					lv := pyramid[k/tapsPerLevel]
					side := int(lv.width)
					for q := range side * side {
						sum += tent(p.x, q%side, side) * tent(p.y, q/side, side) * float64(p.weight*image[(int(lv.start)+q)*features+i%features])
					}
				}
				return float32(sum)
			})
		}}.Check(e),
	}
}

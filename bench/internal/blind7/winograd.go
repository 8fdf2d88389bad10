package blind7

import (
	"fmt"

	h "github.com/gouda-gpu/gouda/bench/internal/harness"
	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/kernel"
)

// transform multiplies d by the input matrix of Winograd's F(4, 3).
func transform(d [6]float32) [6]float32 {
	return [6]float32{
		4*d[0] - 5*d[2] + d[4],
		(d[4] - 4*d[2]) + (d[3] - 4*d[1]),
		(d[4] - 4*d[2]) - (d[3] - 4*d[1]),
		(d[4] - d[2]) + 2*(d[3]-d[1]),
		(d[4] - d[2]) - 2*(d[3]-d[1]),
		4*d[1] - 5*d[3] + d[5],
	}
}

// winograd is the first step of a fast 3×3 convolution. It turns overlapping 6×6 tiles, with zeros round the image, into 36
// matrices of tiles by channels. The axes of x are image, row, column and channel, and side is a multiple of 4.
//
//gouda:kernel
func winograd(t kernel.Thread, out, x []float32, images, side, channels int) {
	across := side / 4
	tiles := images * across * across
	for channel, tile := range t.Range2D(channels, tiles) {
		image, top, left := tile/(across*across), tile/across%across*4-1, tile%across*4-1
		var rows [6][6]float32
		for i := range rows {
			var d [6]float32
			for j := range d {
				if row, column := top+i, left+j; row >= 0 && row < side && column >= 0 && column < side {
					d[j] = x[((image*side+row)*side+column)*channels+channel]
				}
			}
			rows[i] = transform(d)
		}
		for j := range 6 {
			var d [6]float32
			for i := range d {
				d[i] = rows[i][j]
			}
			for i, v := range transform(d) {
				out[((i*6+j)*tiles+tile)*channels+channel] = v
			}
		}
	}
}

func setupWinograd(e *h.Env) h.Pair {
	images, side, channels := e.Size(64, 2), e.Size(56, 12), e.Size(256, 8)
	across := side / 4
	tiles := images * across * across
	out, x := h.Make[float32](e, 36*tiles*channels), h.Random[float32](e, images*side*side*channels, -1, 1)
	return h.Pair{
		Go: func() error {
			return launchWinograd(e.Stream, cuda.Over2D(channels, tiles), out, x, images, side, channels)
		},
		Peer: e.Fastest([]int{1, 2, 4}, func(each int) func() error {
			return e.TwinOver(fmt.Sprint("winograd", each), tiles*channels/each, out, x, tiles, side, channels/each)
		}),
		Bytes: 4 * (out.Len() + x.Len()),
		Check: h.Answer[float32]{Out: out, Same: h.Within[float32](1e-5, 10), Plain: func() []float32 {
			all := h.Download(e, x)
			b := [6][6]float64{{4, 0, -5, 0, 1, 0}, {0, -4, -4, 1, 1, 0}, {0, 4, -4, -1, 1, 0}, {0, -2, -1, 2, 1, 0}, {0, 2, -1, -2, 1, 0}, {0, 4, 0, -5, 0, 1}}
			return h.Tabulate(out.Len(), func(at int) float32 {
				matrix, tile, channel := at/channels/tiles, at/channels%tiles, at%channels
				var sum float64
				for p := range side * side {
					if i, j := p/side+1-tile/across%across*4, p%side+1-tile%across*4; min(i, j) >= 0 && max(i, j) < 6 {
						sum += b[matrix/6][i] * b[matrix%6][j] * float64(all[(tile/across/across*side*side+p)*channels+channel])
					}
				}
				return float32(sum)
			})
		}}.Check(e),
	}
}

package blind3

import (
	"github.com/gouda-gpu/gouda/array"
	h "github.com/gouda-gpu/gouda/bench/internal/harness"
	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/kernel"
)

// depthwise is MobileNet's convolution of each channel by itself, with zeros round the image, a bias and ReLU6.
// The axes are row, column and channel.
//
//gouda:kernel
func depthwise(t kernel.Thread, out, in, weights array.View[float32], bias []float32) {
	rows, cols := in.Dim(0), in.Dim(1)
	for c, pixel := range t.Range2D(in.Dim(2), rows*cols) {
		row, col := pixel/cols, pixel%cols
		sum := bias[c]
		for ky := range 3 {
			for kx := range 3 {
				if y, x := row+ky-1, col+kx-1; y >= 0 && y < rows && x >= 0 && x < cols {
					sum += *in.At(y, x, c) * *weights.At(ky, kx, c)
				}
			}
		}
		*out.At(row, col, c) = min(max(sum, 0), 6)
	}
}

func setupDepthwise(e *h.Env) h.Pair {
	rows, cols, channels := e.Size(512, 4), e.Size(512, 5), e.Size(144, 12)
	n := rows * cols * channels
	out, in, weights, bias := h.Make[float32](e, n), h.Random[float32](e, n, 0, 6), h.Random[float32](e, 9*channels, -1, 1), h.Random[float32](e, channels, -1, 1)
	to, from, filter := h.Shaped(e, out, rows, cols, channels), h.Shaped(e, in, rows, cols, channels), h.Shaped(e, weights, 3, 3, channels)
	return h.Pair{
		Go: func() error {
			return launchDepthwise(e.Stream, cuda.Over2D(channels, rows*cols), to, from, filter, bias)
		},
		Peer: e.TwinOver2D("depthwise", cols*channels/4, rows, out, in, weights, bias, rows, cols, channels/4),
		Check: h.Answer[float32]{Out: out, Same: h.Within[float32](1e-5, 1), Plain: func() []float32 {
			in, weights, bias := h.Download(e, in), h.Download(e, weights), h.Download(e, bias)
			return h.Tabulate(n, func(i int) float32 {
				c, p := i%channels, i/channels
				sum := bias[c]
				for q := range rows * cols {
					if dy, dx := q/cols-p/cols, q%cols-p%cols; max(dy, -dy, dx, -dx) <= 1 {
						sum += in[q*channels+c] * weights[(4+3*dy+dx)*channels+c]
					}
				}
				return min(max(sum, 0), 6)
			})
		}}.Check(e),
		Bytes: 8 * n,
	}
}

package workloads

import (
	"math"

	h "github.com/gouda-gpu/gouda/bench/internal/harness"
	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/kernel"
	"github.com/gouda-gpu/gouda/kernel/math32"
)

// layernorm is llm.c's with a warp for each row. A lane takes 4 columns at a time.
//
//gouda:kernel
func layernorm(t kernel.Thread, dst, src, weight, bias []float32, rows, cols int) {
	row := t.Global().X / kernel.WarpSize
	if row >= rows {
		return
	}
	x, y := src[row*cols:(row+1)*cols], dst[row*cols:(row+1)*cols]
	var sum, squares float32
	for i := 4 * t.Lane(); i < cols; i += 4 * kernel.WarpSize {
		for j := range 4 {
			sum += x[i+j]
		}
	}
	mean := kernel.WarpReduce(t, sum, add) / float32(cols)
	for i := 4 * t.Lane(); i < cols; i += 4 * kernel.WarpSize {
		for j := range 4 {
			squares += (x[i+j] - mean) * (x[i+j] - mean)
		}
	}
	scale := math32.Rsqrt(kernel.WarpReduce(t, squares, add)/float32(cols) + 1e-5)
	for i := 4 * t.Lane(); i < cols; i += 4 * kernel.WarpSize {
		for j := range 4 {
			y[i+j] = (x[i+j]-mean)*scale*weight[i+j] + bias[i+j]
		}
	}
}

func setupLayernorm(e *h.Env) h.Pair {
	rows, cols := e.Size(65536, 5), e.Size(768, 200)
	dst, src, weight, bias, grid := h.Make[float32](e, rows*cols), h.Random[float32](e, rows*cols, -1, 2), h.Random[float32](e, cols, -1, 1), h.Random[float32](e, cols, -1, 1), cuda.Over(32*rows)
	return h.Pair{
		Go:   func() error { return launchLayernorm(e.Stream, grid, dst, src, weight, bias, rows, cols) },
		Peer: e.Twin("layernorm", grid, dst, src, weight, bias, rows, cols),
		Check: h.Answer[float32]{Out: dst, Same: h.Within[float32](1e-5, 1), Plain: func() []float32 {
			x, w, b := h.Download(e, src), h.Download(e, weight), h.Download(e, bias)
			return h.Tabulate(len(x), func(i int) float32 {
				var mean, square float64
				for _, v := range x[i/cols*cols:][:cols] {
					mean, square = mean+float64(v)/float64(cols), square+float64(v)*float64(v)/float64(cols)
				}
				return float32((float64(x[i])-mean)/math.Sqrt(square-mean*mean+1e-5))*w[i%cols] + b[i%cols]
			})
		}}.Check(e),
	}
}

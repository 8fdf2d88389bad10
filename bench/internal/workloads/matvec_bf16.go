package workloads

import (
	"math/rand/v2"

	h "github.com/gouda-gpu/gouda/bench/internal/harness"
	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/kernel"
)

// matvecBF16 has a warp for each row. A lane takes 8 columns at a time.
//
//gouda:kernel
func matvecBF16(t kernel.Thread, y []float32, w, x []kernel.BFloat16) {
	row, cols := t.Global().X/kernel.WarpSize, len(x)
	if row >= len(y) {
		return
	}
	var sum float32
	for i := 8 * t.Lane(); i < cols; i += 8 * kernel.WarpSize {
		for j := range 8 {
			sum += w[row*cols+i+j].Float32() * x[i+j].Float32()
		}
	}
	if sum = kernel.WarpReduce(t, sum, add); t.Lane() == 0 {
		y[row] = sum
	}
}

func setupMatvecBF16(e *h.Env) h.Pair {
	rows, cols := e.Size(32768, 5), e.Size(4096, 520)
	next := func(r *rand.Rand) kernel.BFloat16 { return kernel.NewBFloat16(h.Uniform(r, -1, 1)) }
	y, w, x, grid := h.Make[float32](e, rows), h.RandomOf(e, rows*cols, next), h.RandomOf(e, cols, next), cuda.Over(32*rows)
	return h.Pair{
		Go:   func() error { return launchMatvecBF16(e.Stream, grid, y, w, x) },
		Peer: e.Twin("matvecBF16", grid, y, w, x, rows, cols),
		Check: h.Answer[float32]{Out: y, Same: h.Within[float32](1e-4, 1), Plain: func() []float32 {
			matrix, vector := h.Download(e, w), h.Download(e, x)
			return h.Tabulate(rows, func(row int) (sum float32) {
				for i, v := range vector {
					sum += matrix[row*cols+i].Float32() * v.Float32()
				}
				return sum
			})
		}}.Check(e),
	}
}

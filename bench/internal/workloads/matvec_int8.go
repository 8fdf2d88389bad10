package workloads

import (
	"math/rand/v2"

	h "github.com/gouda-gpu/gouda/bench/internal/harness"
	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/kernel"
)

const group = 32 // int8 values that share a scale

// matvecInt8 is llama2.c's quantised product with a warp for each row. A lane takes 16 columns at a time.
//
//gouda:kernel
func matvecInt8(t kernel.Thread, y []float32, w, x []int8, wScale, xScale []float32) {
	row, cols := t.Global().X/kernel.WarpSize, len(x)
	if row >= len(y) {
		return
	}
	var sum float32
	for i := 16 * t.Lane(); i < cols; i += 16 * kernel.WarpSize {
		var dot int32
		for j := range 16 {
			dot += int32(w[row*cols+i+j]) * int32(x[i+j])
		}
		sum += float32(dot) * wScale[(row*cols+i)/group] * xScale[i/group]
	}
	if sum = kernel.WarpReduce(t, sum, add); t.Lane() == 0 {
		y[row] = sum
	}
}

func setupMatvecInt8(e *h.Env) h.Pair {
	rows, cols := e.Size(65536, 5), e.Size(4096, 544)
	next := func(r *rand.Rand) int8 { return int8(r.Uint32()) }
	y, w, x, grid := h.Make[float32](e, rows), h.RandomOf(e, rows*cols, next), h.RandomOf(e, cols, next), cuda.Over(32*rows)
	wScale, xScale := h.Random[float32](e, rows*cols/group, 0, 0.01), h.Random[float32](e, cols/group, 0, 0.01)
	return h.Pair{
		Go:   func() error { return launchMatvecInt8(e.Stream, grid, y, w, x, wScale, xScale) },
		Peer: e.Twin("matvecInt8", grid, y, w, x, wScale, xScale, rows, cols),
		Check: h.Answer[float32]{Out: y, Same: h.Within[float32](1e-4, 1), Plain: func() []float32 {
			matrix, vector := h.Download(e, w), h.Download(e, x)
			ms, vs := h.Download(e, wScale), h.Download(e, xScale)
			return h.Tabulate(rows, func(row int) (sum float32) {
				for i, v := range vector {
					sum += float32(matrix[row*cols+i]) * ms[(row*cols+i)/group] * float32(v) * vs[i/group]
				}
				return sum
			})
		}}.Check(e),
	}
}

package workloads

import (
	"math"

	h "github.com/gouda-gpu/gouda/bench/internal/harness"
	"github.com/gouda-gpu/gouda/kernel"
	"github.com/gouda-gpu/gouda/kernel/math32"
)

// softmax is llm.c's with a block for each row.
//
//gouda:kernel
func softmax(t kernel.Thread, dst, src []float32, cols int) {
	row, id, step := t.BlockIdx().X, t.ThreadIdx().X, t.BlockDim().X
	x, y := src[row*cols:(row+1)*cols], dst[row*cols:(row+1)*cols]
	peak := math32.Inf(-1)
	for i := id; i < cols; i += step {
		peak = max(peak, x[i])
	}
	peak = kernel.BlockReduce(t, peak, larger)
	var sum float32
	for i := id; i < cols; i += step {
		sum += math32.Exp(x[i] - peak)
	}
	scale := 1 / kernel.BlockReduce(t, sum, add)
	for i := id; i < cols; i += step {
		y[i] = math32.Exp(x[i]-peak) * scale
	}
}

func setupSoftmax(e *h.Env) h.Pair {
	rows, cols := e.Size(16384, 3), e.Size(4096, 300)
	dst, src, grid := h.Make[float32](e, rows*cols), h.Random[float32](e, rows*cols, -5, 5), h.Linear(rows, 256)
	return h.Pair{
		Go:   func() error { return launchSoftmax(e.Stream, grid, dst, src, cols) },
		Peer: e.Twin("softmax", grid, dst, src, cols),
		Check: h.Answer[float32]{Out: dst, Same: h.Within[float32](1e-5, 0), Plain: func() []float32 {
			x := h.Download(e, src)
			return h.Tabulate(len(x), func(i int) float32 {
				var sum float64
				for _, v := range x[i/cols*cols:][:cols] {
					sum += math.Exp(float64(v) - float64(x[i]))
				}
				return float32(1 / sum)
			})
		}}.Check(e),
	}
}

package blind1

import (
	"math"
	"slices"

	h "github.com/gouda-gpu/gouda/bench/internal/harness"
	"github.com/gouda-gpu/gouda/kernel"
	"github.com/gouda-gpu/gouda/kernel/math32"
)

// rmsnorm has a block for each row, as vLLM's has. A thread takes 8 columns at a time.
//
//gouda:kernel
func rmsnorm(t kernel.Thread, out, in, weight []kernel.Float16, epsilon float32) {
	cols, row := len(weight), t.BlockIdx().X
	x, y := in[row*cols:][:cols], out[row*cols:][:cols]
	first, step := 8*t.ThreadIdx().X, 8*t.BlockDim().X
	var squares float32
	for i := first; i < cols; i += step {
		for _, v := range x[i : i+8] {
			squares += v.Float32() * v.Float32()
		}
	}
	scale := math32.Rsqrt(kernel.BlockReduce(t, squares, add)/float32(cols) + epsilon)
	for i := first; i < cols; i += step {
		for j := i; j < i+8; j++ {
			y[j] = kernel.NewFloat16(x[j].Float32() * scale * weight[j].Float32())
		}
	}
}

func setupRmsnorm(e *h.Env) h.Pair {
	const epsilon float32 = 1e-5
	rows, cols := e.Size(16384, 3), e.Size(4096, 520)
	out, in, weight := h.Make[kernel.Float16](e, rows*cols), h.Halves(e, rows*cols, -2, 2, kernel.NewFloat16), h.Halves(e, cols, 0.5, 1.5, kernel.NewFloat16)
	grid := h.Linear(rows, e.Size(256, 64))
	return h.Pair{
		Go:   func() error { return launchRmsnorm(e.Stream, grid, out, in, weight, epsilon) },
		Peer: e.Twin("rmsnorm", grid, out, in, weight, cols/8, epsilon),
		Check: h.Answer[kernel.Float16]{Out: out, Same: h.HalvesWithin[kernel.Float16](1e-3, 1e-3), Plain: func() (y []kernel.Float16) {
			weight := h.Download(e, weight)
			for x := range slices.Chunk(h.Download(e, in), cols) {
				var norm float64
				for _, v := range x {
					norm = math.Hypot(norm, float64(v.Float32()))
				}
				rms := float32(math.Sqrt(norm*norm/float64(cols) + float64(epsilon)))
				for j, v := range x {
					y = append(y, kernel.NewFloat16(v.Float32()/rms*weight[j].Float32()))
				}
			}
			return y
		}}.Check(e),
		Bytes: 4 * rows * cols,
	}
}

package workloads

import (
	"math"

	h "github.com/gouda-gpu/gouda/bench/internal/harness"
	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/kernel"
)

// transcend calls four functions of float64.
//
//gouda:kernel
func transcend(t kernel.Thread, y, x []float64, power float64) {
	for i := range t.Range(len(x)) {
		v := x[i]
		y[i] = math.Exp(-v)*math.Sin(3*v) + math.Log(v)*math.Pow(v, power)
	}
}

func setupMath64(e *h.Env) h.Pair {
	const power = 1.4
	n := e.Size(1<<24, 100)
	y, x, grid := h.Make[float64](e, n), h.Random[float64](e, n, 0.1, 10.1), cuda.Over(n)
	return h.Pair{
		Go:   func() error { return launchTranscend(e.Stream, grid, y, x, power) },
		Peer: e.Twin("transcend", grid, y, x, n, power),
		Check: h.Answer[float64]{Out: y, Same: h.Within(1e-14, 1.0), Plain: func() []float64 {
			v := h.Download(e, x)
			return h.Tabulate(n, func(i int) float64 { return math.Exp(-v[i])*math.Sin(3*v[i]) + math.Log(v[i])*math.Pow(v[i], power) })
		}}.Check(e),
	}
}

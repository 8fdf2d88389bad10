package locals

import (
	"slices"

	h "github.com/gouda-gpu/gouda/bench/internal/harness"
	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/kernel"
)

// median filters a signal. It sorts each window, of up to 11 samples, by insertion.
//
//gouda:kernel
func median(t kernel.Thread, out, x []float32, width int) {
	for i := range t.Range(len(out)) {
		var window [11]float32
		for n := range width {
			v, j := x[i+n], n
			for ; j > 0 && window[j-1] > v; j-- {
				window[j] = window[j-1]
			}
			window[j] = v
		}
		out[i] = window[width/2]
	}
}

func setupMedian(e *h.Env) h.Pair {
	const width = 9
	n := e.Size(1<<24, 70)
	out, x, grid := h.Make[float32](e, n), h.Random[float32](e, n+width-1, 0, 1), cuda.Over(n)
	return h.Pair{
		Go:   func() error { return launchMedian(e.Stream, grid, out, x, width) },
		Peer: e.Twin("median", grid, out, x, n, width),
		Check: h.Answer[float32]{Out: out, Plain: func() []float32 {
			signal := h.Download(e, x)
			return h.Tabulate(n, func(i int) float32 { return slices.Sorted(slices.Values(signal[i : i+width]))[width/2] })
		}}.Check(e),
	}
}

package blind1

import (
	"math"

	h "github.com/gouda-gpu/gouda/bench/internal/harness"
	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/kernel"
	"github.com/gouda-gpu/gouda/kernel/math32"
)

// swiglu is the gate of Llama's feed-forward layer.
//
//gouda:kernel
func swiglu(t kernel.Thread, out, gate, up []kernel.BFloat16) {
	for i := range t.Range(len(out)) {
		g := gate[i].Float32()
		out[i] = kernel.NewBFloat16(g / (1 + math32.Exp(-g)) * up[i].Float32())
	}
}

func setupSwiglu(e *h.Env) h.Pair {
	n := e.Size(1<<26, 200)
	out, gate, up := h.Make[kernel.BFloat16](e, n), h.Halves(e, n, -4, 4, kernel.NewBFloat16), h.Halves(e, n, -2, 2, kernel.NewBFloat16)
	return h.Pair{
		Go:   func() error { return launchSwiglu(e.Stream, cuda.Over(n), out, gate, up) },
		Peer: e.TwinOver("swiglu", n/8, out, gate, up, n/8),
		Check: h.Answer[kernel.BFloat16]{Out: out, Same: h.HalvesWithin[kernel.BFloat16](1./128, 0), Plain: func() []kernel.BFloat16 {
			gate, up := h.Download(e, gate), h.Download(e, up)
			return h.Tabulate(n, func(i int) kernel.BFloat16 {
				half := float64(gate[i].Float32()) / 2
				return kernel.NewBFloat16(float32(half*(1+math.Tanh(half))) * up[i].Float32())
			})
		}}.Check(e),
		Bytes: 6 * n,
	}
}

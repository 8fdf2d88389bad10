package blind13

import (
	"math/bits"
	"math/rand/v2"

	h "github.com/gouda-gpu/gouda/bench/internal/harness"
	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/kernel"
)

const (
	perLane = 8
	order   = perLane * kernel.WarpSize // of the Hadamard matrix
)

// hadamard rotates each group of activations by random signs and a Walsh-Hadamard transform, with which QuaRot spreads outliers
// before it quantises. A warp takes a group.
//
//gouda:kernel
func hadamard(t kernel.Thread, out, x []kernel.BFloat16, signs []float32) {
	for group := range t.RangeWarps(len(x) / order) {
		first := t.Lane() * perLane
		var v [perLane]float32
		for k := range v {
			v[k] = x[group*order+first+k].Float32() * signs[first+k]
		}
		for span := 1; span < perLane; span *= 2 {
			for k := range v {
				if k&span == 0 {
					v[k], v[k+span] = v[k]+v[k+span], v[k]-v[k+span]
				}
			}
		}
		for span := 1; span < kernel.WarpSize; span *= 2 {
			for k := range v {
				other := kernel.ShuffleXor(t, v[k], span)
				if t.Lane()&span == 0 {
					v[k] += other
				} else {
					v[k] = other - v[k]
				}
			}
		}
		for k := range v {
			out[group*order+first+k] = kernel.NewBFloat16(v[k] / 16) // √order
		}
	}
}

func setupHadamard(e *h.Env) h.Pair {
	groups := e.Size(1<<19, 3)
	x := h.RandomOf(e, groups*order, func(r *rand.Rand) kernel.BFloat16 { return kernel.NewBFloat16(float32(r.NormFloat64())) })
	out, signs := h.Make[kernel.BFloat16](e, x.Len()), h.RandomOf(e, order, func(r *rand.Rand) float32 { return float32(2*r.IntN(2) - 1) })
	return h.Pair{
		Go: func() error { return launchHadamard(e.Stream, cuda.Over(groups*kernel.WarpSize), out, x, signs) },
		Peer: e.Fastest([]int{1, 4, 16}, func(each int) func() error {
			return e.Twin("hadamard", h.Linear((groups+8*each-1)/(8*each), 256), out, x, signs, groups)
		}),
		Bytes: 4 * x.Len(),
		Check: h.Answer[kernel.BFloat16]{Out: out, Same: h.HalvesWithin[kernel.BFloat16](0.01, 0.01), Plain: func() []kernel.BFloat16 {
			in, flips := h.Download(e, x), h.Download(e, signs)
			return h.Tabulate(len(in), func(i int) kernel.BFloat16 {
				var sum float64
				for j, flip := range flips {
					sum += float64(in[i-i%order+j].Float32()*flip) * float64(1-bits.OnesCount(uint(i&j))%2*2)
				}
				return kernel.NewBFloat16(float32(sum / 16))
			})
		}}.Check(e),
	}
}

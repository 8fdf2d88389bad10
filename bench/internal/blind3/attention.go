package blind3

import (
	"math"

	h "github.com/gouda-gpu/gouda/bench/internal/harness"
	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/kernel"
	"github.com/gouda-gpu/gouda/kernel/math32"
)

const headDim, perLane = 128, headDim / kernel.WarpSize

// attention is a step of decoding: a warp attends one query to its head's cached tokens, with a running softmax.
//
//gouda:kernel
func attention(t kernel.Thread, out, queries []float32, keys, values []kernel.Float16, tokens int, scale float32) {
	head := t.Global().X / kernel.WarpSize
	if head >= len(out)/headDim {
		return
	}
	first := t.Lane() * perLane
	var q, mix [perLane]float32
	for j := range q {
		q[j] = queries[head*headDim+first+j] * scale
	}
	peak, total := math32.Inf(-1), float32(0)
	for token := range tokens {
		at := (head*tokens+token)*headDim + first
		var score float32
		for j := range q {
			score += q[j] * keys[at+j].Float32()
		}
		score = kernel.WarpReduce(t, score, func(a, b float32) float32 { return a + b })
		higher := max(peak, score)
		fade, weight := math32.Exp(peak-higher), math32.Exp(score-higher)
		peak, total = higher, total*fade+weight
		for j := range mix {
			mix[j] = mix[j]*fade + weight*values[at+j].Float32()
		}
	}
	for j, v := range mix {
		out[head*headDim+first+j] = v / total
	}
}

func setupAttention(e *h.Env) h.Pair {
	const scale float32 = 0.088
	heads, tokens := e.Size(8192, 3), e.Size(64, 7)
	n, grid := heads*headDim, cuda.Over(32*heads)
	out, queries := h.Make[float32](e, n), h.Random[float32](e, n, -2, 2)
	keys, values := h.Halves(e, n*tokens, -2, 2, kernel.NewFloat16), h.Halves(e, n*tokens, -1, 1, kernel.NewFloat16)
	return h.Pair{
		Go:   func() error { return launchAttention(e.Stream, grid, out, queries, keys, values, tokens, scale) },
		Peer: e.Twin("attention", grid, out, queries, keys, values, heads, tokens, scale),
		Check: h.Answer[float32]{Out: out, Same: h.Within[float32](1e-5, 1), Plain: func() []float32 {
			queries, keys, values := h.Download(e, queries), h.Download(e, keys), h.Download(e, values)
			return h.Tabulate(n, func(i int) float32 {
				var sum, total float64
				for token := range tokens {
					at, score := (i/headDim*tokens+token)*headDim, 0.0
					for j, q := range queries[i-i%headDim:][:headDim] {
						score += float64(scale * q * keys[at+j].Float32())
					}
					sum, total = sum+math.Exp(score)*float64(values[at+i%headDim].Float32()), total+math.Exp(score)
				}
				return float32(sum / total)
			})
		}}.Check(e),
		Bytes: 4 * n * tokens,
	}
}

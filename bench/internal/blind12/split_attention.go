package blind12

import (
	"fmt"
	"math"
	"slices"

	h "github.com/gouda-gpu/gouda/bench/internal/harness"
	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/kernel"
	"github.com/gouda-gpu/gouda/kernel/math32"
)

// splitAttention ends Flash-Decoding. Each query has attended to several stretches of its context apart, and their results are
// weighted by their shares of the softmax. The axes of parts are query, split and feature.
//
//gouda:kernel
func splitAttention(t kernel.Thread, out []kernel.BFloat16, parts, logSums []float32, splits, headSize int) {
	for i, query := range t.Range2D(headSize, len(logSums)/splits) {
		logs := logSums[query*splits : (query+1)*splits]
		most := slices.Max(logs)
		var sum, total float32
		for split, l := range logs {
			weight := math32.Exp(l - most)
			sum += weight * parts[(query*splits+split)*headSize+i]
			total += weight
		}
		out[query*headSize+i] = kernel.NewBFloat16(sum / total)
	}
}

func setupSplitAttention(e *h.Env) h.Pair {
	queries, splits, headSize := e.Size(128000, 5), e.Size(8, 3), e.Size(128, 16)
	parts, logSums := h.Random[float32](e, queries*splits*headSize, -1, 1), h.Random[float32](e, queries*splits, 4, 12)
	out := h.Make[kernel.BFloat16](e, queries*headSize)
	return h.Pair{
		Go: func() error {
			return launchSplitAttention(e.Stream, cuda.Over2D(headSize, queries), out, parts, logSums, splits, headSize)
		},
		Peer: e.Fastest([]int{4, 8}, func(each int) func() error {
			return e.TwinOver2D(fmt.Sprint("splitAttention", each), headSize/each, queries, out, parts, logSums, splits, headSize/each, queries)
		}),
		Bytes: queries * headSize * (4*splits + 2),
		Check: h.Answer[kernel.BFloat16]{Out: out, Same: h.HalvesWithin[kernel.BFloat16](0.01, 0.01), Plain: func() []kernel.BFloat16 {
			x, logs := h.Download(e, parts), h.Download(e, logSums)
			return h.Tabulate(out.Len(), func(at int) kernel.BFloat16 {
				var sum, total float64
				for k := at / headSize * splits; k < (at/headSize+1)*splits; k++ {
					sum += math.Exp(float64(logs[k])) * float64(x[k*headSize+at%headSize])
					total += math.Exp(float64(logs[k]))
				}
				return kernel.NewBFloat16(float32(sum / total))
			})
		}}.Check(e),
	}
}

package blind13

import (
	"fmt"

	h "github.com/gouda-gpu/gouda/bench/internal/harness"
	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/kernel"
)

const (
	weightsPerScale = 64
	scalesPerGroup  = 256
)

// normalLevels are quantiles of the normal distribution, scaled to end at ±1.
var normalLevels = [16]float32{
	-1, -0.6961928, -0.52507305, -0.3949175, -0.28444138, -0.18477343, -0.091050036, 0,
	0.0795803, 0.1609302, 0.2461123, 0.33791524, 0.44070983, 0.562617, 0.72295684, 1,
}

// nf4 expands 4-bit NormalFloat weights before a product, as bitsandbytes does. The scales are quantised too, to a byte each.
//
//gouda:kernel
func nf4(t kernel.Thread, weights []kernel.BFloat16, packed, scales []byte, codebook, groups []float32, offset float32) {
	for i := range t.Range(len(packed)) {
		block := 2 * i / weightsPerScale
		scale := codebook[scales[block]]*groups[block/scalesPerGroup] + offset
		weights[2*i] = kernel.NewBFloat16(normalLevels[packed[i]>>4] * scale)
		weights[2*i+1] = kernel.NewBFloat16(normalLevels[packed[i]&15] * scale)
	}
}

func setupNF4(e *h.Env) h.Pair {
	const offset = float32(0.05)
	n := e.Size(8192*28672, 1024)
	blocks := n / weightsPerScale
	weights, packed, scales := h.Make[kernel.BFloat16](e, n), h.Random[byte](e, n/2, 0, 256), h.Random[byte](e, blocks, 0, 256)
	codebook, groups := h.Random[float32](e, 256, -1, 1), h.Random[float32](e, (blocks+scalesPerGroup-1)/scalesPerGroup, 0.01, 0.03)
	return h.Pair{
		Go: func() error {
			return launchNf4(e.Stream, cuda.Over(n/2), weights, packed, scales, codebook, groups, offset)
		},
		Peer: e.Fastest([]int{1, 4}, func(each int) func() error {
			return e.TwinOver(fmt.Sprint("nf4By", each), n/8/each, weights, packed, scales, codebook, groups, offset, n/8/each)
		}),
		Bytes: 2*n + n/2 + blocks,
		Check: h.Answer[kernel.BFloat16]{Out: weights, Same: h.HalvesWithin[kernel.BFloat16](0.01, 1e-6), Plain: func() (want []kernel.BFloat16) {
			nibbles, book, outer := h.Download(e, packed), h.Download(e, codebook), h.Download(e, groups)
			for block, code := range h.Download(e, scales) {
				scale := float64(book[code])*float64(outer[block/scalesPerGroup]) + float64(offset)
				for range weightsPerScale {
					level := nibbles[len(want)/2] >> (4 - len(want)%2*4) % 16
					want = append(want, kernel.NewBFloat16(float32(scale*float64(normalLevels[level]))))
				}
			}
			return want
		}}.Check(e),
	}
}

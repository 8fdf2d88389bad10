package blind9

import (
	"math"
	"slices"

	h "github.com/gouda-gpu/gouda/bench/internal/harness"
	"github.com/gouda-gpu/gouda/kernel"
	"github.com/gouda-gpu/gouda/kernel/math32"
)

const varianceFloor = 1e-5

type moments struct{ sum, squares float32 }

func (a moments) add(b moments) moments { return moments{a.sum + b.sum, a.squares + b.squares} }

// groupNorm is the group normalisation and SiLU that start each residual block of Stable Diffusion's U-Net.
// A block takes one image's group of perGroup channels, each a plane of area pixels.
//
//gouda:kernel
func groupNorm(t kernel.Thread, out, x []kernel.Float16, gains, biases []float32, perGroup, area int) {
	me, threads, size := t.ThreadIdx().X, t.BlockDim().X, perGroup*area
	for g := range t.RangeBlocks(len(x) / size) {
		from, to := x[g*size:(g+1)*size], out[g*size:(g+1)*size]
		var m moments
		for i := me; i < size; i += threads {
			v := from[i].Float32()
			m = m.add(moments{v, v * v})
		}
		m = kernel.BlockReduce(t, m, moments.add)
		mean := m.sum / float32(size)
		scale := math32.Rsqrt(m.squares/float32(size) - mean*mean + varianceFloor)
		for c := range perGroup {
			channel := (g*perGroup + c) % len(gains)
			gain, bias := scale*gains[channel], biases[channel]
			for i := me; i < area; i += threads {
				v := (from[c*area+i].Float32()-mean)*gain + bias
				to[c*area+i] = kernel.NewFloat16(v / (1 + math32.Exp(-v)))
			}
		}
	}
}

func setupGroupNorm(e *h.Env) h.Pair {
	images, groups, perGroup, area := e.Size(64, 2), e.Size(32, 2), e.Size(10, 3), e.Size(4096, 80)
	channels := groups * perGroup
	n, grid := images*channels*area, h.Linear(images*groups, e.Size(512, 64))
	out, x := h.Make[kernel.Float16](e, n), h.Halves(e, n, -2, 3, kernel.NewFloat16)
	gains, biases := h.Random[float32](e, channels, 0.5, 1.5), h.Random[float32](e, channels, -0.5, 0.5)
	return h.Pair{
		Go:    func() error { return launchGroupNorm(e.Stream, grid, out, x, gains, biases, perGroup, area) },
		Peer:  e.Twin("groupNorm", h.Linear(images*groups, 512), out, x, gains, biases, groups, perGroup, area),
		Bytes: 4 * n,
		Check: h.Answer[kernel.Float16]{Out: out, Same: h.HalvesWithin[kernel.Float16](2e-3, 0.1), Plain: func() (want []kernel.Float16) {
			gain, bias := h.Download(e, gains), h.Download(e, biases)
			for group := range slices.Chunk(h.Download(e, x), perGroup*area) {
				var mean, variance float64
				for _, v := range group {
					mean += float64(v.Float32()) / float64(len(group))
				}
				for _, v := range group {
					variance += math.Pow(float64(v.Float32())-mean, 2) / float64(len(group))
				}
				for _, v := range group {
					c := len(want) / area % channels
					y := (float64(v.Float32())-mean)/math.Sqrt(variance+varianceFloor)*float64(gain[c]) + float64(bias[c])
					want = append(want, kernel.NewFloat16(float32(y*(1+math.Tanh(y/2))/2)))
				}
			}
			return want
		}}.Check(e),
	}
}

package blind9

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	h "github.com/gouda-gpu/gouda/bench/internal/harness"
	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/kernel"
)

// A predictor guesses a sample from the order samples before it, the latest first. Its other coefficients are zero.
type predictor struct {
	coefficients [12]int32
	order, shift int32
}

// flac subtracts each frame's linear prediction from 24-bit audio, as a FLAC encoder does, and folds the signs for Rice coding.
// A frame's first samples have no prediction.
//
//gouda:kernel
func flac(t kernel.Thread, residuals []uint32, samples []int32, predictors []predictor, size int) {
	for i, f := range t.Range2D(size, len(predictors)) {
		frame, p := samples[f*size:(f+1)*size], &predictors[f]
		var guess int64
		if i >= int(p.order) {
			for k, c := range p.coefficients[:p.order] {
				guess += int64(c) * int64(frame[i-1-k])
			}
		}
		miss := frame[i] - int32(guess>>p.shift)
		residuals[f*size+i] = uint32(miss<<1 ^ miss>>31)
	}
}

func setupFLAC(e *h.Env) h.Pair {
	frames, size := e.Size(1<<14, 5), e.Size(4096, 40)
	n := frames * size
	fitted := h.Draw(e, frames, func(_ int, r *rand.Rand) predictor {
		p := predictor{order: 6 + r.Int32N(7), shift: 12 + r.Int32N(3)}
		for k := range p.order {
			p.coefficients[k] = r.Int32N(1<<14) - 1<<13
		}
		return p
	})
	residuals, samples, predictors := h.Make[uint32](e, n), h.Random[int32](e, n, -1<<23, 1<<23), h.Upload(e, fitted)
	return h.Pair{
		Go: func() error {
			return launchFlac(e.Stream, cuda.Over2D(size, frames), residuals, samples, predictors, size)
		},
		Peer: e.Fastest([]int{4, 8}, func(each int) func() error {
			return e.TwinOver2D(fmt.Sprint("flac", each), size/each, frames, residuals, samples, predictors, size/each, frames)
		}),
		Bytes: 8 * n,
		Check: h.Answer[uint32]{Out: residuals, Plain: func() (want []uint32) {
			for frame := range slices.Chunk(h.Download(e, samples), size) {
				p := fitted[len(want)/size]
				for i, sample := range frame {
					var guess float64
					for j := i - int(p.order); j >= 0 && j < i; j++ {
						guess += float64(frame[j]) * float64(p.coefficients[i-1-j])
					}
					miss := float64(sample) - math.Floor(math.Ldexp(guess, -int(p.shift)))
					want = append(want, uint32(max(2*miss, -2*miss-1)))
				}
			}
			return want
		}}.Check(e),
	}
}

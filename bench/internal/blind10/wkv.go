package blind10

import (
	"math"

	h "github.com/gouda-gpu/gouda/bench/internal/harness"
	"github.com/gouda-gpu/gouda/kernel"
	"github.com/gouda-gpu/gouda/kernel/math32"
)

const headSize = 64

// wkv is the time mixing of the language model RWKV-6. A head's state is a decaying sum of keys times values, to which the current
// token adds with a bonus. A block takes one head of one prompt, and a thread keeps a column of the state.
//
//gouda:kernel block=64
func wkv(t kernel.Thread, out, receptances, keys, values []kernel.BFloat16, decays, bonuses []float32, tokens int) {
	head := kernel.Shared[struct{ receptance, key, decay, bonus [headSize]float32 }](t)
	me, width := t.ThreadIdx().X, len(bonuses)
	channel, prompt := t.BlockIdx().X*headSize+me, t.BlockIdx().Y
	head.bonus[me] = bonuses[channel]
	var state [headSize]float32
	for token := range tokens {
		at := (prompt*tokens+token)*width + channel
		head.receptance[me], head.key[me] = receptances[at].Float32(), keys[at].Float32()
		head.decay[me] = math32.Exp(-math32.Exp(decays[at]))
		t.SyncBlock()
		value := values[at].Float32()
		var sum float32
		for j := range state {
			product := head.key[j] * value
			sum += head.receptance[j] * (head.bonus[j]*product + state[j])
			state[j] = state[j]*head.decay[j] + product
		}
		out[at] = kernel.NewBFloat16(sum)
		t.SyncBlock()
	}
}

func setupWKV(e *h.Env) h.Pair {
	prompts, tokens, heads := e.Size(32, 2), e.Size(256, 3), e.Size(32, 2)
	width := heads * headSize
	n := prompts * tokens * width
	receptances := h.Halves(e, n, -1, 1, kernel.NewBFloat16)
	keys, values := h.Halves(e, n, -1, 1, kernel.NewBFloat16), h.Halves(e, n, -1, 1, kernel.NewBFloat16)
	out, decays, bonuses := h.Make[kernel.BFloat16](e, n), h.Random[float32](e, n, -6, 0), h.Random[float32](e, width, -1, 1)
	grid := h.Linear(heads, headSize)
	grid.Blocks.Y = prompts
	return h.Pair{
		Go: func() error {
			return launchWkv(e.Stream, grid, out, receptances, keys, values, decays, bonuses, tokens)
		},
		Peer: e.Fastest([]int{0, 1}, func(form int) func() error {
			return e.Twin([]string{"wkvSimple", "wkvAhead"}[form], grid, out, receptances, keys, values, decays, bonuses, tokens, width)
		}),
		// With no state, as attention to each earlier token.
		Check: h.Answer[kernel.BFloat16]{Out: out, Same: h.HalvesWithin[kernel.BFloat16](0.01, 1), Plain: func() []kernel.BFloat16 {
			r, k, v := h.Download(e, receptances), h.Download(e, keys), h.Download(e, values)
			w, u := h.Download(e, decays), h.Download(e, bonuses)
			return h.Tabulate(n, func(at int) kernel.BFloat16 {
				var sum float64
				for j := at - at%headSize; j < at-at%headSize+headSize; j++ {
					term := func(ago int) float64 {
						return float64(r[j].Float32()) * float64(k[j-ago*width].Float32()) * float64(v[at-ago*width].Float32())
					}
					sum += float64(u[j%width]) * term(0)
					var faded float64
					for ago := 1; ago <= at/width%tokens; ago++ {
						sum += math.Exp(-faded) * term(ago)
						faded += math.Exp(float64(w[j-ago*width]))
					}
				}
				return kernel.NewBFloat16(float32(sum))
			})
		}}.Check(e),
	}
}

package blind12

import (
	"math/rand/v2"

	h "github.com/gouda-gpu/gouda/bench/internal/harness"
	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/kernel"
)

const keySize = 128

// A gate says how much of a head's memory survives a token, and how strongly the token is written.
type gate struct{ decay, strength float32 }

func add(a, b float32) float32 { return a + b }

// deltaRule decodes one token in a Gated DeltaNet layer, as in Qwen3-Next. A head's state maps keys to values, and is corrected
// by its error on the token's key. A warp takes a row. The old state is kept, in case a drafted token is rejected.
//
//gouda:kernel
func deltaRule(t kernel.Thread, out, next, state, queries, keys, values []float32, gates []gate, valueSize int) {
	for row := range t.RangeWarps(len(out)) {
		head := row / valueSize
		g, query, key := gates[head], queries[head*keySize:][:keySize], keys[head*keySize:][:keySize]
		before, after := state[row*keySize:][:keySize], next[row*keySize:][:keySize]
		var recalled, answer float32
		for i := t.Lane(); i < keySize; i += kernel.WarpSize {
			recalled += before[i] * key[i]
		}
		delta := g.strength * (values[row] - g.decay*kernel.WarpReduce(t, recalled, add))
		for i := t.Lane(); i < keySize; i += kernel.WarpSize {
			s := g.decay*before[i] + delta*key[i]
			after[i] = s
			answer += s * query[i]
		}
		if answer = kernel.WarpReduce(t, answer, add); t.Lane() == 0 {
			out[row] = answer
		}
	}
}

func setupDeltaRule(e *h.Env) h.Pair {
	heads, valueSize := e.Size(128*32, 3), e.Size(128, 4)
	rows := heads * valueSize
	state, values := h.Random[float32](e, rows*keySize, -1, 1), h.Random[float32](e, rows, -1, 1)
	queries, keys := h.Random[float32](e, heads*keySize, -0.15, 0.15), h.Random[float32](e, heads*keySize, -0.15, 0.15)
	gates := h.RandomOf(e, heads, func(r *rand.Rand) gate { return gate{h.Uniform(r, 0.8, 1), r.Float32()} })
	both := h.Make[float32](e, rows*keySize+rows)
	next, out := both.Slice(0, rows*keySize), both.Slice(rows*keySize, both.Len())
	return h.Pair{
		Go: func() error {
			return launchDeltaRule(e.Stream, cuda.Over(rows), out, next, state, queries, keys, values, gates, valueSize)
		},
		Peer:  e.TwinOver("deltaRule", rows*kernel.WarpSize, out, next, state, queries, keys, values, gates, valueSize, rows),
		Bytes: 2 * 4 * rows * keySize,
		// The new state is decay·S·(I - strength·kkᵀ) + strength·vkᵀ.
		Check: h.Answer[float32]{Out: both, Same: h.Within[float32](1e-4, 1), Plain: func() []float32 {
			s, q, k, v, g := h.Download(e, state), h.Download(e, queries), h.Download(e, keys), h.Download(e, values), h.Download(e, gates)
			want := make([]float32, both.Len())
			for at := range s {
				row, head := at/keySize, at/keySize/valueSize
				i := head*keySize + at%keySize
				want[at] = g[head].decay*s[at] + g[head].strength*v[row]*k[i]
				for j := range keySize {
					want[at] -= g[head].decay * s[row*keySize+j] * g[head].strength * k[head*keySize+j] * k[i]
				}
				want[len(s)+row] += want[at] * q[i]
			}
			return want
		}}.Check(e),
	}
}

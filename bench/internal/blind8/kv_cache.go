package blind8

import (
	"fmt"
	"math/rand/v2"

	h "github.com/gouda-gpu/gouda/bench/internal/harness"
	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/kernel"
)

const pageSize = 16 // in tokens

// A headScale is what a head's keys and values are divided by in the cache.
type headScale struct{ key, value float32 }

// kvCache writes each token's keys and values to its slot of a paged cache of 8-bit floats, as a language model's server does in
// every layer. A negative slot is padding. The cache's axes are page, key or value, head, token and feature.
//
//gouda:kernel
func kvCache(t kernel.Thread, cache []kernel.Float8E4M3, keys, values []kernel.BFloat16, slots []int32, scales []headScale, headSize int) {
	width := len(scales) * headSize
	for i, token := range t.Range2D(width, len(slots)) {
		slot := int(slots[token])
		if slot < 0 {
			continue
		}
		page, row, head := slot/pageSize, slot%pageSize, i/headSize
		at := 2*page*pageSize*width + (head*pageSize+row)*headSize + i%headSize
		cache[at] = kernel.NewFloat8E4M3(keys[token*width+i].Float32() / scales[head].key)
		cache[at+pageSize*width] = kernel.NewFloat8E4M3(values[token*width+i].Float32() / scales[head].value)
	}
}

// The pages are scattered, and some end a prompt and are not full.
func setupKVCache(e *h.Env) h.Pair {
	pages, heads, headSize := e.Size(8000, 3), e.Size(8, 2), e.Size(128, 16)
	tokens, width, r := pages*pageSize, heads*headSize, e.Rand()
	var places []int32
	for i, page := range r.Perm(pages) {
		used := pageSize
		if i%32 == 0 {
			used = 1 + r.IntN(pageSize-1)
		}
		for row := range pageSize {
			slot := int32(-1)
			if row < used {
				slot = int32(page*pageSize + row)
			}
			places = append(places, slot)
		}
	}
	divisors := h.Tabulate(heads, func(int) headScale { return headScale{h.Uniform(r, 0.02, 0.05), h.Uniform(r, 0.02, 0.05)} })
	activation := func(r *rand.Rand) kernel.BFloat16 { return kernel.NewBFloat16(float32(r.NormFloat64())) }
	keys, values := h.RandomOf(e, tokens*width, activation), h.RandomOf(e, tokens*width, activation)
	cache, slots, scales := h.Make[kernel.Float8E4M3](e, 2*tokens*width), h.Upload(e, places), h.Upload(e, divisors)
	return h.Pair{
		Go: func() error {
			return launchKvCache(e.Stream, cuda.Over2D(width, tokens), cache, keys, values, slots, scales, headSize)
		},
		Peer: e.Fastest([]int{8, 16}, func(each int) func() error {
			return e.TwinOver2D(fmt.Sprint("kvCache", each), width/each, tokens, cache, keys, values, slots, scales, headSize/each, width/each, tokens)
		}),
		Bytes: 2 * 3 * tokens * width,
		Check: h.Answer[kernel.Float8E4M3]{Out: cache, Plain: func() (want []kernel.Float8E4M3) {
			owners := map[int]int{}
			for token, slot := range places {
				owners[int(slot)] = token
			}
			for page := range pages {
				for side, x := range [][]kernel.BFloat16{h.Download(e, keys), h.Download(e, values)} {
					for head, d := range divisors {
						for i := range pageSize * headSize {
							var v float32
							if token, ok := owners[page*pageSize+i/headSize]; ok {
								v = x[(token*heads+head)*headSize+i%headSize].Float32() / []float32{d.key, d.value}[side]
							}
							want = append(want, kernel.NewFloat8E4M3(v))
						}
					}
				}
			}
			return want
		}}.Check(e),
	}
}

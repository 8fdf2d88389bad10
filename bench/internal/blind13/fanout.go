package blind13

import (
	"math/rand/v2"
	"slices"

	h "github.com/gouda-gpu/gouda/bench/internal/harness"
	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/kernel"
)

const sampleSize = 10

// A generator is the state of PCG32.
type generator uint64

func newGenerator(key uint64, stream int) generator {
	return generator(key + uint64(stream)*0x9e3779b97f4a7c15)
}

// below draws a number in [0, n).
func (g *generator) below(n int) int {
	*g = *g*6364136223846793005 + 1442695040888963407
	x, turn := uint32((*g^*g>>18)>>27), uint32(*g>>59)
	return int(uint64(x>>turn|x<<(-turn&31)) * uint64(n) >> 32)
}

// fanout picks distinct neighbours of each seed by Floyd's algorithm, as DGL and PyG do to make a batch for GraphSAGE.
// A seed with too few has them all, and then -1.
//
//gouda:kernel
func fanout(t kernel.Thread, samples, seeds, starts, neighbours []int32, key uint64) {
	for i := range t.Range(len(seeds)) {
		v := seeds[i]
		row, out := neighbours[starts[v]:starts[v+1]], samples[i*sampleSize:(i+1)*sampleSize]
		if len(row) <= sampleSize {
			for k := copy(out, row); k < sampleSize; k++ {
				out[k] = -1
			}
			continue
		}
		random := newGenerator(key, i)
		var picks [sampleSize]int
		for k := range picks {
			last := len(row) - sampleSize + k
			pick := random.below(last + 1)
			if slices.Contains(picks[:k], pick) {
				pick = last
			}
			picks[k] = pick
			out[k] = row[pick]
		}
	}
}

// The degrees have a long tail.
func setupFanout(e *h.Env) h.Pair {
	const key = uint64(0x853c49e6748fea9b)
	n, r := e.Size(1<<21, 100), e.Rand()
	offsets := make([]int32, n+1)
	for v := range n {
		offsets[v+1] = offsets[v] + 1 + int32(25*r.ExpFloat64())
	}
	batch := h.Draw(e, n, func(_ int, r *rand.Rand) int32 { return int32(r.IntN(n)) })
	samples, seeds, starts := h.Make[int32](e, n*sampleSize), h.Upload(e, batch), h.Upload(e, offsets)
	neighbours := h.Random[int32](e, int(offsets[n]), 0, float64(n))
	return h.Pair{
		Go: func() error { return launchFanout(e.Stream, cuda.Over(n), samples, seeds, starts, neighbours, key) },
		Peer: e.Fastest([]int{0, 1}, func(form int) func() error {
			return e.TwinOver([]string{"fanoutDirect", "fanoutStaged"}[form], n, samples, seeds, starts, neighbours, key, n)
		}),
		Check: h.Answer[int32]{Out: samples, Plain: func() (want []int32) {
			edges := h.Download(e, neighbours)
			for i, v := range batch {
				degree, taken, random := int(offsets[v+1]-offsets[v]), map[int]bool{}, newGenerator(key, i)
				for last := max(degree-sampleSize, 0); last < degree; last++ {
					pick := random.below(last + 1)
					if taken[pick] {
						pick = last
					}
					taken[pick] = true
					want = append(want, edges[int(offsets[v])+pick])
				}
				want = append(want, slices.Repeat([]int32{-1}, sampleSize-len(taken))...)
			}
			return want
		}}.Check(e),
	}
}

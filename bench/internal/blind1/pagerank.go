package blind1

import (
	h "github.com/gouda-gpu/gouda/bench/internal/harness"
	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/kernel"
)

// pagerank has a warp pull each vertex's share from those that link to it.
//
//gouda:kernel
func pagerank(t kernel.Thread, rank, share []float32, start, sources []int32, damping float32) {
	v := t.Global().X / kernel.WarpSize
	if v >= len(rank) {
		return
	}
	links := sources[start[v]:start[v+1]]
	var sum float32
	for k := t.Lane(); k < len(links); k += kernel.WarpSize {
		sum += share[links[k]]
	}
	sum = kernel.WarpReduce(t, sum, add)
	if t.Lane() == 0 {
		rank[v] = (1-damping)/float32(len(rank)) + damping*sum
	}
}

func setupPagerank(e *h.Env) h.Pair {
	const damping float32 = 0.85
	n := e.Size(1<<19, 70)
	starts, edges := h.Graph(e, n, e.Size(64, 20), e.Size(1<<16, n))
	rank, share, start, sources := h.Make[float32](e, n), h.Random[float32](e, n, 0, 1/float64(32*n)), h.Upload(e, starts), h.Upload(e, edges)
	return h.Pair{
		Go:   func() error { return launchPagerank(e.Stream, cuda.Over(32*n), rank, share, start, sources, damping) },
		Peer: e.Twin("pagerank", cuda.Over(32*n), rank, share, start, sources, n, damping),
		Check: h.Answer[float32]{Out: rank, Same: h.Within[float32](1e-5, 0), Plain: func() []float32 {
			share := h.Download(e, share)
			return h.Tabulate(n, func(v int) float32 {
				rank := (1 - damping) / float32(n)
				for _, u := range edges[starts[v]:starts[v+1]] {
					rank += damping * share[u]
				}
				return rank
			})
		}}.Check(e),
	}
}

package blind12

import (
	"math/bits"
	"math/rand/v2"
	"slices"

	h "github.com/gouda-gpu/gouda/bench/internal/harness"
	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/kernel"
)

// A counter is a HyperLogLog sketch of a set of vertices.
type counter [64]uint8

// hyperBall is a round of the algorithm with which WebGraph measures distances and centralities in social networks.
// The ball around a vertex grows by one hop, to the union of its own and its neighbours'.
//
//gouda:kernel
func hyperBall(t kernel.Thread, next, balls []counter, starts, neighbours []int32) {
	for v := range t.Range(len(balls)) {
		ball := balls[v]
		for _, w := range neighbours[starts[v]:starts[v+1]] {
			for i, register := range balls[w] {
				ball[i] = max(ball[i], register)
			}
		}
		next[v] = ball
	}
}

// As in a crawl, most links are to pages with nearby numbers, and a few pages have many.
func setupHyperBall(e *h.Env) h.Pair {
	n := e.Size(1<<20, 40)
	graph := h.Draw(e, n, func(v int, r *rand.Rand) []int32 {
		links := h.Tabulate(min(4+int(8.5*r.ExpFloat64()), 100), func(int) int32 {
			if r.IntN(5) == 0 {
				return int32(r.IntN(n))
			}
			return int32((v + 1 + r.IntN(1000)) % n)
		})
		slices.Sort(links)
		return links
	})
	sketches := h.Draw(e, n, func(_ int, r *rand.Rand) (c counter) {
		for range 24 {
			hash := r.Uint64()
			c[hash%64] = max(c[hash%64], uint8(1+bits.LeadingZeros64(hash|63)))
		}
		return c
	})
	next, balls := h.Make[counter](e, n), h.Upload(e, sketches)
	starts, neighbours := h.Upload(e, h.Offsets(graph)), h.Upload(e, slices.Concat(graph...))
	return h.Pair{
		Go:   func() error { return launchHyperBall(e.Stream, cuda.Over(n), next, balls, starts, neighbours) },
		Peer: e.TwinOver("hyperBall", n, next, balls, starts, neighbours, n),
		Check: h.Answer[counter]{Out: next, Plain: func() []counter {
			return h.Tabulate(n, func(v int) counter {
				members := append([]int32{int32(v)}, graph[v]...)
				return counter(h.Tabulate(len(counter{}), func(i int) uint8 {
					return slices.Max(h.Tabulate(len(members), func(k int) uint8 { return sketches[members[k]][i] }))
				}))
			})
		}}.Check(e),
	}
}

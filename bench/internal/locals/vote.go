package locals

import (
	"math/rand/v2"
	"slices"

	h "github.com/gouda-gpu/gouda/bench/internal/harness"
	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/kernel"
)

// vote gives each sample the class on which the trees of a forest put most weight.
//
//gouda:kernel
func vote(t kernel.Thread, winners, ballots []int32, weights []float32, classes int) {
	for i := range t.Range(len(winners)) {
		var sums [8]float32
		for tree, w := range weights {
			sums[ballots[tree*len(winners)+i]] += w
		}
		winner := 0
		for c := 1; c < classes; c++ {
			if sums[c] > sums[winner] {
				winner = c
			}
		}
		winners[i] = int32(winner)
	}
}

func setupVote(e *h.Env) h.Pair {
	const classes = 8
	n, trees := e.Size(1<<20, 50), e.Size(128, 21)
	winners, weights, grid := h.Make[int32](e, n), h.Random[float32](e, trees, 0, 1), cuda.Over(n)
	ballots := h.Upload(e, h.Draw(e, n*trees, func(_ int, r *rand.Rand) int32 { return r.Int32N(classes) }))
	return h.Pair{
		Go:   func() error { return launchVote(e.Stream, grid, winners, ballots, weights, classes) },
		Peer: e.Twin("vote", grid, winners, ballots, weights, n, trees, classes),
		Check: h.Answer[int32]{Out: winners, Plain: func() []int32 {
			cast, w := h.Download(e, ballots), h.Download(e, weights)
			return h.Tabulate(n, func(i int) int32 {
				sums := make([]float32, classes)
				for tree := range w {
					sums[cast[tree*n+i]] += w[tree]
				}
				return int32(slices.Index(sums, slices.Max(sums)))
			})
		}}.Check(e),
	}
}

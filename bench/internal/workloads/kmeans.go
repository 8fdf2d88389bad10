package workloads

import (
	"math"
	"slices"

	h "github.com/gouda-gpu/gouda/bench/internal/harness"
	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/kernel"
)

// kmeans is Rodinia's assignment step. Features are stored a dimension at a time.
//
//gouda:kernel
func kmeans(t kernel.Thread, member []int32, features, centres []float32, k, dims int) {
	n := len(member)
	for i := range t.Range(n) {
		best, least := 0, float32(math.MaxFloat32)
		for c := range k {
			var dist float32
			for d := range dims {
				diff := features[d*n+i] - centres[c*dims+d]
				dist += diff * diff
			}
			if dist < least {
				best, least = c, dist
			}
		}
		member[i] = int32(best)
	}
}

func setupKmeans(e *h.Env) h.Pair {
	n, k, dims := e.Size(1<<21, 100), 16, 34
	member, features, centres, grid := h.Make[int32](e, n), h.Random[float32](e, n*dims, 0, 1), h.Random[float32](e, k*dims, 0, 1), cuda.Over(n)
	return h.Pair{
		Go:   func() error { return launchKmeans(e.Stream, grid, member, features, centres, k, dims) },
		Peer: e.Twin("kmeans", grid, member, features, centres, n, k, dims),
		Check: h.Answer[int32]{Out: member, Stray: 1e-5, Plain: func() []int32 {
			x, c := h.Download(e, features), h.Download(e, centres)
			return h.Tabulate(n, func(i int) int32 {
				dists := h.Tabulate(k, func(j int) (dist float64) {
					for d := range dims {
						dist = math.Hypot(dist, float64(x[d*n+i]-c[j*dims+d]))
					}
					return dist
				})
				return int32(slices.Index(dists, slices.Min(dists)))
			})
		}}.Check(e),
	}
}

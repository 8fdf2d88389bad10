package locals

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	h "github.com/gouda-gpu/gouda/bench/internal/harness"
	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/kernel"
)

const maxNeighbours = 16

type point struct{ x, y, z, w float32 }

func (p point) distance(q point) float32 {
	x, y, z, w := p.x-q.x, p.y-q.y, p.z-q.z, p.w-q.w
	return x*x + y*y + z*z + w*w
}

// nearest lists each query's k nearest points, which it keeps in order by insertion.
//
//gouda:kernel
func nearest(t kernel.Thread, out []int32, queries, points []point, k int) {
	for i := range t.Range(len(queries)) {
		var best [maxNeighbours]float32
		var index [maxNeighbours]int
		for j := range k {
			best[j] = math.MaxFloat32
		}
		for n, p := range points {
			d := p.distance(queries[i])
			if d >= best[k-1] {
				continue
			}
			j := k - 1
			for ; j > 0 && best[j-1] > d; j-- {
				best[j], index[j] = best[j-1], index[j-1]
			}
			best[j], index[j] = d, n
		}
		for j := range k {
			out[j*len(queries)+i] = int32(index[j])
		}
	}
}

func setupNearest(e *h.Env) h.Pair {
	const k = 12
	n, m := e.Size(1<<18, 40), e.Size(2048, 50)
	next := func(r *rand.Rand) point { return point{r.Float32(), r.Float32(), r.Float32(), r.Float32()} }
	out, queries, points, grid := h.Make[int32](e, n*k), h.RandomOf(e, n, next), h.RandomOf(e, m, next), cuda.Over(n)
	return h.Pair{
		Go:   func() error { return launchNearest(e.Stream, grid, out, queries, points, k) },
		Peer: e.Twin("nearest", grid, out, queries, points, n, m, k),
		Check: h.Answer[int32]{Out: out, Stray: 1e-3, Plain: func() []int32 {
			from, to := h.Download(e, queries), h.Download(e, points)
			return h.Tabulate(n*k, func(at int) int32 {
				order, q := h.Tabulate(m, func(j int) int32 { return int32(j) }), from[at%n]
				slices.SortStableFunc(order, func(a, b int32) int { return cmp.Compare(to[a].distance(q), to[b].distance(q)) })
				return order[at/n]
			})
		}}.Check(e),
	}
}

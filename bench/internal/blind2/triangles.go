package blind2

import (
	"slices"

	h "github.com/gouda-gpu/gouda/bench/internal/harness"
	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/kernel"
)

// triangles counts the neighbours that the two ends of each edge share, by merging their sorted lists.
//
//gouda:kernel
func triangles(t kernel.Thread, counts, start, from, to []int32) {
	for edge := range t.Range(len(to)) {
		u, v := from[edge], to[edge]
		a, b := to[start[u]:start[u+1]], to[start[v]:start[v+1]]
		count := 0
		for i, j := 0, 0; i < len(a) && j < len(b); {
			switch {
			case a[i] < b[j]:
				i++
			case a[i] > b[j]:
				j++
			default:
				count++
				i++
				j++
			}
		}
		counts[edge] = int32(count)
	}
}

func setupTriangles(e *h.Env) h.Pair {
	vertices := e.Size(1<<19, 30)
	starts, heads := h.Graph(e, vertices, e.Size(16, 5), e.Size(256, 16))
	n := len(heads)
	tails := make([]int32, n)
	for v := range vertices {
		for k := starts[v]; k < starts[v+1]; k++ {
			tails[k] = int32(v)
		}
	}
	counts, start, from, to := h.Make[int32](e, n), h.Upload(e, starts), h.Upload(e, tails), h.Upload(e, heads)
	return h.Pair{
		Go:   func() error { return launchTriangles(e.Stream, cuda.Over(n), counts, start, from, to) },
		Peer: e.TwinOver("triangles", n, counts, start, from, to, n),
		Check: h.Answer[int32]{Out: counts, Plain: func() []int32 {
			near := func(v int32) []int32 { return heads[starts[v]:starts[v+1]] }
			return h.Tabulate(n, func(k int) (count int32) {
				for _, w := range near(tails[k]) {
					if slices.Contains(near(heads[k]), w) {
						count++
					}
				}
				return count
			})
		}}.Check(e),
	}
}

package blind10

import (
	"fmt"
	"math"
	"math/rand/v2"

	h "github.com/gouda-gpu/gouda/bench/internal/harness"
	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/kernel"
)

type edge struct {
	from, to int32
	weight   uint32
}

// rank orders edges by weight, and then by index.
func rank(weight uint32, index int) uint64 { return uint64(weight)<<32 | uint64(index) }

// spanningTree is the search in a round of Borůvka's algorithm, as in ECL-MST: at the root of each tree of the forest, it
// records the rank of the lightest edge that leaves the tree. A root is its own parent.
//
//gouda:kernel
func spanningTree(t kernel.Thread, lightest []uint64, edges []edge, parents []int32) {
	root := func(v int32) int32 {
		for parents[v] != v {
			v = parents[v]
		}
		return v
	}
	for i := range t.Range(len(edges)) {
		e := edges[i]
		if a, b := root(e.from), root(e.to); a != b {
			kernel.AtomicMin(&lightest[a], rank(e.weight, i))
			kernel.AtomicMin(&lightest[b], rank(e.weight, i))
		}
	}
}

// The graph is a periodic grid, and the forest is what the first round leaves.
func setupSpanningTree(e *h.Env) h.Pair {
	width := e.Size(4096, 16)
	n := width * e.Size(2048, 8)
	graph := h.Draw(e, 2*n, func(i int, r *rand.Rand) edge {
		return edge{int32(i / 2), int32((i/2 + [2]int{1, width}[i%2]) % n), r.Uint32N(1 << 20)}
	})
	nearest := h.Draw(e, n, func(v int, _ *rand.Rand) int32 {
		least := uint64(math.MaxUint64)
		for _, i := range [4]int{2 * v, 2*v + 1, (v + n - 1) % n * 2, (v+n-width)%n*2 + 1} {
			least = min(least, rank(graph[i].weight, i))
		}
		return graph[uint32(least)].from + graph[uint32(least)].to - int32(v)
	})
	forest := h.Draw(e, n, func(v int, _ *rand.Rand) int32 {
		if w := nearest[v]; int(nearest[w]) != v || int(w) < v {
			return w
		}
		return int32(v)
	})
	lightest, edges, parents := h.Make[uint64](e, n), h.Upload(e, graph), h.Upload(e, forest)
	return h.Pair{
		Reset: func() error { return lightest.Fill(e.Stream, math.MaxUint64) },
		Go:    func() error { return launchSpanningTree(e.Stream, cuda.Over(2*n), lightest, edges, parents) },
		Peer: e.Fastest([]int{1, 2, 4}, func(each int) func() error {
			return e.TwinOver(fmt.Sprint("spanningTree", each), 2*n/each, lightest, edges, parents, 2*n/each)
		}),
		Check: h.Answer[uint64]{Out: lightest, Plain: func() []uint64 {
			return h.Tabulate(n, func(v int) uint64 {
				least := uint64(math.MaxUint64)
				if int(forest[v]) != v {
					return least
				}
				tree := map[int32]bool{int32(v): true}
				for size := 0; size < len(tree); {
					size = len(tree)
					for child, parent := range forest {
						if tree[parent] {
							tree[int32(child)] = true
						}
					}
				}
				for i, link := range graph {
					if tree[link.from] != tree[link.to] {
						least = min(least, uint64(link.weight)<<32+uint64(i))
					}
				}
				return least
			})
		}}.Check(e),
	}
}

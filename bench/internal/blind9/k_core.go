package blind9

import (
	"cmp"
	"slices"

	h "github.com/gouda-gpu/gouda/bench/internal/harness"
	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/kernel"
)

const deepestCore = 63

// kCore is a round of the core decomposition by h-indexes that vertex-centric graph engines use. It lowers a vertex's bound
// to the largest k for which k of its neighbours have bounds of at least k. No bound is above deepestCore.
//
//gouda:kernel
func kCore(t kernel.Thread, next, bounds, start, edges []int32) {
	for v := range t.Range(len(bounds)) {
		var counts [deepestCore + 1]int
		k := int(bounds[v])
		for _, u := range edges[start[v]:start[v+1]] {
			counts[min(int(bounds[u]), k)]++
		}
		for atLeast := counts[k]; atLeast < k; atLeast += counts[k] {
			k--
		}
		next[v] = int32(k)
	}
}

// The first bounds are the degrees.
func setupKCore(e *h.Env) h.Pair {
	n := e.Size(1<<21, 90)
	offsets, targets := h.Graph(e, n, e.Size(12, 6), e.Size(4096, 40))
	degrees := h.Tabulate(n, func(v int) int32 { return min(offsets[v+1]-offsets[v], deepestCore) })
	start, edges, first := h.Upload(e, offsets), h.Upload(e, targets), h.Upload(e, degrees)
	second, third := h.Make[int32](e, n), h.Make[int32](e, n)
	return h.Pair{
		Go: func() error {
			return cmp.Or(
				launchKCore(e.Stream, cuda.Over(n), second, first, start, edges),
				launchKCore(e.Stream, cuda.Over(n), third, second, start, edges))
		},
		Peer: e.Fastest([]int{0, 1}, func(form int) func() error {
			name, grid := []string{"kCoreLocal", "kCoreShared"}[form], h.Linear((n+127)/128, 128)
			one, two := e.Twin(name, grid, second, first, start, edges, n), e.Twin(name, grid, third, second, start, edges, n)
			if one == nil {
				return nil
			}
			return func() error { return cmp.Or(one(), two()) }
		}),
		Check: h.Answer[int32]{Out: third, Plain: func() []int32 {
			round := func(bounds []int32) []int32 {
				return h.Tabulate(n, func(v int) (k int32) {
					around := h.Tabulate(int(offsets[v+1]-offsets[v]), func(i int) int32 { return bounds[targets[int(offsets[v])+i]] })
					slices.Sort(around)
					for i, bound := range around {
						k = max(k, min(bound, int32(len(around)-i)))
					}
					return min(k, bounds[v])
				})
			}
			return round(round(degrees))
		}}.Check(e),
	}
}

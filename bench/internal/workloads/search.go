package workloads

import (
	"slices"

	h "github.com/gouda-gpu/gouda/bench/internal/harness"
	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/kernel"
)

// search finds where each query belongs in sorted.
//
//gouda:kernel
func search(t kernel.Thread, places []int32, sorted, queries []uint32) {
	for i := range t.Range(len(queries)) {
		at, _ := slices.BinarySearch(sorted, queries[i])
		places[i] = int32(at)
	}
}

func setupSearch(e *h.Env) h.Pair {
	n, length := e.Size(1<<24, 100), e.Size(1000000, 77)
	r := e.Rand()
	var last uint32
	values := h.Tabulate(length, func(int) uint32 { last += r.Uint32N(1000); return last })
	places, sorted, queries, grid := h.Make[int32](e, n), h.Upload(e, values), h.Random[uint32](e, n, 0, float64(last)), cuda.Over(n)
	return h.Pair{
		Go:   func() error { return launchSearch(e.Stream, grid, places, sorted, queries) },
		Peer: e.Twin("search", grid, places, sorted, queries, n, length),
		Check: h.Answer[int32]{Out: places, Plain: func() []int32 {
			wanted := h.Download(e, queries)
			return h.Tabulate(n, func(i int) int32 {
				return int32(slices.IndexFunc(values, func(v uint32) bool { return v >= wanted[i] }))
			})
		}}.Check(e),
	}
}

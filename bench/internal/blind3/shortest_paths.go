package blind3

import (
	"math"
	"math/rand/v2"
	"slices"

	h "github.com/gouda-gpu/gouda/bench/internal/harness"
	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/kernel"
)

const unreached = math.MaxInt32

type road struct{ to, length int32 }

// relax is a round of Bellman–Ford. next starts as a copy of distance.
//
//gouda:kernel
func relax(t kernel.Thread, next, distance, start []int32, roads []road) {
	for v := range t.Range(len(distance)) {
		if distance[v] == unreached {
			continue
		}
		for _, r := range roads[start[v]:start[v+1]] {
			if d := distance[v] + r.length; d < distance[r.to] {
				kernel.AtomicMin(&next[r.to], d)
			}
		}
	}
}

// The search is under way: it has reached three vertices in four.
func setupShortestPaths(e *h.Env) h.Pair {
	n := e.Size(1<<21, 60)
	starts, ends := h.Graph(e, n, 8, e.Size(1<<14, 30))
	all := h.Draw(e, len(ends), func(k int, r *rand.Rand) road { return road{ends[k], 1 + r.Int32N(255)} })
	known := h.Draw(e, n, func(_ int, r *rand.Rand) int32 {
		if r.IntN(4) == 0 {
			return unreached
		}
		return r.Int32N(1000)
	})
	next, distance, start, roads := h.Make[int32](e, n), h.Upload(e, known), h.Upload(e, starts), h.Upload(e, all)
	return h.Pair{
		Go:    func() error { return launchRelax(e.Stream, cuda.Over(n), next, distance, start, roads) },
		Peer:  e.TwinOver("relax", n, next, distance, start, roads, n),
		Reset: func() error { return cuda.Copy(e.Stream, next, distance) },
		Check: h.Answer[int32]{Out: next, Plain: func() []int32 {
			next := slices.Clone(known)
			for v, d := range known {
				for _, r := range all[starts[v]:starts[v+1]] {
					next[r.to] = int32(min(int(next[r.to]), int(d)+int(r.length)))
				}
			}
			return next
		}}.Check(e),
	}
}

package blind7

import (
	"slices"

	h "github.com/gouda-gpu/gouda/bench/internal/harness"
	"github.com/gouda-gpu/gouda/kernel"
)

const unseen = -1

// A visit is what the search from one source knows of a vertex.
type visit struct {
	paths      float64 // the number of shortest ones that end here
	dependency float64
	depth      int32
}

// betweenness adds to each vertex its share of the shortest paths from each source, by Brandes's algorithm. A block takes a source,
// searches a level at a time, and goes back through the levels. Each source has len(scores) of visits, queues and levelEnds.
//
//gouda:kernel
func betweenness(t kernel.Thread, scores []float64, visits []visit, queues, levelEnds, sources, starts, neighbours []int32) {
	tail := kernel.Shared[int32](t)
	n, me, threads := len(scores), t.ThreadIdx().X, t.BlockDim().X
	for s := range t.RangeBlocks(len(sources)) {
		state, queue, ends := visits[s*n:(s+1)*n], queues[s*n:(s+1)*n], levelEnds[s*n:(s+1)*n]
		for v := me; v < n; v += threads {
			state[v] = visit{depth: unseen}
		}
		t.SyncBlock()
		if me == 0 {
			state[sources[s]], queue[0], *tail = visit{paths: 1}, sources[s], 1
		}
		t.SyncBlock()
		var level int32
		for lo, hi := 0, 1; lo < hi; level++ {
			if me == 0 {
				ends[level] = int32(hi)
			}
			for k := lo + me; k < hi; k += threads {
				v := queue[k]
				paths := state[v].paths
				for _, w := range neighbours[starts[v]:starts[v+1]] {
					depth := kernel.AtomicLoad(&state[w].depth)
					if depth == unseen && kernel.AtomicCompareAndSwap(&state[w].depth, unseen, level+1) {
						queue[kernel.AtomicAdd(tail, 1)] = w
					}
					if depth == unseen || depth == level+1 {
						kernel.AtomicAdd(&state[w].paths, paths)
					}
				}
			}
			t.SyncBlock()
			lo, hi = hi, int(*tail)
			t.SyncBlock()
		}
		for level -= 2; level > 0; level-- { // nothing depends on the last level
			for k := int(ends[level-1]) + me; k < int(ends[level]); k += threads {
				v := queue[k]
				var share float64
				for _, w := range neighbours[starts[v]:starts[v+1]] {
					if next := &state[w]; next.depth == level+1 {
						share += (1 + next.dependency) / next.paths
					}
				}
				state[v].dependency = state[v].paths * share
				kernel.AtomicAdd(&scores[v], state[v].dependency)
			}
			t.SyncBlock()
		}
	}
}

// The graph is a small world: a ring with links nearby, and a few that go anywhere.
func setupBetweenness(e *h.Env) h.Pair {
	n, count, links := e.Size(4096, 40), e.Size(512, 3), e.Size(4, 2)
	r, graph := e.Rand(), make([][]int32, n)
	for v := range n {
		for k := range links {
			w := (v + 1 + k*(1+r.IntN(4))) % n
			if k > 0 && r.IntN(5) == 0 {
				w = (v + 1 + r.IntN(n-1)) % n
			}
			graph[v], graph[w] = append(graph[v], int32(w)), append(graph[w], int32(v))
		}
	}
	chosen := h.Tabulate(count, func(s int) int32 { return int32(s * n / count) })
	scores, visits, queues, levelEnds := h.Make[float64](e, n), h.Make[visit](e, count*n), h.Make[int32](e, count*n), h.Make[int32](e, count*n)
	sources, starts, neighbours := h.Upload(e, chosen), h.Upload(e, h.Offsets(graph)), h.Upload(e, slices.Concat(graph...))
	grid := h.Linear(count, 256)
	return h.Pair{
		Go: func() error {
			return launchBetweenness(e.Stream, grid, scores, visits, queues, levelEnds, sources, starts, neighbours)
		},
		Peer: e.Twin("betweenness", grid, scores, visits, queues, levelEnds, sources, starts, neighbours, n),
		Check: h.Answer[float64]{Out: scores, Same: h.Within(1e-10, 1.0), Plain: func() []float64 {
			from := h.Tabulate(n, func(source int) []visit {
				seen := slices.Repeat([]visit{{depth: unseen}}, n)
				seen[source] = visit{paths: 1}
				for queue := []int32{int32(source)}; len(queue) > 0; queue = queue[1:] {
					v := seen[queue[0]]
					for _, w := range graph[queue[0]] {
						if seen[w].depth == unseen {
							seen[w].depth, queue = v.depth+1, append(queue, w)
						}
						if seen[w].depth == v.depth+1 {
							seen[w].paths += v.paths
						}
					}
				}
				return seen
			})
			return h.Tabulate(n, func(v int) (score float64) {
				for _, s := range chosen {
					for end, whole := range from[s] {
						if a, b := from[s][v], from[v][end]; a.depth > 0 && b.depth > 0 && a.depth+b.depth == whole.depth {
							score += a.paths * b.paths / whole.paths
						}
					}
				}
				return score
			})
		}}.Check(e),
	}
}

package blind8

import (
	"cmp"
	"math/bits"
	"math/rand/v2"
	"slices"

	h "github.com/gouda-gpu/gouda/bench/internal/harness"
	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/kernel"
)

const uncoloured = 0

// priority is a hash that gives no two vertices the same number.
func priority(v int) uint32 {
	x := uint32(v) * 0x9e3779b1
	x = (x ^ x>>15) * 0x85ebca6b
	return x ^ x>>13
}

// colouring is a round of Jones and Plassmann's algorithm, with which sparse solvers find rows that they can relax together. A vertex
// that outranks its uncoloured neighbours takes the least colour that the others lack. It has under 63 neighbours.
//
//gouda:kernel
func colouring(t kernel.Thread, next, colours, starts, neighbours []int32) {
	choose := func(v int) int32 {
		var taken uint64 = 1 << uncoloured
		mine := priority(v)
		for _, w := range neighbours[starts[v]:starts[v+1]] {
			colour := colours[w]
			if colour == uncoloured && priority(int(w)) > mine {
				return uncoloured
			}
			taken |= 1 << colour
		}
		return int32(bits.TrailingZeros64(^taken))
	}
	for v := range t.Range(len(colours)) {
		colour := colours[v]
		if colour == uncoloured {
			colour = choose(v)
		}
		next[v] = colour
	}
}

// The graph is like an unstructured mesh: a periodic lattice with half of the links to the 26 points around each.
func setupColouring(e *h.Env) h.Pair {
	side, rounds := e.Size(128, 5), 12
	n := side * side * side
	graph := h.Draw(e, n, func(v int, _ *rand.Rand) []int32 {
		links, x, y, z := make([]int32, 0, 26), v%side+side-1, v/side%side+side-1, v/(side*side)+side-1
		for k := range 27 {
			w := ((z+k/9)%side*side+(y+k/3%3)%side)*side + (x+k%3)%side
			if w != v && priority(int(priority(min(v, w)))+max(v, w))>>31 == 0 {
				links = append(links, int32(w))
			}
		}
		return links
	})
	starts, neighbours := h.Upload(e, h.Offsets(graph)), h.Upload(e, slices.Concat(graph...))
	blank, odd, even := h.Make[int32](e, n), h.Make[int32](e, n), h.Make[int32](e, n)
	allRounds := func(round func(next, colours cuda.Buffer[int32]) func() error) func() error {
		first, toEven, toOdd := round(odd, blank), round(even, odd), round(odd, even)
		if first == nil {
			return nil
		}
		rest := h.Repeat(rounds/2-1, func() error { return cmp.Or(toOdd(), toEven()) })
		return func() error { return cmp.Or(first(), toEven(), rest()) }
	}
	return h.Pair{
		Go: allRounds(func(next, colours cuda.Buffer[int32]) func() error {
			return func() error { return launchColouring(e.Stream, cuda.Over(n), next, colours, starts, neighbours) }
		}),
		Peer: e.Fastest([]int{64, 128, 256}, func(threads int) func() error {
			return allRounds(func(next, colours cuda.Buffer[int32]) func() error {
				return e.Twin("colouring", h.Linear((n+threads-1)/threads, threads), next, colours, starts, neighbours, n)
			})
		}),
		// The colours are the greedy ones in order of priority. A vertex gets its own a round after the last of those that it waits for.
		Check: h.Answer[int32]{Out: even, Plain: func() []int32 {
			ranked, want, round := h.Tabulate(n, func(v int) int { return v }), make([]int32, n), make([]int, n)
			slices.SortFunc(ranked, func(v, w int) int { return cmp.Compare(priority(w), priority(v)) })
			for _, v := range ranked {
				for _, w := range graph[v] {
					round[v] = max(round[v], round[w])
				}
				if round[v]++; round[v] <= rounds {
					want[v] = 1
					for slices.ContainsFunc(graph[v], func(w int32) bool { return want[w] == want[v] }) {
						want[v]++
					}
				}
			}
			return want
		}}.Check(e),
	}
}

package blind10

import (
	"math/rand/v2"
	"slices"

	h "github.com/gouda-gpu/gouda/bench/internal/harness"
	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/kernel"
)

// A seed is a place in each of two sequences.
type seed struct{ target, query int32 }

// A segment reaches so many bases to each side of its seed.
type segment struct{ left, right, score int32 }

// xDrop extends seeds both ways without gaps, as BLAST and LASTZ do: until the score falls more than drop below its best.
// A base is a number below 4.
//
//gouda:kernel
func xDrop(t kernel.Thread, segments []segment, seeds []seed, target, query []byte, scores [][4]int32, drop int) {
	extend := func(i, j, step int) (length, best int) {
		score := 0
		for n := 1; i >= 0 && j >= 0 && i < len(target) && j < len(query); n++ {
			score += int(scores[target[i]][query[j]])
			if score > best {
				length, best = n, score
			} else if score < best-drop {
				break
			}
			i, j = i+step, j+step
		}
		return length, best
	}
	for k := range t.Range(len(seeds)) {
		i, j := int(seeds[k].target), int(seeds[k].query)
		left, leftScore := extend(i-1, j-1, -1)
		right, rightScore := extend(i, j, 1)
		segments[k] = segment{int32(left), int32(right), int32(leftScore + rightScore)}
	}
}

// The seeds are in the query's order. Most are chance hits, and a few lie on a diagonal where every other stretch is conserved.
func setupXDrop(e *h.Env) h.Pair {
	const drop, shift, stretch = 910, 13, 128
	size, n := e.Size(1<<24, 320), e.Size(1<<21, 40)
	hoxd70 := [][4]int32{{91, -114, -31, -123}, {-114, 100, -125, -31}, {-31, -125, 100, -114}, {-123, -31, -114, 91}}
	first := h.Draw(e, size, func(_ int, r *rand.Rand) byte { return byte(r.IntN(4)) })
	second := h.Draw(e, size, func(j int, r *rand.Rand) byte {
		if j/stretch%2 == 0 && r.IntN(3) > 0 {
			return first[(j+shift)%size]
		}
		return byte(r.IntN(4))
	})
	hits := h.Draw(e, n, func(k int, r *rand.Rand) seed {
		j := k*(size/n) + r.IntN(size/n)
		if r.IntN(e.Size(64, 4)) == 0 {
			return seed{int32((j + shift) % size), int32(j)}
		}
		return seed{int32(r.IntN(size)), int32(j)}
	})
	segments, seeds, target, query, scores := h.Make[segment](e, n), h.Upload(e, hits), h.Upload(e, first), h.Upload(e, second), h.Upload(e, hoxd70)
	return h.Pair{
		Go:   func() error { return launchXDrop(e.Stream, cuda.Over(n), segments, seeds, target, query, scores, drop) },
		Peer: e.TwinOver("xDrop", n, segments, seeds, target, query, scores, drop, size, size, n),
		Check: h.Answer[segment]{Out: segments, Plain: func() []segment {
			reach := func(a, b []byte) (length, best int32) {
				sums := []int32{0}
				for k := 0; k < min(len(a), len(b)) && slices.Max(sums)-sums[k] <= drop; k++ {
					sums = append(sums, sums[k]+hoxd70[a[k]][b[k]])
				}
				return int32(slices.Index(sums, slices.Max(sums))), slices.Max(sums)
			}
			reversed := func(s []byte) []byte { return h.Tabulate(len(s), func(k int) byte { return s[len(s)-1-k] }) }
			return h.Tabulate(n, func(k int) segment {
				left, leftScore := reach(reversed(first[:hits[k].target]), reversed(second[:hits[k].query]))
				right, rightScore := reach(first[hits[k].target:], second[hits[k].query:])
				return segment{left, right, leftScore + rightScore}
			})
		}}.Check(e),
	}
}

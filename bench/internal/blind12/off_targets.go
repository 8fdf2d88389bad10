package blind12

import (
	"math/rand/v2"

	h "github.com/gouda-gpu/gouda/bench/internal/harness"
	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/kernel"
)

const guideSize = 20

// A guide has a bit for each base that it accepts at each place. A base of the genome is one such bit.
type guide [guideSize]uint8

// offTargets compares CRISPR guides with every site where Cas9 can bind, as Cas-OFFinder does.
// For each guide it counts the sites with each number of mismatches, up to limit.
//
//gouda:kernel
func offTargets(t kernel.Thread, counts []int32, genome []uint8, sites []int32, guides []guide, limit int) {
	for i := range t.Range(len(sites)) {
		site := genome[sites[i]:][:guideSize]
		for g, pattern := range guides {
			mismatches := 0
			for k, base := range site {
				if base&pattern[k] == 0 {
					mismatches++
				}
			}
			if mismatches <= limit {
				kernel.AtomicAdd(&counts[g*(limit+1)+mismatches], 1)
			}
		}
	}
}

// A site is followed by NGG. Each guide is cut from one, and accepts any first base.
func setupOffTargets(e *h.Env) h.Pair {
	const guanine = 4
	size, count, limit := e.Size(1<<26, 1000), e.Size(32, 3), e.Size(5, 12)
	bases := h.Draw(e, size, func(_ int, r *rand.Rand) uint8 { return 1 << (r.Uint32() % 4) })
	places := make([]int32, 0, size/15)
	for i := range size - guideSize - 4 {
		if bases[i+guideSize+1]&bases[i+guideSize+2] == guanine {
			places = append(places, int32(i))
		}
	}
	patterns := h.Draw(e, count, func(_ int, r *rand.Rand) guide {
		g := guide(bases[places[r.IntN(len(places))]:])
		g[0] = 15
		return g
	})
	n, counts := len(places), h.Make[int32](e, count*(limit+1))
	genome, sites, guides := h.Upload(e, bases), h.Upload(e, places), h.Upload(e, patterns)
	forms := map[int]string{1: "offTargets1", 4: "offTargets4"}
	return h.Pair{
		Go: func() error { return launchOffTargets(e.Stream, cuda.Over(n), counts, genome, sites, guides, limit) },
		Peer: e.Fastest([]int{1, 4}, func(each int) func() error {
			return e.TwinOver(forms[each], (n+each-1)/each, counts, genome, sites, guides, limit, count, n)
		}),
		Check: h.Answer[int32]{Out: counts, Plain: func() (want []int32) {
			for _, g := range patterns {
				var byMatches [guideSize + 1]int32
				for _, place := range places {
					matches := 1
					for k := 1; k < guideSize; k++ {
						if bases[int(place)+k] == g[k] {
							matches++
						}
					}
					byMatches[matches]++
				}
				want = append(want, h.Tabulate(limit+1, func(m int) int32 { return byMatches[guideSize-m] })...)
			}
			return want
		}}.Check(e),
	}
}

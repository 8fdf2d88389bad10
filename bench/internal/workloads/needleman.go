package workloads

import (
	"math/rand/v2"

	h "github.com/gouda-gpu/gouda/bench/internal/harness"
	"github.com/gouda-gpu/gouda/kernel"
)

type scoring struct{ match, mismatch, gap int32 }

// pair locates two sequences in the text.
type pair struct{ a, b, end int32 }

// needleman aligns one pair in each block, a diagonal at a time.
//
//gouda:kernel
func needleman(t kernel.Thread, scores []int32, text []byte, pairs []pair, sc scoring, width int) {
	shared := kernel.SharedSlice[int32](t)
	p := pairs[t.BlockIdx().X]
	a, b := text[p.a:p.b], text[p.b:p.end]
	older, old, cur := shared[:width], shared[width:2*width], shared[2*width:]
	for d := 0; d <= len(a)+len(b); d++ {
		for i := max(0, d-len(b)) + t.ThreadIdx().X; i <= min(d, len(a)); i += t.BlockDim().X {
			if i == 0 || i == d {
				cur[i] = int32(d) * sc.gap
				continue
			}
			sub := sc.mismatch
			if a[i-1] == b[d-i-1] {
				sub = sc.match
			}
			cur[i] = max(older[i-1]+sub, old[i-1]+sc.gap, old[i]+sc.gap)
		}
		t.SyncBlock()
		older, old, cur = old, cur, older
	}
	if t.ThreadIdx().X == 0 {
		scores[t.BlockIdx().X] = old[len(a)]
	}
}

func setupNeedleman(e *h.Env) h.Pair {
	n, longest, sc := e.Size(8192, 3), e.Size(384, 40), scoring{5, -4, -3}
	r := e.Rand()
	var end int32
	spans := h.Tabulate(n, func(int) pair {
		p := pair{a: end}
		p.b = p.a + int32(longest-r.IntN(longest/2))
		p.end = p.b + int32(longest-r.IntN(longest/2))
		end = p.end
		return p
	})
	letters := h.Draw(e, int(end), func(_ int, r *rand.Rand) byte { return "ACGT"[r.IntN(4)] })
	scores, text, pairs, width := h.Make[int32](e, n), h.Upload(e, letters), h.Upload(e, spans), longest+1
	grid := h.Linear(n, e.Size(128, 32))
	grid.SharedBytes = 3 * 4 * width
	return h.Pair{
		Go:   func() error { return launchNeedleman(e.Stream, grid, scores, text, pairs, sc, width) },
		Peer: e.Twin("needleman", grid, scores, text, pairs, sc, width),
		Check: h.Answer[int32]{Out: scores, Plain: func() []int32 {
			return h.Tabulate(n, func(k int) int32 {
				a, b := letters[spans[k].a:spans[k].b], letters[spans[k].b:spans[k].end]
				row := h.Tabulate(len(b)+1, func(j int) int32 { return int32(j) * sc.gap })
				for _, x := range a {
					next := []int32{row[0] + sc.gap}
					for j, y := range b {
						sub := sc.mismatch
						if x == y {
							sub = sc.match
						}
						next = append(next, max(row[j]+sub, row[j+1]+sc.gap, next[j]+sc.gap))
					}
					row = next
				}
				return row[len(b)]
			})
		}}.Check(e),
	}
}

package blind6

import (
	"math/bits"
	"math/rand/v2"
	"slices"

	h "github.com/gouda-gpu/gouda/bench/internal/harness"
	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/kernel"
)

const (
	seedLength = 15
	lookBack   = 64 // anchors that may come before one in its chain
	longestGap = 5000
	bandwidth  = 500
)

// An anchor is where a seed ends in the reference and in a read.
type anchor struct{ reference, query int32 }

// A link is the score of the best chain that ends at an anchor, and the anchor before it in the read, or -1.
type link struct{ score, previous int32 }

func stronger(a, b link) link {
	if b.score > a.score || b.score == a.score && b.previous > a.previous {
		return b
	}
	return a
}

// gain is what b adds to a chain that ends at a, if it can follow a.
func gain(a, b anchor) (score int, ok bool) {
	dr, dq := int(b.reference-a.reference), int(b.query-a.query)
	gap := max(dr-dq, dq-dr)
	if dr <= 0 || dq <= 0 || dr > longestGap || dq > longestGap || gap > bandwidth {
		return 0, false
	}
	return min(dr, dq, seedLength) - gap*seedLength/100 - bits.Len(uint(gap))/2, true
}

// chain links the anchors of long reads, as minimap2 does. A warp takes a read, and its lanes try the anchors before each one.
//
//gouda:kernel
func chain(t kernel.Thread, links []link, anchors []anchor, starts []int32) {
	for read := range t.RangeWarps(len(starts) - 1) {
		mine, out := anchors[starts[read]:starts[read+1]], links[starts[read]:starts[read+1]]
		for i, a := range mine {
			best := link{seedLength, -1}
			for j := max(i-lookBack, 0) + t.Lane(); j < i; j += kernel.WarpSize {
				if score, ok := gain(mine[j], a); ok {
					best = stronger(best, link{out[j].score + int32(score), int32(j)})
				}
			}
			if best = kernel.WarpReduce(t, best, stronger); t.Lane() == 0 {
				out[i] = best
			}
			t.SyncWarp()
		}
	}
}

func setupChain(e *h.Env) h.Pair {
	n, typical := e.Size(8192, 3), e.Size(400, 80)
	reads := h.Draw(e, n, func(_ int, r *rand.Rand) []anchor {
		at := anchor{reference: r.Int32N(1 << 30)}
		return h.Tabulate(typical/2+r.IntN(typical), func(int) anchor {
			step := 3 + r.Int32N(60)
			at = anchor{at.reference + step, at.query + step + r.Int32N(5) - 2}
			if r.IntN(5) == 0 { // a seed that matches by chance
				return anchor{at.reference, r.Int32N(int32(40 * typical))}
			}
			return at
		})
	})
	anchors, starts := h.Upload(e, slices.Concat(reads...)), h.Upload(e, h.Offsets(reads))
	links := h.Make[link](e, anchors.Len())
	return h.Pair{
		Go:   func() error { return launchChain(e.Stream, cuda.Over(n*kernel.WarpSize), links, anchors, starts) },
		Peer: e.TwinOver("chain", n*kernel.WarpSize, links, anchors, starts, n),
		Check: h.Answer[link]{Out: links, Plain: func() (want []link) {
			for _, read := range reads {
				best := slices.Repeat([]link{{seedLength, -1}}, len(read))
				for j, a := range read {
					for i := j + 1; i < min(j+1+lookBack, len(read)); i++ {
						if score, ok := gain(a, read[i]); ok && best[j].score+int32(score) >= best[i].score {
							best[i] = link{best[j].score + int32(score), int32(j)}
						}
					}
				}
				want = append(want, best...)
			}
			return want
		}}.Check(e),
	}
}

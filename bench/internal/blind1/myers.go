package blind1

import (
	"math/rand/v2"
	"slices"

	h "github.com/gouda-gpu/gouda/bench/internal/harness"
	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/kernel"
)

const readLength = 64

// code numbers the letters A, C, T and G.
func code(base byte) int { return int(base >> 1 & 3) }

// myers finds each read's least edit distance to a part of its window of the genome, by Myers's bit vectors.
//
//gouda:kernel
func myers(t kernel.Thread, distance []int32, reads, genome []byte, starts []int32, window int) {
	for i := range t.Range(len(distance)) {
		var matches [4]uint64
		for k, base := range reads[i*readLength : (i+1)*readLength] {
			matches[code(base)] |= 1 << k
		}
		plus, minus := ^uint64(0), uint64(0)
		score, best := readLength, readLength
		for _, base := range genome[starts[i]:][:window] {
			eq := matches[code(base)]
			xv, xh := eq|minus, ((eq&plus)+plus)^plus|eq
			rise, fall := minus|^(xh|plus), plus&xh
			score += int(rise>>63) - int(fall>>63)
			plus, minus = fall<<1|^(xv|rise<<1), rise<<1&xv
			best = min(best, score)
		}
		distance[i] = int32(best)
	}
}

func setupMyers(e *h.Env) h.Pair {
	n, length, window := e.Size(1<<20, 9), e.Size(1<<24, 500), 128
	distance, reads, genome := h.Make[int32](e, n), h.Bases(e, n*readLength), h.Bases(e, length)
	// The reads are sorted by position.
	first := h.Draw(e, n, func(i int, r *rand.Rand) int32 { return int32(i*(length-2*window)/n + r.IntN(16)) })
	starts := h.Upload(e, first)
	return h.Pair{
		Go:   func() error { return launchMyers(e.Stream, cuda.Over(n), distance, reads, genome, starts, window) },
		Peer: e.TwinOver("myers", n, distance, reads, genome, starts, n, window),
		Check: h.Answer[int32]{Out: distance, Plain: func() []int32 {
			reads, genome := h.Download(e, reads), h.Download(e, genome)
			return h.Tabulate(n, func(i int) int32 {
				row := make([]int32, window+1)
				for _, a := range reads[i*readLength:][:readLength] {
					next := []int32{row[0] + 1}
					for j, b := range genome[first[i]:][:window] {
						next = append(next, min(row[j]+int32(min(a^b, 1)), row[j+1]+1, next[j]+1))
					}
					row = next
				}
				return slices.Min(row)
			})
		}}.Check(e),
	}
}

package blind13

import (
	"math/rand/v2"
	"slices"

	h "github.com/gouda-gpu/gouda/bench/internal/harness"
	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/kernel"
)

const (
	aminoAcids    = 20
	statesPerLane = 8
	states        = statesPerLane * kernel.WarpSize
	baseScore     = 190 // stands for zero, so that scores fit a byte
	saturated     = 255
)

// msv is HMMER's first filter: it scores each protein by its best chain of ungapped matches to a profile. A match scores bias less
// its cost, and a segment costs enter and leave. A warp takes a protein, and gives up on a score that would not fit a byte.
//
//gouda:kernel
func msv(t kernel.Thread, scores []int32, residues []byte, starts []int32, costs [][states]byte, bias, enter, leave int) {
	for protein := range t.RangeWarps(len(scores)) {
		var cells [statesPerLane]int
		best := 0
		for _, residue := range residues[starts[protein]:starts[protein+1]] {
			begin, end := max(baseScore, best)-enter, 0
			diagonal := kernel.ShuffleUp(t, cells[statesPerLane-1], 1)
			if t.Lane() == 0 {
				diagonal = 0
			}
			for k, old := range cells {
				cells[k] = max(max(diagonal, begin)+bias-int(costs[residue][t.Lane()*statesPerLane+k]), 0)
				end = max(end, cells[k])
				diagonal = old
			}
			end = kernel.WarpReduce(t, end, func(a, b int) int { return max(a, b) })
			if end+bias >= saturated {
				best = saturated
				break
			}
			best = max(best, end-leave)
		}
		if t.Lane() == 0 {
			scores[protein] = int32(best)
		}
	}
}

// One protein in 64 starts with the profile's consensus.
func setupMSV(e *h.Env) h.Pair {
	const bias, enter, leave = 12, 63, 3
	n, length := e.Size(1<<14, 4), e.Size(200, 20)
	profile := h.Draw(e, aminoAcids, func(_ int, r *rand.Rand) (row [states]byte) {
		for k := range row {
			row[k] = byte(2 + r.IntN(32))
		}
		return row
	})
	proteins := h.Draw(e, n, func(i int, r *rand.Rand) []byte {
		return h.Tabulate(length/2+r.IntN(length), func(k int) byte {
			if i%64 == 0 && k < 24 {
				column := h.Tabulate(aminoAcids, func(a int) byte { return profile[a][k] })
				return byte(slices.Index(column, slices.Min(column)))
			}
			return byte(r.IntN(aminoAcids))
		})
	})
	scores, costs := h.Make[int32](e, n), h.Upload(e, profile)
	residues, starts := h.Upload(e, slices.Concat(proteins...)), h.Upload(e, h.Offsets(proteins))
	return h.Pair{
		Go: func() error {
			return launchMsv(e.Stream, cuda.Over(n*kernel.WarpSize), scores, residues, starts, costs, bias, enter, leave)
		},
		Peer: e.TwinOver("msv", n*kernel.WarpSize, scores, residues, starts, costs, bias, enter, leave, n),
		Check: h.Answer[int32]{Out: scores, Plain: func() []int32 {
			return h.Tabulate(n, func(i int) int32 {
				row, best := make([]int, states+1), 0
				for _, residue := range proteins[i] {
					for k := states; k > 0; k-- {
						row[k] = max(0, max(row[k-1], baseScore-enter, best-enter)+bias-int(profile[residue][k-1]))
					}
					if slices.Max(row) >= saturated-bias {
						return saturated
					}
					best = max(best, slices.Max(row)-leave)
				}
				return int32(best)
			})
		}}.Check(e),
	}
}

package blind11

import (
	"bytes"
	"fmt"

	h "github.com/gouda-gpu/gouda/bench/internal/harness"
	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/kernel"
)

const dustWindow = 64 // in bases

// dust scores how repetitive each read is, as BLAST's DustMasker and PRINSEQ do: the most pairs of equal triplets in any window.
//
//gouda:kernel
func dust(t kernel.Thread, scores []int32, reads []byte, length int) {
	for r := range t.Range(len(scores)) {
		read := reads[r*length : (r+1)*length]
		triplet := func(i int) int { return int(read[i]>>1&3)<<4 | int(read[i+1]>>1&3)<<2 | int(read[i+2]>>1&3) }
		var counts [64]uint8
		pairs, most := 0, 0
		for end := 2; end < length; end++ {
			if end >= dustWindow {
				old := triplet(end - dustWindow)
				counts[old]--
				pairs -= int(counts[old])
			}
			next := triplet(end - 2)
			pairs += int(counts[next])
			counts[next]++
			most = max(most, pairs)
		}
		scores[r] = int32(most)
	}
}

func setupDust(e *h.Env) h.Pair {
	n, length := e.Size(1<<21, 6), e.Size(152, 88)
	scores, reads := h.Make[int32](e, n), h.Bases(e, n*length)
	return h.Pair{
		Go: func() error { return launchDust(e.Stream, cuda.Over(n), scores, reads, length) },
		Peer: e.Fastest([]int{8, 32}, func(bits int) func() error {
			return e.Twin(fmt.Sprint("dust", bits), h.Linear((n+127)/128, 128), scores, reads, length/8, n)
		}),
		Check: h.Answer[int32]{Out: scores, Plain: func() []int32 {
			all := h.Download(e, reads)
			return h.Tabulate(n, func(r int) (most int32) {
				for start := range length - dustWindow + 1 {
					window, pairs := all[r*length+start:], int32(0)
					for i := range dustWindow - 2 {
						for j := range i {
							if bytes.Equal(window[i:i+3], window[j:j+3]) {
								pairs++
							}
						}
					}
					most = max(most, pairs)
				}
				return most
			})
		}}.Check(e),
	}
}

package blind2

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"strings"

	h "github.com/gouda-gpu/gouda/bench/internal/harness"
	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/kernel"
)

// kmers counts each run of k letters in the reads, as the lesser of itself and its reverse complement.
// A run that holds an unknown letter is not counted.
//
//gouda:kernel
func kmers(t kernel.Thread, counts []uint32, reads []byte, length, k int) {
	for i := range t.Range(len(reads) / length) {
		forward, reverse, known := 0, 0, 0
		for _, base := range reads[i*length : (i+1)*length] {
			var code int
			switch base {
			case 'A':
				code = 0
			case 'C':
				code = 1
			case 'G':
				code = 2
			case 'T':
				code = 3
			default:
				known = 0
				continue
			}
			forward = (forward<<2 | code) & (1<<(2*k) - 1)
			reverse = reverse>>2 | (3-code)<<(2*k-2)
			if known++; known >= k {
				kernel.AtomicAdd(&counts[min(forward, reverse)], 1)
			}
		}
	}
}

func setupKmers(e *h.Env) h.Pair {
	n, length, k := e.Size(1<<18, 20), e.Size(128, 32), e.Size(11, 3)
	counts, reads := h.Make[uint32](e, 1<<(2*k)), h.RandomOf(e, n*length, func(r *rand.Rand) byte { return "ACGTN"[r.IntN(201)/50] })
	return h.Pair{
		Go:   func() error { return launchKmers(e.Stream, cuda.Over(n), counts, reads, length, k) },
		Peer: e.TwinOver("kmers", n, counts, reads, n, length/16, k),
		Check: h.Answer[uint32]{Out: counts, Plain: func() []uint32 {
			counts := make([]uint32, 1<<(2*k))
			for read := range slices.Chunk(h.Download(e, reads), length) {
				for known := range bytes.SplitSeq(read, []byte("N")) {
					for ; len(known) >= k; known = known[1:] {
						forward, reverse := 0, 0
						for j := range k {
							forward, reverse = 4*forward+strings.IndexByte("ACGT", known[j]), 4*reverse+strings.IndexByte("TGCA", known[k-1-j])
						}
						counts[min(forward, reverse)]++
					}
				}
			}
			return counts
		}}.Check(e),
	}
}

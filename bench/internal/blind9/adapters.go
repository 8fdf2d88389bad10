package blind9

import (
	"math/bits"
	"math/rand/v2"

	h "github.com/gouda-gpu/gouda/bench/internal/harness"
	"github.com/gouda-gpu/gouda/kernel"
)

const (
	leastOverlap  = 4
	basesPerError = 8
	truSeq        = "AGATCGGAAGAGCACACGTCTGAACTCCAGTC"
)

// startsWith reports whether bases starts with the adapter, or with as much of it as fits, but for a few errors.
func startsWith(bases, adapter []byte) bool {
	overlap := min(len(bases), len(adapter))
	spare := overlap / basesPerError
	for i := range overlap {
		if bases[i] != adapter[i] {
			if spare--; spare < 0 {
				return false
			}
		}
	}
	return true
}

// adapters finds how much of each read comes before the sequencing adapter, as fastp does to trim it.
// A warp takes a read, and each lane tries a position.
//
//gouda:kernel
func adapters(t kernel.Thread, kept, start []int32, bases, adapter []byte) {
	for r := range t.RangeWarps(len(kept)) {
		read := bases[start[r]:start[r+1]]
		keep := len(read)
		for first := 0; first+leastOverlap <= len(read); first += kernel.WarpSize {
			at := first + t.Lane()
			if found := t.Ballot(at+leastOverlap <= len(read) && startsWith(read[at:], adapter)); found != 0 {
				keep = first + bits.TrailingZeros32(found)
				break
			}
		}
		if t.Lane() == 0 {
			kept[r] = int32(keep)
		}
	}
}

// About a third of the reads run into the adapter. The bases end in padding, so that they can be read as words.
func setupAdapters(e *h.Env) h.Pair {
	const length = 150
	n := e.Size(1<<19, 12)
	letters := make([]byte, n*length+8)
	h.Each(e, n, func(i int, r *rand.Rand) {
		read := letters[i*length:][:length]
		for k := range read {
			read[k] = "ACGT"[r.Uint32()%4]
		}
		if insert := 30 + r.IntN(360); insert < length {
			copy(read[insert:], truSeq)
			read[insert+r.IntN(length-insert)] = 'N'
		}
	})
	kept, start := h.Make[int32](e, n), h.Upload(e, h.Tabulate(n+1, func(i int) int32 { return int32(i * length) }))
	bases, adapter, grid := h.Upload(e, letters), h.Upload(e, []byte(truSeq)), h.Linear((n+7)/8, 256)
	return h.Pair{
		Go: func() error { return launchAdapters(e.Stream, grid, kept, start, bases, adapter) },
		Peer: e.Fastest([]int{0, 1}, func(form int) func() error {
			return e.TwinOver([]string{"adaptersBytes", "adaptersWords"}[form], 32*n, kept, start, bases, adapter, len(truSeq), n)
		}),
		Check: h.Answer[int32]{Out: kept, Plain: func() []int32 {
			return h.Tabulate(n, func(i int) int32 {
				keep := length
				for at := length - leastOverlap; at >= 0; at-- {
					compared, wrong := 0, 0
					for ; compared < len(truSeq) && at+compared < length; compared++ {
						if letters[i*length+at+compared] != truSeq[compared] {
							wrong++
						}
					}
					if wrong*basesPerError <= compared {
						keep = at
					}
				}
				return int32(keep)
			})
		}}.Check(e),
	}
}

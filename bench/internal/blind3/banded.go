package blind3

import (
	h "github.com/gouda-gpu/gouda/bench/internal/harness"
	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/kernel"
)

const band = 16

type scoring struct{ match, mismatch, gap int }

// banded gives each read's best Smith–Waterman score within a band of diagonals of its target, as read mappers
// extend a seed. A target is band longer than a read.
//
//gouda:kernel
func banded(t kernel.Thread, scores []int32, reads, targets []byte, length int, sc scoring) {
	for n := range t.Range(len(scores)) {
		read, target := reads[n*length:][:length], targets[n*(length+band):][:length+band]
		var row [band + 1]int // the last stays 0
		best := 0
		for i, base := range read {
			left := 0
			for k := range band {
				step := sc.mismatch
				if base == target[i+k] {
					step = sc.match
				}
				left = max(0, row[k]+step, row[k+1]-sc.gap, left-sc.gap)
				row[k] = left
				best = max(best, left)
			}
		}
		scores[n] = int32(best)
	}
}

func setupBanded(e *h.Env) h.Pair {
	n, length, sc := e.Size(1<<19, 5), e.Size(128, 32), scoring{2, -3, 2}
	scores, reads, targets := h.Make[int32](e, n), h.Bases(e, n*length), h.Bases(e, n*(length+band))
	return h.Pair{
		Go:   func() error { return launchBanded(e.Stream, cuda.Over(n), scores, reads, targets, length, sc) },
		Peer: e.TwinOver("banded", n, scores, reads, targets, n, length/16, sc.match, sc.mismatch, sc.gap),
		Check: h.Answer[int32]{Out: scores, Plain: func() []int32 {
			reads, targets := h.Download(e, reads), h.Download(e, targets)
			return h.Tabulate(n, func(k int) int32 {
				score, best := map[[2]int]int{}, 0
				for i, base := range reads[k*length:][:length] {
					for j := i; j < i+band; j++ {
						step := sc.mismatch
						if base == targets[k*(length+band)+j] {
							step = sc.match
						}
						v := max(0, score[[2]int{i - 1, j - 1}]+step, max(score[[2]int{i - 1, j}], score[[2]int{i, j - 1}])-sc.gap)
						score[[2]int{i, j}], best = v, max(best, v)
					}
				}
				return int32(best)
			})
		}}.Check(e),
	}
}

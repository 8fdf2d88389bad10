package blind13

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"

	h "github.com/gouda-gpu/gouda/bench/internal/harness"
	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/kernel"
)

const (
	modeCount       = 5
	backgroundShare = 0.9 // of the weight
	backgroundLimit = 16  // in squared deviations
	matchLimit      = 9
	newVariance     = 15
	leastVariance   = 4
	mostVariance    = 75
)

type gaussian struct{ weight, mean, variance float32 }

// background marks the pixels of a frame that move, and updates each pixel's mixture of Gaussians, after OpenCV's MOG2. The model
// has a plane for each mode, with the heaviest first.
//
//gouda:kernel
func background(t kernel.Thread, mask []byte, next, model []gaussian, frame []byte, rate float32) {
	n := len(frame)
	for i := range t.Range(n) {
		var modes [modeCount]gaussian
		var total float32
		x, matched, label := float32(frame[i]), -1, byte(255)
		for k := range modes {
			m := model[k*n+i]
			m.weight *= 1 - rate
			if matched < 0 {
				d := x - m.mean
				if total < backgroundShare && d*d < backgroundLimit*m.variance {
					label = 0
				}
				if d*d < matchLimit*m.variance {
					matched = k
					m.weight += rate
					pull := rate / m.weight
					m.mean += pull * d
					m.variance = min(max(m.variance+pull*(d*d-m.variance), leastVariance), mostVariance)
				}
			}
			modes[k] = m
			total += m.weight
		}
		if matched < 0 {
			matched = modeCount - 1
			total += rate - modes[matched].weight
			modes[matched] = gaussian{rate, x, newVariance}
		}
		for k := matched; k > 0 && modes[k].weight > modes[k-1].weight; k-- {
			modes[k], modes[k-1] = modes[k-1], modes[k]
		}
		scale := 1 / total
		for k, m := range modes {
			m.weight *= scale
			next[k*n+i] = m
		}
		mask[i] = label
	}
}

// Most pixels are near their heaviest mode.
func setupBackground(e *h.Env) h.Pair {
	const rate = float32(0.05)
	n := e.Size(3840*2160, 200)
	mask, next, model := h.Make[byte](e, n), h.Make[gaussian](e, modeCount*n), h.Make[gaussian](e, modeCount*n)
	for k, weight := range [modeCount]float32{0.6, 0.2, 0.12, 0.05, 0.03} {
		plane := h.RandomOf(e, n, func(r *rand.Rand) gaussian {
			return gaussian{weight * h.Uniform(r, 0.9, 1.1), float32(60+35*k) + h.Uniform(r, -4, 4), h.Uniform(r, 8, 40)}
		})
		e.Fail(cuda.Copy(e.Stream, model.Slice(k*n, (k+1)*n), plane))
	}
	frame := h.RandomOf(e, n, func(r *rand.Rand) byte {
		if r.IntN(5) == 0 {
			return byte(r.IntN(256))
		}
		return byte(55 + r.IntN(11))
	})
	plain := func() ([]byte, []gaussian) {
		labels, all := make([]byte, n), h.Download(e, model)
		for i, pixel := range h.Download(e, frame) {
			x := float32(pixel)
			modes := h.Tabulate(modeCount, func(k int) gaussian { m := all[k*n+i]; m.weight *= 1 - rate; return m })
			within := func(limit float32) func(gaussian) bool {
				return func(m gaussian) bool { return (x-m.mean)*(x-m.mean) < limit*m.variance }
			}
			weigh := func(modes []gaussian) (sum float32) {
				for _, m := range modes {
					sum += m.weight
				}
				return sum
			}
			if k := slices.IndexFunc(modes, within(backgroundLimit)); k < 0 || weigh(modes[:k]) >= backgroundShare {
				labels[i] = 255
			}
			if k := slices.IndexFunc(modes, within(matchLimit)); k < 0 {
				modes[modeCount-1] = gaussian{rate, x, newVariance}
			} else {
				m := modes[k]
				w := m.weight + rate
				variance := (m.weight*m.variance + rate*(x-m.mean)*(x-m.mean)) / w
				modes[k] = gaussian{w, (m.weight*m.mean + rate*x) / w, min(max(variance, leastVariance), mostVariance)}
			}
			slices.SortStableFunc(modes, func(a, b gaussian) int { return cmp.Compare(b.weight, a.weight) })
			for k, m := range modes {
				all[k*n+i] = gaussian{m.weight / weigh(modes), m.mean, m.variance}
			}
		}
		return labels, all
	}
	near := h.Within[float32](1e-5, 1)
	checkMask := h.Answer[byte]{Out: mask, Stray: 1e-4, Plain: func() []byte { want, _ := plain(); return want }}.Check(e)
	checkModel := h.Answer[gaussian]{
		Out: next, Stray: 1e-4, Plain: func() []gaussian { _, want := plain(); return want },
		Same: func(a, b gaussian) bool {
			return near(a.weight, b.weight) && near(a.mean, b.mean) && near(a.variance, b.variance)
		},
	}.Check(e)
	return h.Pair{
		Go: func() error { return launchBackground(e.Stream, cuda.Over(n), mask, next, model, frame, rate) },
		Peer: e.Fastest([]int{1, 2}, func(each int) func() error {
			return e.TwinOver(fmt.Sprint("background", each), n/each, mask, next, model, frame, rate, n/each)
		}),
		Bytes: n * (2 + 2*12*modeCount),
		Check: func(goSide, peer func() error) error {
			return cmp.Or(checkMask(goSide, peer), checkModel(goSide, peer))
		},
	}
}

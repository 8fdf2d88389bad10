package blind11

import (
	"fmt"
	"math"

	h "github.com/gouda-gpu/gouda/bench/internal/harness"
	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/kernel"
)

const rates = 4 // of mutation

// A transition gives the chance that each base becomes each other along a branch.
type transition [4][4]float64

// felsenstein is a step of the pruning algorithm, as in BEAGLE: from the likelihoods of two subtrees at each site of an alignment it
// gives their parent's, scaled so that the greatest is 1. The axes of likelihoods are rate, site and base.
//
//gouda:kernel
func felsenstein(t kernel.Thread, parent, logScales, left, right []float64, toLeft, toRight []transition) {
	sites := len(logScales)
	for site := range t.Range(sites) {
		var joint [rates][4]float64
		var greatest float64
		for rate := range rates {
			at := (rate*sites + site) * 4
			for from := range 4 {
				var a, b float64
				for to := range 4 {
					a += toLeft[rate][from][to] * left[at+to]
					b += toRight[rate][from][to] * right[at+to]
				}
				joint[rate][from] = a * b
				greatest = max(greatest, a*b)
			}
		}
		scale := 1 / greatest
		for rate := range rates {
			for base, v := range joint[rate] {
				parent[(rate*sites+site)*4+base] = v * scale
			}
		}
		logScales[site] = math.Log(greatest)
	}
}

func setupFelsenstein(e *h.Env) h.Pair {
	sites := e.Size(1<<21, 24)
	n := rates * sites * 4
	branch := func(length float64) []transition { // by Kimura's model
		return h.Tabulate(rates, func(rate int) (m transition) {
			d := length * (0.2 + 0.6*float64(rate))
			a, b := math.Exp(-d), math.Exp(-1.5*d)
			for k := range 16 {
				m[k/4][k%4] = [4]float64{1 + a + 2*b, 1 - a, 1 + a - 2*b, 1 - a}[k/4^k%4] / 4
			}
			return m
		})
	}
	short, long := branch(0.1), branch(0.3)
	left, right, toLeft, toRight := h.Random[float64](e, n, 0.001, 1), h.Random[float64](e, n, 0.001, 1), h.Upload(e, short), h.Upload(e, long)
	out := h.Make[float64](e, n+sites)
	parent, logScales := out.Slice(0, n), out.Slice(n, n+sites)
	return h.Pair{
		Go: func() error {
			return launchFelsenstein(e.Stream, cuda.Over(sites), parent, logScales, left, right, toLeft, toRight)
		},
		Peer: e.Fastest([]int{1, 2}, func(lanes int) func() error {
			return e.TwinOver(fmt.Sprint("felsenstein", lanes), sites*lanes, parent, logScales, left, right, toLeft, toRight, sites)
		}),
		Bytes: 8 * (3*n + sites),
		Check: h.Answer[float64]{Out: out, Same: h.Within(1e-12, 1.0), Plain: func() []float64 {
			x, y, want := h.Download(e, left), h.Download(e, right), make([]float64, n+sites)
			greatest := make([]float64, sites)
			for i := range n {
				rate, site := i/4/sites, i/4%sites
				for pair := range 16 {
					want[i] += short[rate][i%4][pair/4] * long[rate][i%4][pair%4] * x[i&^3+pair/4] * y[i&^3+pair%4]
				}
				greatest[site] = max(greatest[site], want[i])
			}
			for i := range n {
				want[i] /= greatest[i/4%sites]
			}
			for site, v := range greatest {
				want[n+site] = math.Log(v)
			}
			return want
		}}.Check(e),
	}
}

package blind9

import (
	"math"
	"math/rand/v2"

	h "github.com/gouda-gpu/gouda/bench/internal/harness"
	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/kernel"
	"github.com/gouda-gpu/gouda/kernel/math32"
)

// A loan defaults if a normal number of its own is below threshold, less loading times its sector's factor.
type loan struct {
	threshold, loading, loss float32
	sector                   int32
}

// copula draws a loan book's loss in each scenario of the Gaussian copula model, as CreditMetrics does for value at risk.
// factors has a normal number for each sector and scenario.
//
//gouda:kernel
func copula(t kernel.Thread, losses, factors []float32, loans []loan, seed uint64) {
	scenarios := len(losses)
	for s := range t.Range(scenarios) {
		random := rand.New(rand.NewPCG(seed, uint64(s)))
		var total float32
		for _, l := range loans {
			level := l.threshold - l.loading*factors[int(l.sector)*scenarios+s]
			if random.Float32() < math32.Erfc(level*(-1/math.Sqrt2))/2 {
				total += l.loss
			}
		}
		losses[s] = total
	}
}

// The book is in order of sector.
func setupCopula(e *h.Env) h.Pair {
	const seed = uint64(2024)
	n, size, sectors := e.Size(1<<18, 24), e.Size(384, 20), e.Size(12, 3)
	book := h.Draw(e, size, func(i int, r *rand.Rand) loan {
		return loan{h.Uniform(r, -3, -1), h.Uniform(r, 0.3, 0.7), h.Uniform(r, 1, 100), int32(i * sectors / size)}
	})
	losses, loans := h.Make[float32](e, n), h.Upload(e, book)
	factors := h.RandomOf(e, sectors*n, func(r *rand.Rand) float32 { return float32(r.NormFloat64()) })
	return h.Pair{
		Go:   func() error { return launchCopula(e.Stream, cuda.Over(n), losses, factors, loans, seed) },
		Peer: e.TwinOver("copula", n, losses, factors, loans, seed, size, n),
		Check: h.Answer[float32]{Out: losses, Same: h.Within[float32](1e-5, 1), Stray: 0.001, Plain: func() []float32 {
			z := h.Download(e, factors)
			return h.Tabulate(n, func(s int) float32 {
				random, total := rand.New(rand.NewPCG(seed, uint64(s))), 0.0
				for _, l := range book {
					own := math.Sqrt2 * math.Erfinv(2*float64(random.Float32())-1)
					if own+float64(l.loading)*float64(z[int(l.sector)*n+s]) < float64(l.threshold) {
						total += float64(l.loss)
					}
				}
				return float32(total)
			})
		}}.Check(e),
	}
}

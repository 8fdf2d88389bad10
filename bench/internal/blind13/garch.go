package blind13

import (
	"math"
	"math/rand/v2"

	h "github.com/gouda-gpu/gouda/bench/internal/harness"
	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/kernel"
)

// A varianceModel is GJR-GARCH(1,1), in which a loss adds gamma to alpha.
type varianceModel struct{ mean, omega, alpha, gamma, beta float64 }

// garch is the log-likelihood of each asset's daily returns under each model: the search with which the arch package starts a fit.
//
//gouda:kernel
func garch(t kernel.Thread, likelihoods, returns, backcasts []float64, models []varianceModel, days int) {
	for k, asset := range t.Range2D(len(models), len(backcasts)) {
		m, variance, sum := models[k], backcasts[asset], 0.0
		for _, r := range returns[asset*days : (asset+1)*days] {
			shock := r - m.mean
			sum += math.Log(variance) + shock*shock/variance
			weight := m.alpha
			if shock < 0 {
				weight += m.gamma
			}
			variance = m.omega + weight*shock*shock + m.beta*variance
		}
		likelihoods[asset*len(models)+k] = -0.5 * (sum + float64(days)*math.Log(2*math.Pi))
	}
}

// Returns are in percent.
func setupGARCH(e *h.Env) h.Pair {
	assets, count, days := e.Size(512, 3), e.Size(256, 10), e.Size(504, 12)
	models := h.RandomOf(e, count, func(r *rand.Rand) varianceModel {
		return varianceModel{0.1 * r.Float64(), 0.02 + 0.1*r.Float64(), 0.1 * r.Float64(), 0.1 * r.Float64(), 0.7 + 0.15*r.Float64()}
	})
	likelihoods, backcasts := h.Make[float64](e, assets*count), h.Random[float64](e, assets, 0.5, 2)
	returns := h.RandomOf(e, assets*days, (*rand.Rand).NormFloat64)
	return h.Pair{
		Go: func() error {
			return launchGarch(e.Stream, cuda.Over2D(count, assets), likelihoods, returns, backcasts, models, days)
		},
		Peer: e.TwinOver2D("garch", count, assets, likelihoods, returns, backcasts, models, days, count, assets),
		Check: h.Answer[float64]{Out: likelihoods, Same: h.Within(1e-11, 1), Plain: func() (want []float64) {
			history := h.Download(e, returns)
			for asset, first := range h.Download(e, backcasts) {
				for _, m := range h.Download(e, models) {
					density, variance := 1.0, first
					for day := range days {
						shock := history[asset*days+day] - m.mean
						density *= math.Exp(-shock*shock/(2*variance)) / math.Sqrt(2*math.Pi*variance)
						variance = m.omega + m.alpha*shock*shock + m.gamma*shock*min(shock, 0) + m.beta*variance
					}
					want = append(want, math.Log(density))
				}
			}
			return want
		}}.Check(e),
	}
}

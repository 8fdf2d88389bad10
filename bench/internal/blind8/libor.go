package blind8

import (
	"math"
	"math/rand/v2"
	"slices"

	h "github.com/gouda-gpu/gouda/bench/internal/harness"
	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/kernel"
	"github.com/gouda-gpu/gouda/kernel/math32"
)

const (
	periods = 80   // each has a forward rate
	expiry  = 40   // of the options, in periods
	accrual = 0.25 // a period, in years
)

// A swaption is the right to receive a fixed rate for so many periods from expiry.
type swaption struct {
	strike float32
	tenor  int32
}

// libor values a book of swaptions on each path of the LIBOR market model, as in Giles's benchmark. A rate's volatility depends on
// how many periods away it is. shocks has a normal number for each step and path.
//
//gouda:kernel
func libor(t kernel.Thread, values, shocks, today, volatilities []float32, book []swaption) {
	paths := len(values)
	for path := range t.Range(paths) {
		var rates [periods]float32
		copy(rates[:], today)
		discount := float32(1)
		for step := range expiry {
			discount /= 1 + accrual*rates[step]
			shock := math32.Sqrt(accrual) * shocks[step*paths+path]
			var drift float32
			for i := step + 1; i < periods; i++ {
				sigma := volatilities[i-step-1]
				scaled := accrual * sigma
				drift += scaled * rates[i] / (1 + accrual*rates[i])
				rates[i] *= math32.Exp(scaled*drift + sigma*(shock-scaled/2))
			}
		}
		var bonds, annuities [periods - expiry]float32
		bond, annuity := float32(1), float32(0)
		for i, rate := range rates[expiry:] {
			bond /= 1 + accrual*rate
			annuity += accrual * bond
			bonds[i], annuities[i] = bond, annuity
		}
		var payoff float32
		for _, s := range book {
			payoff += max(bonds[s.tenor-1]+s.strike*annuities[s.tenor-1]-1, 0)
		}
		values[path] = discount * payoff
	}
}

func setupLIBOR(e *h.Env) h.Pair {
	paths := e.Size(1<<17, 6)
	forwards := h.Tabulate(periods, func(i int) float32 { return 0.04 + 0.0002*float32(i) })
	sigmas := h.Tabulate(periods, func(i int) float32 { return 0.22 - 0.001*float32(i) })
	var options []swaption
	for _, tenor := range []int32{4, 8, 20, 28, 40} {
		options = append(options, swaption{0.045, tenor}, swaption{0.05, tenor}, swaption{0.055, tenor})
	}
	shocks := h.RandomOf(e, expiry*paths, func(r *rand.Rand) float32 { return float32(r.NormFloat64()) })
	values, today, volatilities, book := h.Make[float32](e, paths), h.Upload(e, forwards), h.Upload(e, sigmas), h.Upload(e, options)
	return h.Pair{
		Go: func() error {
			return launchLibor(e.Stream, cuda.Over(paths), values, shocks, today, volatilities, book)
		},
		Peer: e.Fastest([]int{0, 1}, func(form int) func() error {
			return e.TwinOver([]string{"liborLocal", "liborRegisters"}[form], paths, values, shocks, today, volatilities, book, len(options), paths)
		}),
		Check: h.Answer[float32]{Out: values, Same: h.Within[float32](1e-4, 1), Plain: func() []float32 {
			z := h.Download(e, shocks)
			return h.Tabulate(paths, func(path int) float32 {
				rates := h.Tabulate(periods, func(i int) float64 { return float64(forwards[i]) })
				for step := range expiry {
					old := slices.Clone(rates)
					for i := step + 1; i < periods; i++ {
						sigma := float64(sigmas[i-step-1])
						mu := -sigma * sigma / 2
						for j := step + 1; j <= i; j++ {
							mu += sigma * float64(sigmas[j-step-1]) * accrual * old[j] / (1 + accrual*old[j])
						}
						rates[i] *= math.Exp(mu*accrual + sigma*math.Sqrt(accrual)*float64(z[step*paths+path]))
					}
				}
				var total float64
				for _, s := range options {
					discount, swap := 1.0, 0.0
					for i, rate := range rates[:expiry+s.tenor] {
						if discount /= 1 + accrual*rate; i >= expiry {
							swap += discount * accrual * (float64(s.strike) - rate)
						}
					}
					total += max(swap, 0)
				}
				return float32(total)
			})
		}}.Check(e),
	}
}

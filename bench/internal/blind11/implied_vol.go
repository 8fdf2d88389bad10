package blind11

import (
	"math"
	"math/rand/v2"

	h "github.com/gouda-gpu/gouda/bench/internal/harness"
	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/kernel"
)

// An option is out of the money: a put if its strike is below the forward, or else a call. Its price is not discounted.
type option struct{ forward, strike, years, price float64 }

func normalCDF(x float64) float64 { return 0.5 * math.Erfc(-x*(1/math.Sqrt2)) }

// impliedVol finds the volatility at which Black's formula gives each option's price, as QuantLib's blackFormulaImpliedStdDev does.
// Newton's method starts at the formula's point of inflection, from which it cannot overshoot.
//
//gouda:kernel
func impliedVol(t kernel.Thread, vols []float64, options []option) {
	for i := range t.Range(len(options)) {
		o, sign := options[i], 1.0
		if o.strike < o.forward {
			sign = -1
		}
		moneyness := math.Log(o.forward / o.strike)
		deviation := max(math.Sqrt(2*math.Abs(moneyness)), 1e-3)
		for range 32 {
			d := moneyness/deviation + deviation/2
			price := sign * (o.forward*normalCDF(sign*d) - o.strike*normalCDF(sign*(d-deviation)))
			vega := o.forward * math.Exp(-d*d/2) * (1 / (math.Sqrt2 * math.SqrtPi))
			step := (price - o.price) / vega
			deviation -= step
			if math.Abs(step) < 1e-8 {
				break
			}
		}
		vols[i] = deviation / math.Sqrt(o.years)
	}
}

func setupImpliedVol(e *h.Env) h.Pair {
	n := e.Size(1<<22, 40)
	black := func(o option, vol float64) float64 {
		s := vol * math.Sqrt(o.years)
		d := math.Log(o.forward/o.strike)/s + s/2
		call := (o.forward*(1+math.Erf(d/math.Sqrt2)) - o.strike*(1+math.Erf((d-s)/math.Sqrt2))) / 2
		return call - max(o.forward-o.strike, 0)
	}
	vols, options := h.Make[float64](e, n), h.RandomOf(e, n, func(r *rand.Rand) option {
		o, vol := option{forward: 20 + 200*r.Float64(), years: 0.05 + 2*r.Float64()}, 0.1+0.5*r.Float64()
		o.strike = o.forward * math.Exp(vol*math.Sqrt(o.years)*(4*r.Float64()-2))
		o.price = black(o, vol)
		return o
	})
	return h.Pair{
		Go:   func() error { return launchImpliedVol(e.Stream, cuda.Over(n), vols, options) },
		Peer: e.TwinOver("impliedVol", n, vols, options, n),
		Check: h.Answer[float64]{Out: vols, Same: h.Within(1e-9, 0.0), Plain: func() (want []float64) {
			for _, o := range h.Download(e, options) {
				vol := 0.0
				for step := 1.0; step > 1e-14; step /= 2 {
					if black(o, vol+step) < o.price {
						vol += step
					}
				}
				want = append(want, vol)
			}
			return want
		}}.Check(e),
	}
}

package blind10

import (
	"math"
	"math/rand/v2"

	h "github.com/gouda-gpu/gouda/bench/internal/harness"
	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/kernel"
)

// A smile is the options on one forward rate with one expiry, in years.
type smile struct{ forward, expiry float64 }

type quote struct{ strike, volatility float64 }

type sabrModel struct{ alpha, beta, rho, nu float64 }

// volatility is Hagan's expansion for Black's volatility, which QuantLib uses too.
func (m sabrModel) volatility(s smile, strike float64) float64 {
	skew := 1 - m.beta
	level := math.Pow(s.forward*strike, skew/2)
	moneyness := math.Log(s.forward / strike)
	z := m.nu / m.alpha * level * moneyness
	ratio := 1 - m.rho*z/2 // the limit at the money, where the quotient is 0/0
	if math.Abs(z) > 1e-6 {
		ratio = z / math.Log((math.Sqrt(1-2*m.rho*z+z*z)+z-m.rho)/(1-m.rho))
	}
	c, atMoney := skew*skew*moneyness*moneyness, m.alpha/level
	drift := skew*skew*atMoney*atMoney/24 + m.rho*m.beta*m.nu*atMoney/4 + (2-3*m.rho*m.rho)*m.nu*m.nu/24
	return atMoney / (1 + c/24 + c*c/1920) * ratio * (1 + drift*s.expiry)
}

// sabr scores a generation of trial models for each smile of a swaption cube, by their root mean square error.
//
//gouda:kernel
func sabr(t kernel.Thread, misfits []float64, models []sabrModel, smiles []smile, quotes []quote, trials, strikes int) {
	for trial, s := range t.Range2D(trials, len(smiles)) {
		model := models[s*trials+trial]
		var sum float64
		for _, q := range quotes[s*strikes : (s+1)*strikes] {
			miss := model.volatility(smiles[s], q.strike) - q.volatility
			sum += miss * miss
		}
		misfits[s*trials+trial] = math.Sqrt(sum / float64(strikes))
	}
}

func setupSABR(e *h.Env) h.Pair {
	const strikes = 13
	count, trials := e.Size(1024, 3), e.Size(1024, 5)
	cube := h.Draw(e, count, func(_ int, r *rand.Rand) smile { return smile{0.02 + 0.04*r.Float64(), 0.25 + 10*r.Float64()} })
	market := h.Draw(e, count*strikes, func(i int, r *rand.Rand) quote {
		away := 0.1 * float64(i%strikes-strikes/2)
		return quote{cube[i/strikes].forward * math.Exp(away), 0.25 - 0.08*away + 0.1*away*away + 0.005*r.Float64()}
	})
	generation := h.Draw(e, count*trials, func(_ int, r *rand.Rand) sabrModel {
		return sabrModel{0.02 + 0.08*r.Float64(), 0.3 + 0.4*r.Float64(), 1.4*r.Float64() - 0.7, 0.1 + 0.6*r.Float64()}
	})
	misfits, models, smiles, quotes := h.Make[float64](e, count*trials), h.Upload(e, generation), h.Upload(e, cube), h.Upload(e, market)
	return h.Pair{
		Go: func() error {
			return launchSabr(e.Stream, cuda.Over2D(trials, count), misfits, models, smiles, quotes, trials, strikes)
		},
		Peer: e.TwinOver2D("sabr", trials, count, misfits, models, smiles, quotes, trials, strikes, count),
		Check: h.Answer[float64]{Out: misfits, Same: h.Within(1e-9, 0.01), Plain: func() []float64 {
			return h.Tabulate(count*trials, func(i int) (norm float64) {
				m, f := generation[i], cube[i/trials].forward
				for _, q := range market[i/trials*strikes:][:strikes] {
					power, spread := math.Pow(f*q.strike, 1-m.beta), (1-m.beta)*(math.Log(f)-math.Log(q.strike))
					v := m.alpha / math.Sqrt(power) / (1 + spread*spread/24 + math.Pow(spread, 4)/1920)
					if q.strike != f {
						z, root := m.nu*math.Sqrt(power)*math.Log(f/q.strike)/m.alpha, math.Sqrt(1-m.rho*m.rho)
						v *= z / (math.Asinh((z-m.rho)/root) + math.Asinh(m.rho/root))
					}
					terms := (1-m.beta)*(1-m.beta)*m.alpha*m.alpha/power + 6*m.rho*m.beta*m.nu*m.alpha/math.Sqrt(power) + (2-3*m.rho*m.rho)*m.nu*m.nu
					norm = math.Hypot(norm, v*(1+terms*cube[i/trials].expiry/24)-q.volatility)
				}
				return norm / math.Sqrt(strikes)
			})
		}}.Check(e),
	}
}

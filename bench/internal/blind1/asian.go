package blind1

import (
	"math"

	h "github.com/gouda-gpu/gouda/bench/internal/harness"
	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/kernel"
)

// A generator is SplitMix64.
type generator struct{ state uint64 }

// uniform draws from (0, 1].
func (g *generator) uniform() float64 {
	g.state += 0x9e3779b97f4a7c15
	z := g.state
	z = (z ^ z>>30) * 0xbf58476d1ce4e5b9
	z = (z ^ z>>27) * 0x94d049bb133111eb
	return float64((z^z>>31)>>11+1) / (1 << 53)
}

func (g *generator) normal() float64 {
	radius := math.Sqrt(-2 * math.Log(g.uniform()))
	return radius * math.Cos(2*math.Pi*g.uniform())
}

type contract struct{ spot, strike, rate, volatility, years float64 }

// asian gives the discounted payoff of a call on the average price, along each random path.
//
//gouda:kernel
func asian(t kernel.Thread, payoff []float64, c contract, steps int) {
	for path := range t.Range(len(payoff)) {
		dt := c.years / float64(steps)
		drift, shock := (c.rate-c.volatility*c.volatility/2)*dt, c.volatility*math.Sqrt(dt)
		g := generator{uint64(path) << 32}
		price, sum := c.spot, 0.0
		for range steps {
			price *= math.Exp(drift + shock*g.normal())
			sum += price
		}
		payoff[path] = math.Exp(-c.rate*c.years) * max(sum/float64(steps)-c.strike, 0)
	}
}

func setupAsian(e *h.Env) h.Pair {
	n, steps, c := e.Size(1<<19, 20), e.Size(64, 5), contract{100, 95, 0.03, 0.25, 1}
	payoff := h.Make[float64](e, n)
	return h.Pair{
		Go:   func() error { return launchAsian(e.Stream, cuda.Over(n), payoff, c, steps) },
		Peer: e.TwinOver("asian", n, payoff, c, n, steps),
		Check: h.Answer[float64]{Out: payoff, Same: h.Within(1e-12, 100.0), Plain: func() []float64 {
			return h.Tabulate(n, func(path int) float64 {
				g := generator{uint64(path) << 32}
				var walk, mean float64
				for k := 1; k <= steps; k++ {
					walk += g.normal() * math.Sqrt(c.years/float64(steps))
					years := c.years * float64(k) / float64(steps)
					mean += c.spot * math.Exp((c.rate-c.volatility*c.volatility/2)*years+c.volatility*walk) / float64(steps)
				}
				return max(mean-c.strike, 0) / math.Exp(c.rate*c.years)
			})
		}}.Check(e),
	}
}

package blind2

import (
	"math"
	"math/rand/v2"

	h "github.com/gouda-gpu/gouda/bench/internal/harness"
	"github.com/gouda-gpu/gouda/kernel"
	"github.com/gouda-gpu/gouda/kernel/math32"
)

type option struct{ spot, strike, years, rate, volatility float32 }

// binomial prices an American put in each block, on a Cox–Ross–Rubinstein tree.
//
//gouda:kernel
func binomial(t kernel.Thread, prices []float32, options []option, steps int) {
	shared := kernel.SharedSlice[float32](t)
	value, earlier := shared[:steps+1], shared[steps+1:]
	o, id, threads := options[t.BlockIdx().X], t.ThreadIdx().X, t.BlockDim().X
	dt := o.years / float32(steps)
	move := o.volatility * math32.Sqrt(dt)
	up, down, growth := math32.Exp(move), math32.Exp(-move), math32.Exp(o.rate*dt)
	p := (growth - down) / (up - down)
	rise, fall := p/growth, (1-p)/growth
	exercise := func(step, j int) float32 { return o.strike - o.spot*math32.Exp(move*float32(2*j-step)) }
	for j := id; j <= steps; j += threads {
		value[j] = max(exercise(steps, j), 0)
	}
	for step := steps - 1; step >= 0; step-- {
		t.SyncBlock()
		for j := id; j <= step; j += threads {
			earlier[j] = max(rise*value[j+1]+fall*value[j], exercise(step, j))
		}
		value, earlier = earlier, value
	}
	if id == 0 {
		prices[t.BlockIdx().X] = value[0]
	}
}

func setupBinomial(e *h.Env) h.Pair {
	n, steps := e.Size(4096, 3), e.Size(512, 40)
	book := h.Draw(e, n, func(_ int, r *rand.Rand) option {
		return option{h.Uniform(r, 80, 120), h.Uniform(r, 80, 120), h.Uniform(r, 0.5, 2), 0.04, h.Uniform(r, 0.2, 0.5)}
	})
	prices, options, grid := h.Make[float32](e, n), h.Upload(e, book), h.Linear(n, e.Size(128, 32))
	grid.SharedBytes = 8 * (steps + 1)
	return h.Pair{
		Go:   func() error { return launchBinomial(e.Stream, grid, prices, options, steps) },
		Peer: e.Twin("binomial", grid, prices, options, steps),
		Check: h.Answer[float32]{Out: prices, Same: h.Within[float32](1e-3, 10), Plain: func() []float32 {
			return h.Tabulate(n, func(i int) float32 {
				o := book[i]
				dt := float64(o.years) / float64(steps)
				up, growth := math.Exp(float64(o.volatility)*math.Sqrt(dt)), math.Exp(float64(o.rate)*dt)
				p, value := (growth*up-1)/(up*up-1), make([]float64, steps+2)
				for step := steps; step >= 0; step-- {
					for j := range step + 1 {
						value[j] = max((p*value[j+1]+(1-p)*value[j])/growth, float64(o.strike)-float64(o.spot)*math.Pow(up, float64(2*j-step)))
					}
				}
				return float32(value[0])
			})
		}}.Check(e),
	}
}

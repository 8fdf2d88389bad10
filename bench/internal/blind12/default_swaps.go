package blind12

import (
	"math"
	"math/rand/v2"
	"slices"
	"sort"

	h "github.com/gouda-gpu/gouda/bench/internal/harness"
	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/kernel"
)

// A swap buys protection from a name's default, for a coupon that is paid each quarter. Its maturity is in years.
type swap struct {
	maturity, coupon, recovery float64
	name                       int
}

// A curve is a discount factor or a chance of survival. Its logarithm is linear between its times, of which the first is 0.
type curve struct{ times, logs []float64 }

func (c curve) at(time float64) float64 {
	i := max(sort.SearchFloat64s(c.times, time), 1)
	share := (time - c.times[i-1]) / (c.times[i] - c.times[i-1])
	return math.Exp(c.logs[i-1] + share*(c.logs[i]-c.logs[i-1]))
}

// defaultSwaps values credit default swaps as QuantLib's midpoint engine does: a default falls in the middle of its period.
// The periods are counted back from maturity. Each name has a row of survivals.
//
//gouda:kernel
func defaultSwaps(t kernel.Thread, values []float64, swaps []swap, times, discounts, survivals []float64) {
	discount := curve{times, discounts}
	for i := range t.Range(len(swaps)) {
		s := swaps[i]
		survival := curve{times, survivals[s.name*len(times):][:len(times)]}
		var protection, premium float64
		alive := survival.at(s.maturity)
		for end := s.maturity; end > 0; end -= 0.25 {
			start := max(end-0.25, 0)
			before := survival.at(start)
			loss := (before - alive) * discount.at((start+end)/2)
			protection += loss
			premium += (end - start) * (alive*discount.at(end) + loss/2)
			alive = before
		}
		values[i] = (1-s.recovery)*protection - s.coupon*premium
	}
}

// Most swaps began with five years to run, and some with ten.
func setupDefaultSwaps(e *h.Env) h.Pair {
	n, names := e.Size(1<<19, 40), e.Size(2000, 3)
	tenors := []float64{0, 0.25, 0.5, 1, 2, 3, 4, 5, 7, 10, 15}
	rates := h.Draw(e, 1+names, func(_ int, r *rand.Rand) []float64 {
		level := 0.005 + 0.05*r.Float64()
		return h.Tabulate(len(tenors)-1, func(int) float64 { return level * (0.8 + 0.4*r.Float64()) })
	})
	logAt := func(row int, time float64) (sum float64) {
		for k, rate := range rates[row] {
			sum -= rate * max(min(time, tenors[k+1])-tenors[k], 0)
		}
		return sum
	}
	logs := h.Tabulate(len(rates), func(row int) []float64 {
		return h.Tabulate(len(tenors), func(k int) float64 { return logAt(row, tenors[k]) })
	})
	book := h.Draw(e, n, func(i int, r *rand.Rand) swap {
		return swap{0.22 + float64(r.IntN(20*(1+r.IntN(5)/4)))/4, 0.01 + 0.04*float64(r.IntN(2)), 0.25 + 0.15*float64(r.IntN(2)), i * names / n}
	})
	values, swaps, times := h.Make[float64](e, n), h.Upload(e, book), h.Upload(e, tenors)
	discounts, survivals := h.Upload(e, logs[0]), h.Upload(e, slices.Concat(logs[1:]...))
	return h.Pair{
		Go: func() error {
			return launchDefaultSwaps(e.Stream, cuda.Over(n), values, swaps, times, discounts, survivals)
		},
		Peer: e.TwinOver("defaultSwaps", n, values, swaps, times, discounts, survivals, len(tenors), n),
		Check: h.Answer[float64]{Out: values, Same: h.Within(1e-11, 1.0), Plain: func() []float64 {
			return h.Tabulate(n, func(i int) (value float64) {
				s, start := book[i], 0.0
				for left := int(4 * s.maturity); left >= 0; left-- {
					end := s.maturity - float64(left)/4
					due, alive := s.coupon*(end-start), math.Exp(logAt(1+s.name, end))
					value += (1 - s.recovery - due/2) * (math.Exp(logAt(1+s.name, start)) - alive) * math.Exp(logAt(0, (start+end)/2))
					value -= due * alive * math.Exp(logAt(0, end))
					start = end
				}
				return value
			})
		}}.Check(e),
	}
}

package blind3

import (
	"math"
	"math/rand/v2"

	h "github.com/gouda-gpu/gouda/bench/internal/harness"
	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/kernel"
)

// A bond pays its coupon so many times, and 100 with the last. The first is a fraction of a period away.
type bond struct {
	price, coupon, fraction float64
	payments                int
}

// value returns what the bond is worth at a rate for each period, and the derivative of that.
func (b bond) value(rate float64) (worth, slope float64) {
	step := 1 / (1 + rate)
	discount := math.Pow(step, b.fraction)
	for k := range b.payments {
		cash := b.coupon
		if k == b.payments-1 {
			cash += 100
		}
		worth += cash * discount
		slope -= (float64(k) + b.fraction) * cash * discount
		discount *= step
	}
	return worth, slope * step
}

// yield finds each bond's yield to maturity by Newton's method.
//
//gouda:kernel
func yield(t kernel.Thread, rates []float64, bonds []bond) {
	for i := range t.Range(len(bonds)) {
		b := bonds[i]
		rate := b.coupon / b.price
		for range 50 {
			worth, slope := b.value(rate)
			change := (worth - b.price) / slope
			rate -= change
			if math.Abs(change) < 1e-10 {
				break
			}
		}
		rates[i] = rate
	}
}

// Each bond is priced at a rate, which the kernel must find again.
func setupYield(e *h.Env) h.Pair {
	n := e.Size(1<<21, 20)
	want := h.Draw(e, n, func(_ int, r *rand.Rand) float64 { return 0.005 + 0.03*r.Float64() })
	bonds := h.Upload(e, h.Draw(e, n, func(i int, r *rand.Rand) bond {
		b := bond{coupon: 1 + 2*r.Float64(), fraction: 0.01 + 0.99*r.Float64(), payments: 2 + r.IntN(59)}
		v := 1 / (1 + want[i])
		last := math.Pow(v, float64(b.payments-1))
		b.price = math.Pow(v, b.fraction) * (b.coupon*(1-last*v)/(1-v) + 100*last)
		return b
	}))
	rates := h.Make[float64](e, n)
	return h.Pair{
		Go:    func() error { return launchYield(e.Stream, cuda.Over(n), rates, bonds) },
		Peer:  e.TwinOver("yield", n, rates, bonds, n),
		Check: h.Answer[float64]{Out: rates, Same: h.Within(1e-12, 1.0), Plain: func() []float64 { return want }}.Check(e),
	}
}

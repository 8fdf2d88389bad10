package blind7

import (
	"math"
	"math/cmplx"
	"math/rand/v2"

	h "github.com/gouda-gpu/gouda/bench/internal/harness"
	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/kernel"
)

// A call's variance reverts to theta at the speed kappa. It has the volatility sigma, and the correlation rho with the price.
type call struct{ spot, strike, years, rate, variance, kappa, theta, sigma, rho float64 }

// A node is a point of a quadrature rule for du/(u²+¼).
type node struct{ u, weight float64 }

// exponent is the logarithm of the characteristic function at u - i/2, in the form that crosses no branch cut.
func (c call) exponent(u float64) complex128 {
	years, sigma2 := complex(c.years, 0), c.sigma*c.sigma
	xi := complex(c.kappa-c.sigma*c.rho/2, -c.sigma*c.rho*u)
	d := cmplx.Sqrt(xi*xi + complex(sigma2*(u*u+0.25), 0))
	g, decay := (xi-d)/(xi+d), cmplx.Exp(-d*years)
	mean := (xi-d)*years - 2*cmplx.Log((1-g*decay)/(1-g))
	now := (xi - d) * (1 - decay) / (1 - g*decay)
	return complex(c.kappa*c.theta/sigma2, 0)*mean + complex(c.variance/sigma2, 0)*now
}

// heston prices European calls under stochastic volatility by Lewis's Fourier integral, as a calibration does many times.
//
//gouda:kernel
func heston(t kernel.Thread, prices []float64, calls []call, nodes []node) {
	for i := range t.Range(len(calls)) {
		c := calls[i]
		moneyness := math.Log(c.spot/c.strike) + c.rate*c.years
		var sum float64
		for _, n := range nodes {
			sum += n.weight * real(cmplx.Exp(c.exponent(n.u)+complex(0, n.u*moneyness)))
		}
		prices[i] = c.spot * (1 - math.Exp(-moneyness/2)*sum/math.Pi)
	}
}

func setupHeston(e *h.Env) h.Pair {
	const points, step = 64, 0.1
	n := e.Size(1<<17, 4)
	book := h.Draw(e, n, func(_ int, r *rand.Rand) call {
		in := func(lo, hi float64) float64 { return lo + (hi-lo)*r.Float64() }
		return call{in(90, 110), in(80, 120), in(0.25, 2), in(0, 0.05), in(0.03, 0.1), in(0.5, 3), in(0.03, 0.1), in(0.2, 0.7), in(-0.8, -0.2)}
	})
	rule := h.Tabulate(points, func(k int) node { // the midpoint rule in x, where u is sinh(x)/2
		x := (float64(k) + 0.5) * step
		return node{math.Sinh(x) / 2, 2 * step / math.Cosh(x)}
	})
	prices, calls, nodes := h.Make[float64](e, n), h.Upload(e, book), h.Upload(e, rule)
	return h.Pair{
		Go:   func() error { return launchHeston(e.Stream, cuda.Over(n), prices, calls, nodes) },
		Peer: e.TwinOver("heston", n, prices, calls, nodes, n, points),
		// Runge and Kutta's method solves the Riccati equation whose closed form the kernel uses.
		Check: h.Answer[float64]{Out: prices, Same: h.Within(1e-9, 1.0), Plain: func() []float64 {
			const steps = 4000
			return h.Tabulate(n, func(i int) float64 {
				c, sum := book[i], 0.0
				dt, forward := complex(c.years/steps, 0), c.spot*math.Exp(c.rate*c.years)
				for _, p := range rule {
					z := complex(p.u, -0.5)
					slope := func(d complex128) complex128 {
						return -(z*z+1i*z)/2 + (complex(0, c.rho*c.sigma)*z-complex(c.kappa, 0))*d + complex(c.sigma*c.sigma/2, 0)*d*d
					}
					var d, area complex128
					for range steps {
						k1 := slope(d)
						k2 := slope(d + dt/2*k1)
						k3 := slope(d + dt/2*k2)
						d, area = d+dt/6*(k1+2*k2+2*k3+slope(d+dt*k3)), area+dt*(d+dt/6*(k1+k2+k3))
					}
					sum += p.weight * real(cmplx.Exp(complex(c.kappa*c.theta, 0)*area+complex(c.variance, 0)*d+complex(0, p.u*math.Log(forward/c.strike))))
				}
				return c.spot - math.Sqrt(forward*c.strike)*math.Exp(-c.rate*c.years)*sum/math.Pi
			})
		}}.Check(e),
	}
}

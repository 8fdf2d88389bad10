package kernels

import (
	"github.com/gouda-gpu/gouda/kernel"
	"github.com/gouda-gpu/gouda/kernel/math32"
)

//gouda:kernel
func saxpy(t kernel.Thread, a float32, x, y []float32) {
	for i := range t.Range(len(y)) {
		y[i] += a * x[i]
	}
}

//gouda:kernel
func triad(t kernel.Thread, a, b, c []float64, scale float64) {
	for i := range t.Range(len(a)) {
		a[i] = b[i] + scale*c[i]
	}
}

// stencil takes one Jacobi step of the heat equation over the interior of a w×h plate.
//
//gouda:kernel
func stencil(t kernel.Thread, dst, src []float32, w, h int) {
	for x, y := range t.Range2D(w, h) {
		if x == 0 || y == 0 || x == w-1 || y == h-1 {
			continue
		}
		i := y*w + x
		dst[i] = 0.2 * (src[i] + src[i-1] + src[i+1] + src[i-w] + src[i+w])
	}
}

// blackScholes prices European calls and puts.
//
//gouda:kernel
func blackScholes(t kernel.Thread, call, put, spot, strike, years []float32, rate, volatility float32) {
	for i := range t.Range(len(call)) {
		s, k, y := spot[i], strike[i], years[i]
		spread := volatility * math32.Sqrt(y)
		d1 := (math32.Log(s/k) + (rate+0.5*volatility*volatility)*y) / spread
		n1, n2 := normalCDF(d1), normalCDF(d1-spread)
		discounted := k * math32.Exp(-rate*y)
		call[i] = s*n1 - discounted*n2
		put[i] = discounted*(1-n2) - s*(1-n1)
	}
}

// normalCDF is formula 26.2.17 of Abramowitz and Stegun.
func normalCDF(d float32) float32 {
	k := 1 / (1 + 0.2316419*math32.Abs(d))
	series := k * (0.31938153 + k*(-0.356563782+k*(1.781477937+k*(-1.821255978+k*1.330274429))))
	tail := 0.39894228 * math32.Exp(-0.5*d*d) * series
	if d > 0 {
		return 1 - tail
	}
	return tail
}

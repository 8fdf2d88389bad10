package kernels

import (
	"bytes"
	"math"
	"math/cmplx"
	"slices"

	h "github.com/gouda-gpu/gouda/bench/internal/harness"
)

// The kernels' answers in plain Go, in case a kernel and its twin share a mistake.

func plainAxpy[T float32 | float64](a T, x, y []T) []T {
	return h.Tabulate(len(x), func(i int) T { return a*x[i] + y[i] })
}

func plainProduct(a, b []float32, rows, cols int) []float32 {
	depth := len(a) / rows
	return h.Tabulate(rows*cols, func(i int) float32 {
		var sum float64
		for k, v := range a[i/cols*depth:][:depth] {
			sum += float64(v) * float64(b[k*cols+i%cols])
		}
		return float32(sum)
	})
}

func plainTranspose(src []float32, n int) []float32 {
	return h.Tabulate(n*n, func(i int) float32 { return src[i%n*n+i/n] })
}

func plainStencil(src []float32, n int) []float32 {
	return h.Tabulate(n*n, func(i int) float32 {
		if x, y := i%n, i/n; min(x, y) == 0 || max(x, y) == n-1 {
			return 0
		}
		return (src[i-n] + src[i-1] + src[i] + src[i+1] + src[i+n]) / 5
	})
}

func plainNbody(bodies []body) []float32 {
	return h.Tabulate(3*len(bodies), func(i int) (sum float32) {
		p := bodies[i/3]
		for _, q := range bodies {
			d := [3]float32{q.x - p.x, q.y - p.y, q.z - p.z}
			sum += q.mass * d[i%3] * float32(math.Pow(float64(0.01+d[0]*d[0]+d[1]*d[1]+d[2]*d[2]), -1.5))
		}
		return sum
	})
}

func plainScan(x []int32) []int32 {
	for i := 1; i < len(x); i++ {
		x[i] += x[i-1]
	}
	return x
}

func plainHistogram(data []byte) []int32 {
	return h.Tabulate(256, func(v int) int32 { return int32(bytes.Count(data, []byte{byte(v)})) })
}

// plainBlackScholes returns the calls and then the puts.
func plainBlackScholes(spot, strike, years []float32) []float32 {
	cdf := func(d float64) float64 { return math.Erfc(-d/math.Sqrt2) / 2 }
	n := len(spot)
	prices := make([]float32, 2*n)
	for i := range n {
		s, y := float64(spot[i]), float64(years[i])
		spread, discounted := volatility*math.Sqrt(y), float64(strike[i])*math.Exp(-rate*y)
		d := math.Log(s/discounted) / spread
		call := s*cdf(d+spread/2) - discounted*cdf(d-spread/2)
		prices[i], prices[n+i] = float32(call), float32(call-s+discounted)
	}
	return prices
}

func plainSpmv(rowStart, column []int32, value, x []float64) []float64 {
	return h.Tabulate(len(x), func(row int) (sum float64) {
		for k := rowStart[row]; k < rowStart[row+1]; k++ {
			sum += value[k] * x[column[k]]
		}
		return sum
	})
}

func plainBFS(edgeStart, edges []int32) []int32 {
	depth := slices.Repeat([]int32{unvisited}, len(edgeStart)-1)
	depth[0] = 0
	for queue := []int32{0}; len(queue) > 0; queue = queue[1:] {
		for _, w := range edges[edgeStart[queue[0]]:edgeStart[queue[0]+1]] {
			if depth[w] == unvisited {
				depth[w], queue = depth[queue[0]]+1, append(queue, w)
			}
		}
	}
	return depth
}

func plainMandelbrot(n, limit int, pixel float32) []int32 {
	return h.Tabulate(n*n, func(i int) (steps int32) {
		c := complex(float64(i%n)*float64(pixel)-2, float64(i/n)*float64(pixel)-1.25)
		for z := 0i; int(steps) < limit && cmplx.Abs(z) <= 2; steps++ {
			z = z*z + c
		}
		return steps
	})
}

package blind12

import (
	"math"
	"math/rand/v2"

	h "github.com/gouda-gpu/gouda/bench/internal/harness"
	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/kernel"
)

const halo = 3

func square(x float32) float32 { return x * x }

// weno blends three estimates of a slope from five differences, of which a is the farthest upwind. It prefers the smooth ones.
func weno(a, b, c, d, e float32) float32 {
	const epsilon = 1e-6
	w1 := 0.1 / square(13.0/12*square(a-2*b+c)+0.25*square(a-4*b+3*c)+epsilon)
	w2 := 0.6 / square(13.0/12*square(b-2*c+d)+0.25*square(b-d)+epsilon)
	w3 := 0.3 / square(13.0/12*square(c-2*d+e)+0.25*square(3*c-4*d+e)+epsilon)
	return (w1*(2*a-7*b+11*c) + w2*(5*c-b+2*d) + w3*(2*c+5*d-e)) / (6 * (w1 + w2 + w3))
}

// levelSet carries a liquid's surface along a flow for one step, with the fifth-order WENO scheme that OpenVDB uses.
// The field phi has a halo around its n³ cells.
//
//gouda:kernel
func levelSet(t kernel.Thread, next, phi []float32, flow []vector, n int, dt float32) {
	side := n + 2*halo
	for x, row := range t.Range2D(n, n*n) {
		at := ((row/n+halo)*side+row%n+halo)*side + x + halo
		rate := func(speed float32, step int) float32 {
			if speed < 0 {
				speed, step = -speed, -step
			}
			difference := func(k int) float32 { return phi[at+(k+1)*step] - phi[at+k*step] }
			return speed * weno(difference(-3), difference(-2), difference(-1), difference(0), difference(1))
		}
		v := flow[row*n+x]
		next[row*n+x] = phi[at] - dt*(rate(v[0], 1)+rate(v[1], side)+rate(v[2], side*side))
	}
}

// The surface is a lattice of drops, and the flow is Arnold, Beltrami and Childress's.
func setupLevelSet(e *h.Env) h.Pair {
	const dt float32 = 0.2
	n, pitch := e.Size(256, 5), e.Size(32, 6)
	side := n + 2*halo
	squares := h.Tabulate(side, func(i int) float64 { return math.Pow(float64(i%pitch-pitch/2)+0.3, 2) })
	field := h.Draw(e, side*side*side, func(i int, _ *rand.Rand) float32 {
		return float32(math.Sqrt(squares[i%side]+squares[i/side%side]+squares[i/(side*side)]) - float64(pitch)/3)
	})
	sin := h.Tabulate(n, func(i int) float32 { return float32(math.Sin(2 * math.Pi * float64(i) / float64(n))) })
	cos := h.Tabulate(n, func(i int) float32 { return float32(math.Cos(2 * math.Pi * float64(i) / float64(n))) })
	speeds := h.Draw(e, n*n*n, func(i int, _ *rand.Rand) vector {
		x, y, z := i%n, i/n%n, i/(n*n)
		return vector{sin[z] + cos[y], sin[x] + cos[z], sin[y] + cos[x]}
	})
	next, phi, flow := h.Make[float32](e, n*n*n), h.Upload(e, field), h.Upload(e, speeds)
	return h.Pair{
		Go: func() error { return launchLevelSet(e.Stream, cuda.Over2D(n, n*n), next, phi, flow, n, dt) },
		Peer: e.Fastest([]int{32, 64, 128}, func(width int) func() error {
			return e.Twin("levelSet", cuda.Cover(cuda.Dim3{X: n, Y: n, Z: n}, cuda.Dim3{X: width, Y: 256 / width, Z: 1}), next, phi, flow, n, dt)
		}),
		// This is Jiang and Peng's form: a central difference, and a correction from the second differences upwind.
		Check: h.Answer[float32]{Out: next, Same: h.Within[float32](1e-4, 1), Plain: func() []float32 {
			correction := func(a, b, c, d float64) float64 {
				weight := func(ideal, p, q float64) float64 {
					roughness := 1e-6 + (13*p*p+3*q*q)/12
					return ideal / (roughness * roughness)
				}
				w0, w1, w2 := weight(1, a-b, a-3*b), weight(6, b-c, b+c), weight(3, c-d, 3*c-d)
				return w0/(w0+w1+w2)*(a-2*b+c)/3 + (w2/(w0+w1+w2)-0.5)*(b-2*c+d)/6
			}
			return h.Tabulate(n*n*n, func(i int) float32 {
				at := ((i/(n*n)+halo)*side+i/n%n+halo)*side + i%n + halo
				want := float64(field[at])
				for axis, step := range []int{1, side, side * side} {
					f := func(k int) float64 { return float64(field[at+k*step]) }
					second := func(k int) float64 { return f(k+1) - 2*f(k) + f(k-1) }
					slope := (f(-2) - 8*f(-1) + 8*f(1) - f(2)) / 12
					if speeds[i][axis] > 0 {
						slope -= correction(second(-2), second(-1), second(0), second(1))
					} else {
						slope += correction(second(2), second(1), second(0), second(-1))
					}
					want -= float64(dt*speeds[i][axis]) * slope
				}
				return float32(want)
			})
		}}.Check(e),
	}
}

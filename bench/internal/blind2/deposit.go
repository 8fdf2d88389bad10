package blind2

import (
	"math"
	"math/rand/v2"

	h "github.com/gouda-gpu/gouda/bench/internal/harness"
	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/kernel"
)

type particle struct{ x, y, z, charge float32 }

// deposit spreads each particle's charge over the eight nearest points of a periodic mesh, as particle-in-cell codes do.
//
//gouda:kernel
func deposit(t kernel.Thread, density []float32, particles []particle, side int) {
	for i := range t.Range(len(particles)) {
		p := particles[i]
		x, y, z := int(p.x), int(p.y), int(p.z)
		fx, fy, fz := p.x-float32(x), p.y-float32(y), p.z-float32(z)
		for dz, wz := range [2]float32{1 - fz, fz} {
			for dy, wy := range [2]float32{1 - fy, fy} {
				for dx, wx := range [2]float32{1 - fx, fx} {
					at := ((z+dz)%side*side+(y+dy)%side)*side + (x+dx)%side
					kernel.AtomicAdd(&density[at], p.charge*wz*wy*wx)
				}
			}
		}
	}
}

// The particles are sorted by cell, four to each.
func setupDeposit(e *h.Env) h.Pair {
	side := e.Size(128, 4)
	cells := side * side * side
	cloud := h.Draw(e, 4*cells, func(i int, r *rand.Rand) particle {
		in := func(cell int) float32 { return float32(cell%side) + h.Uniform(r, 0, 0.999) }
		return particle{in(i / 4), in(i / 4 / side), in(i / 4 / side / side), h.Uniform(r, 0.5, 1)}
	})
	density, particles, n := h.Make[float32](e, cells), h.Upload(e, cloud), len(cloud)
	return h.Pair{
		Go:   func() error { return launchDeposit(e.Stream, cuda.Over(n), density, particles, side) },
		Peer: e.TwinOver("deposit", n, density, particles, n, side),
		Check: h.Answer[float32]{Out: density, Same: h.Within[float32](1e-5, 1), Plain: func() []float32 {
			tent := func(v float32, point int) float32 {
				return max(1-float32(math.Abs(math.Remainder(float64(v)-float64(point), float64(side)))), 0)
			}
			return h.Tabulate(cells, func(i int) (sum float32) {
				for _, p := range cloud {
					sum += p.charge * tent(p.x, i) * tent(p.y, i/side) * tent(p.z, i/side/side)
				}
				return sum
			})
		}}.Check(e),
	}
}

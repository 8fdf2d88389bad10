package workloads

import (
	"math"
	"math/rand/v2"

	h "github.com/gouda-gpu/gouda/bench/internal/harness"
	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/kernel"
)

type vec4 struct{ x, y, z, w float32 }

// lennardJones is SHOC's md: forces from a neighbour list.
//
//gouda:kernel
func lennardJones(t kernel.Thread, force, position []vec4, neighbours []int32, count int, cutoff2 float32) {
	n := len(position)
	for i := range t.Range(n) {
		p := position[i]
		var f vec4
		for j := range count {
			q := position[neighbours[j*n+i]]
			dx, dy, dz := p.x-q.x, p.y-q.y, p.z-q.z
			if r2 := dx*dx + dy*dy + dz*dz; r2 < cutoff2 {
				inverse2 := 1 / r2
				inverse6 := inverse2 * inverse2 * inverse2
				pull := inverse2 * inverse6 * (1.5*inverse6 - 2)
				f.x += dx * pull
				f.y += dy * pull
				f.z += dz * pull
			}
		}
		force[i] = f
	}
}

// The atoms sit near the points of a cubic lattice. Each lists 64 of the 124 around it, in order.
func setupLennardJones(e *h.Env) h.Pair {
	const count, cutoff2 = 64, 6.25
	side := e.Size(96, 5)
	n := side * side * side
	atoms := h.Draw(e, n, func(i int, r *rand.Rand) vec4 {
		near := func(v int) float32 { return float32(v) + h.Uniform(r, -0.1, 0.1) }
		return vec4{near(i % side), near(i / side % side), near(i / side / side), 0}
	})
	list := make([]int32, count*n)
	h.Each(e, n, func(i int, r *rand.Rand) {
		for k, j, left := 0, 0, 124; j < count; k++ {
			if k == 62 {
				continue
			}
			if r.IntN(left) < count-j {
				list[j*n+i] = int32((i + n + ((k/25-2)*side+k/5%5-2)*side + k%5 - 2) % n)
				j++
			}
			left--
		}
	})
	force, position, neighbours, grid := h.Make[vec4](e, n), h.Upload(e, atoms), h.Upload(e, list), cuda.Over(n)
	near := h.Within[float32](1e-4, 1)
	return h.Pair{
		Go: func() error {
			return launchLennardJones(e.Stream, grid, force, position, neighbours, count, cutoff2)
		},
		Peer: e.Twin("lennardJones", grid, force, position, neighbours, n, count, float32(cutoff2)),
		Check: h.Answer[vec4]{Out: force, Same: func(a, b vec4) bool { return near(a.x, b.x) && near(a.y, b.y) && near(a.z, b.z) }, Stray: 1e-4, Plain: func() []vec4 {
			return h.Tabulate(n, func(i int) (f vec4) {
				for j := range count {
					p, q := atoms[i], atoms[list[j*n+i]]
					d := vec3{p.x - q.x, p.y - q.y, p.z - q.z}
					if r2 := float64(d.dot(d)); r2 < cutoff2 {
						d = d.scale(float32(1.5*math.Pow(r2, -7) - 2*math.Pow(r2, -4)))
						f = vec4{f.x + d.x, f.y + d.y, f.z + d.z, 0}
					}
				}
				return f
			})
		}}.Check(e),
	}
}

package blind13

import (
	"math"
	"math/rand/v2"

	h "github.com/gouda-gpu/gouda/bench/internal/harness"
	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/kernel"
	"github.com/gouda-gpu/gouda/kernel/math32"
)

type vector struct{ x, y, z float32 }

func (a vector) plus(b vector) vector   { return vector{a.x + b.x, a.y + b.y, a.z + b.z} }
func (a vector) times(s float32) vector { return vector{a.x * s, a.y * s, a.z * s} }
func (a vector) dot(b vector) float32   { return a.x*b.x + a.y*b.y + a.z*b.z }
func (a vector) cross(b vector) vector {
	return vector{a.y*b.z - a.z*b.y, a.z*b.x - a.x*b.z, a.x*b.y - a.y*b.x}
}

// A particle's position is in cells, and its momentum in units of mc.
type particle struct{ position, momentum vector }

type node struct{ electric, magnetic vector }

// boris gathers the fields at each particle of a plasma and moves it by Boris's relativistic scheme, as WarpX and PIConGPU do.
// The grid has side nodes on each axis, and kick is half a step times the charge over the mass.
//
//gouda:kernel
func boris(t kernel.Thread, next, particles []particle, grid []node, side int, kick, dt float32) {
	for i := range t.Range(len(particles)) {
		p := particles[i]
		x, y, z := int(p.position.x), int(p.position.y), int(p.position.z)
		fx, fy, fz := p.position.x-float32(x), p.position.y-float32(y), p.position.z-float32(z)
		var electric, magnetic vector
		for dz, wz := range [2]float32{1 - fz, fz} {
			for dy, wy := range [2]float32{1 - fy, fy} {
				for dx, wx := range [2]float32{1 - fx, fx} {
					corner := grid[((z+dz)*side+y+dy)*side+x+dx]
					electric = electric.plus(corner.electric.times(wz * wy * wx))
					magnetic = magnetic.plus(corner.magnetic.times(wz * wy * wx))
				}
			}
		}
		u := p.momentum.plus(electric.times(kick))
		turn := magnetic.times(kick / math32.Sqrt(1+u.dot(u)))
		u = u.plus(u.plus(u.cross(turn)).cross(turn).times(2 / (1 + turn.dot(turn))))
		u = u.plus(electric.times(kick))
		next[i] = particle{p.position.plus(u.times(dt / math32.Sqrt(1+u.dot(u)))), u}
	}
}

// The particles are in order of their cells, as after a sort.
func setupBoris(e *h.Env) h.Pair {
	const kick, dt = float32(-0.25), float32(0.5)
	cells, perCell := e.Size(64, 3), e.Size(32, 4)
	n, side := cells*cells*cells*perCell, cells+1
	draw := func(r *rand.Rand, lo, hi float32) vector {
		return vector{h.Uniform(r, lo, hi), h.Uniform(r, lo, hi), h.Uniform(r, lo, hi)}
	}
	particles := h.Upload(e, h.Draw(e, n, func(i int, r *rand.Rand) particle {
		c := i / perCell
		corner := vector{float32(c % cells), float32(c / cells % cells), float32(c / (cells * cells))}
		return particle{corner.plus(draw(r, 0, 0.999)), draw(r, -1, 1)}
	}))
	next, grid := h.Make[particle](e, n), h.RandomOf(e, side*side*side, func(r *rand.Rand) node { return node{draw(r, -1, 1), draw(r, -2, 2)} })
	within := h.Within[float32](1e-5, 1)
	near := func(a, b vector) bool { return within(a.x, b.x) && within(a.y, b.y) && within(a.z, b.z) }
	return h.Pair{
		Go:    func() error { return launchBoris(e.Stream, cuda.Over(n), next, particles, grid, side, kick, dt) },
		Peer:  e.TwinOver("boris", n, next, particles, grid, side, kick, dt, n),
		Bytes: 2 * 24 * n,
		// Every node is weighed by its distance, and the rotation is by Rodrigues's formula.
		Check: h.Answer[particle]{Out: next, Same: func(a, b particle) bool {
			return near(a.position, b.position) && near(a.momentum, b.momentum)
		}, Plain: func() (want []particle) {
			nodes := h.Download(e, grid)
			hat := func(x float32, at int) float32 { return max(0, 1-math32.Abs(x-float32(at))) }
			gamma := func(u vector) float32 { return math32.Sqrt(1 + u.dot(u)) }
			for _, p := range h.Download(e, particles) {
				var push, spin vector
				for k, f := range nodes {
					w := kick * hat(p.position.x, k%side) * hat(p.position.y, k/side%side) * hat(p.position.z, k/(side*side))
					push, spin = push.plus(f.electric.times(w)), spin.plus(f.magnetic.times(w))
				}
				u, strength := p.momentum.plus(push), math32.Sqrt(spin.dot(spin))
				axis := spin.times(1 / strength)
				sin, cos := math.Sincos(2 * math.Atan(float64(strength/gamma(u))))
				u = u.times(float32(cos)).plus(u.cross(axis).times(float32(sin))).plus(axis.times(axis.dot(u) * float32(1-cos))).plus(push)
				want = append(want, particle{p.position.plus(u.times(dt / gamma(u))), u})
			}
			return want
		}}.Check(e),
	}
}

package blind10

import (
	"math"
	"math/rand/v2"

	h "github.com/gouda-gpu/gouda/bench/internal/harness"
	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/kernel"
	"github.com/gouda-gpu/gouda/kernel/math32"
)

// The water model is SPC, in nanometres and daltons.
const (
	oxygenMass, hydrogenMass = 15.9994, 1.008
	hydrogenShare            = hydrogenMass / (oxygenMass + 2*hydrogenMass)
	halfBase, altitude       = 0.081649, 0.057736 // of the molecule's triangle
	toOxygen                 = 2 * hydrogenShare * altitude
	toBase                   = altitude - toOxygen // both from the centre of mass
)

type vector struct{ x, y, z float32 }

func (a vector) plus(b vector) vector   { return vector{a.x + b.x, a.y + b.y, a.z + b.z} }
func (a vector) minus(b vector) vector  { return vector{a.x - b.x, a.y - b.y, a.z - b.z} }
func (a vector) times(s float32) vector { return vector{a.x * s, a.y * s, a.z * s} }
func (a vector) dot(b vector) float32   { return a.x*b.x + a.y*b.y + a.z*b.z }
func (a vector) unit() vector           { return a.times(math32.Rsqrt(a.dot(a))) }
func (a vector) cross(b vector) vector {
	return vector{a.y*b.z - a.z*b.y, a.z*b.x - a.x*b.z, a.x*b.y - a.y*b.x}
}

// A water has a vector for its oxygen, and then for each hydrogen.
type water [3]vector

// settle moves water molecules for a time step and restores their shape by Miyamoto and Kollman's closed form, as GROMACS does.
//
//gouda:kernel
func settle(t kernel.Thread, out, positions, velocities []water, dt float32) {
	for i := range t.Range(len(out)) {
		old := positions[i]
		var moved water
		for atom, v := range velocities[i] {
			moved[atom] = old[atom].plus(v.times(dt))
		}
		oldB, oldC := old[1].minus(old[0]), old[2].minus(old[0])
		newB, newC := moved[1].minus(moved[0]), moved[2].minus(moved[0])
		newA := newB.plus(newC).times(-hydrogenShare)
		centre := moved[0].minus(newA)

		// In this frame, the old molecule lies in the plane of x and y.
		ez := oldB.cross(oldC).unit()
		ex := newA.cross(ez).unit()
		ey := ez.cross(ex)
		local := func(v vector) vector { return vector{ex.dot(v), ey.dot(v), ez.dot(v)} }
		b0, c0, a1, b1, c1 := local(oldB), local(oldC), local(newA), local(newB.plus(newA)), local(newC.plus(newA))

		sinPhi := a1.z * (1 / toOxygen)
		cosPhi := math32.Sqrt(1 - sinPhi*sinPhi)
		sinPsi := (b1.z - c1.z) / (2 * halfBase * cosPhi)
		bx := -halfBase * math32.Sqrt(1-sinPsi*sinPsi)
		by, cy := -toBase*cosPhi-halfBase*sinPsi*sinPhi, -toBase*cosPhi+halfBase*sinPsi*sinPhi
		alpha := bx*(b0.x-c0.x) + b0.y*by + c0.y*cy
		beta := bx*(c0.y-b0.y) + b0.x*by + c0.x*cy
		gamma := b0.x*b1.y - b1.x*b0.y + c0.x*c1.y - c1.x*c0.y
		norm := alpha*alpha + beta*beta
		sinTheta := (alpha*gamma - beta*math32.Sqrt(norm-gamma*gamma)) / norm
		cosTheta := math32.Sqrt(1 - sinTheta*sinTheta)

		place := func(x, y, z float32) vector {
			return centre.plus(ex.times(x*cosTheta - y*sinTheta)).plus(ey.times(x*sinTheta + y*cosTheta)).plus(ez.times(z))
		}
		out[i] = water{place(0, toOxygen*cosPhi, a1.z), place(bx, by, b1.z), place(-bx, cy, c1.z)}
	}
}

func setupSettle(e *h.Env) h.Pair {
	const dt float32 = 0.002
	n := e.Size(1<<23, 128)
	within := func(r *rand.Rand, size float32) vector {
		return vector{h.Uniform(r, -size, size), h.Uniform(r, -size, size), h.Uniform(r, -size, size)}
	}
	positions := h.RandomOf(e, n, func(r *rand.Rand) water {
		oxygen, axis := within(r, 4), within(r, 1).unit()
		base, side := oxygen.plus(axis.times(altitude)), axis.cross(within(r, 1)).unit().times(halfBase)
		return water{oxygen, base.plus(side), base.minus(side)}
	})
	velocities := h.RandomOf(e, n, func(r *rand.Rand) water { return water{within(r, 0.7), within(r, 2.7), within(r, 2.7)} })
	out := h.Make[water](e, n)
	same := func(got, want water) bool {
		near := func(atom int) bool { d := got[atom].minus(want[atom]); return d.dot(d) < 1e-10 }
		return near(0) && near(1) && near(2)
	}
	return h.Pair{
		Go: func() error { return launchSettle(e.Stream, cuda.Over(n), out, positions, velocities, dt) },
		Peer: e.Fastest([]int{0, 1}, func(form int) func() error {
			if form == 0 {
				return e.TwinOver("settleDirect", n, out, positions, velocities, dt, n)
			}
			return e.Twin("settleStaged", h.Linear(n/128, 128), out, positions, velocities, dt)
		}),
		Bytes: 3 * 36 * n,
		Check: h.Answer[water]{Out: out, Same: same, Plain: func() []water {
			x, v := h.Download(e, positions), h.Download(e, velocities)
			return h.Tabulate(n, func(i int) water { return shake(x[i], v[i], dt) })
		}}.Check(e),
	}
}

// shake finds the same positions by iteration: it corrects each side's length in turn, along that side's old direction.
func shake(old, velocity water, dt float32) (w water) {
	for atom := range w {
		w[atom] = old[atom].minus(old[0]).plus(velocity[atom].times(dt))
	}
	bond := float32(math.Hypot(halfBase, altitude))
	lengths, lightness := [3]float32{bond, 2 * halfBase, bond}, [3]float32{1 / oxygenMass, 1 / hydrogenMass, 1 / hydrogenMass}
	for step := range 300 {
		a, b := step%3, (step+1)%3
		was, is := old[a].minus(old[b]), w[a].minus(w[b])
		push := was.times((lengths[a]*lengths[a] - is.dot(is)) / (2 * was.dot(is) * (lightness[a] + lightness[b])))
		w[a], w[b] = w[a].plus(push.times(lightness[a])), w[b].minus(push.times(lightness[b]))
	}
	return water{w[0].plus(old[0]), w[1].plus(old[0]), w[2].plus(old[0])}
}

package blind9

import (
	"math"
	"math/rand/v2"

	h "github.com/gouda-gpu/gouda/bench/internal/harness"
	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/kernel"
)

// An atom's position is in mesh spacings, and inside the mesh.
type atom struct{ x, y, z, charge float32 }

type force struct{ x, y, z float32 }

// spline returns the first of the four mesh points that a position touches, with their cubic B-spline weights and those weights' slopes.
func spline(position float32) (first int, weights, slopes [4]float32) {
	first = int(position)
	f := position - float32(first)
	g := 1 - f
	const sixth = 1.0 / 6
	weights = [4]float32{sixth * g * g * g, 4*sixth + f*f*(f/2-1), 4*sixth + g*g*(g/2-1), sixth * f * f * f}
	slopes = [4]float32{-g * g / 2, f * (1.5*f - 2), g * (2 - 1.5*g), f * f / 2}
	return first, weights, slopes
}

// ewald gathers each atom's long-range force from a periodic mesh of potentials: the last step of particle-mesh Ewald in GROMACS and OpenMM.
//
//gouda:kernel
func ewald(t kernel.Thread, forces []force, atoms []atom, mesh []float32, side int) {
	for n := range t.Range(len(atoms)) {
		a := atoms[n]
		x, wx, sx := spline(a.x)
		y, wy, sy := spline(a.y)
		z, wz, sz := spline(a.z)
		var f force
		for i := range 4 {
			for j := range 4 {
				row := ((x+i)%side*side + (y+j)%side) * side
				var value, slope float32
				for k := range 4 {
					potential := mesh[row+(z+k)%side]
					value += wz[k] * potential
					slope += sz[k] * potential
				}
				f.x += sx[i] * wy[j] * value
				f.y += wx[i] * sy[j] * value
				f.z += wx[i] * wy[j] * slope
			}
		}
		forces[n] = force{-a.charge * f.x, -a.charge * f.y, -a.charge * f.z}
	}
}

// cardinal is the B-spline of an order, by its recurrence.
func cardinal(order int, u float64) float64 {
	if order == 2 {
		return max(1-math.Abs(u-1), 0)
	}
	return (u*cardinal(order-1, u) + (float64(order)-u)*cardinal(order-1, u-1)) / float64(order-1)
}

// The atoms are in order of place, as a simulation keeps them: one lies somewhere in each cell of a lattice.
func setupEwald(e *h.Env) h.Pair {
	cells, side := e.Size(160, 4), e.Size(256, 6)
	n := cells * cells * cells
	liquid := h.Draw(e, n, func(i int, r *rand.Rand) atom {
		in := func(cell int) float32 {
			return (float32(cell) + h.Uniform(r, 0, 0.99)) * float32(side) / float32(cells)
		}
		return atom{in(i / cells / cells), in(i / cells % cells), in(i % cells), h.Uniform(r, -1, 1)}
	})
	forces, atoms, mesh := h.Make[force](e, n), h.Upload(e, liquid), h.Random[float32](e, side*side*side, -1, 1)
	near := h.Within[float32](1e-5, 1)
	same := func(got, want force) bool { return near(got.x, want.x) && near(got.y, want.y) && near(got.z, want.z) }
	return h.Pair{
		Go:   func() error { return launchEwald(e.Stream, cuda.Over(n), forces, atoms, mesh, side) },
		Peer: e.TwinOver("ewald", n, forces, atoms, mesh, side, n),
		// The force is minus the slope of the atom's energy.
		Check: h.Answer[force]{Out: forces, Same: same, Plain: func() []force {
			potentials := h.Download(e, mesh)
			weight := func(position float64, point int) float64 {
				return cardinal(4, math.Mod(position+3-float64(point)+float64(side), float64(side)))
			}
			return h.Tabulate(n, func(i int) force {
				const step = 1e-4
				a := liquid[i]
				energy := func(dx, dy, dz float64) (sum float64) {
					for p, v := range potentials {
						sum += float64(v) * weight(float64(a.x)+dx, p/side/side) * weight(float64(a.y)+dy, p/side%side) * weight(float64(a.z)+dz, p%side)
					}
					return sum * float64(a.charge)
				}
				along := func(dx, dy, dz float64) float32 {
					return float32((energy(-dx, -dy, -dz) - energy(dx, dy, dz)) / (2 * step))
				}
				return force{along(step, 0, 0), along(0, step, 0), along(0, 0, step)}
			})
		}}.Check(e),
	}
}

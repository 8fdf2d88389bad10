package blind12

import (
	"math"
	"math/rand/v2"
	"slices"

	h "github.com/gouda-gpu/gouda/bench/internal/harness"
	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/kernel"
)

type (
	vector [3]float32
	matrix [3]vector
)

// A particle's position is in cells.
type particle struct {
	position    vector
	deformation matrix
	velocity    vector
	gradient    matrix // of the velocity
}

type node struct {
	velocity vector
	mass     float32
}

// materialPoints is the grid-to-particle step of MLS-MPM, with which Taichi simulates snow and sand. A particle takes its velocity
// and that velocity's gradient from the 27 nodes around it, and then moves and deforms.
//
//gouda:kernel
func materialPoints(t kernel.Thread, next, particles []particle, grid []node, side int, dt float32) {
	for i := range t.Range(len(particles)) {
		old := particles[i]
		var (
			base    [3]int
			offset  vector
			weights matrix
			p       particle
		)
		for axis, x := range old.position {
			base[axis] = int(x - 0.5)
			f := x - float32(base[axis])
			offset[axis], weights[axis] = f, vector{0.5 * square(1.5-f), 0.75 - square(f-1), 0.5 * square(f-0.5)}
		}
		for z := range 3 {
			for y := range 3 {
				for x := range 3 {
					weight := weights[0][x] * weights[1][y] * weights[2][z]
					arm := vector{float32(x) - offset[0], float32(y) - offset[1], float32(z) - offset[2]}
					for a, v := range grid[((base[2]+z)*side+base[1]+y)*side+base[0]+x].velocity {
						p.velocity[a] += weight * v
						for b := range 3 {
							p.gradient[a][b] += 4 * weight * v * arm[b]
						}
					}
				}
			}
		}
		for a := range 3 {
			p.position[a] = old.position[a] + dt*p.velocity[a]
			p.deformation[a] = old.deformation[a]
			for b := range 3 {
				for k := range 3 {
					p.deformation[a][b] += dt * p.gradient[a][k] * old.deformation[k][b]
				}
			}
		}
		next[i] = p
	}
}

// The particles are in order of cell, as a solver keeps them.
func setupMaterialPoints(e *h.Env) h.Pair {
	const dt float32 = 0.05
	cells := e.Size(72, 2)
	n, side := 8*cells*cells*cells, cells+3
	cloud := h.Draw(e, n, func(i int, r *rand.Rand) (p particle) {
		for a, cell := range [3]int{i / 8 % cells, i / 8 / cells % cells, i / 8 / (cells * cells)} {
			p.position[a] = float32(cell+1) + r.Float32()
			p.deformation[a] = vector{h.Uniform(r, -0.1, 0.1), h.Uniform(r, -0.1, 0.1), h.Uniform(r, -0.1, 0.1)}
			p.deformation[a][a]++
		}
		return p
	})
	nodes := h.Draw(e, side*side*side, func(_ int, r *rand.Rand) node {
		return node{vector{h.Uniform(r, -1, 1), h.Uniform(r, -1, 1), h.Uniform(r, -1, 1)}, 8}
	})
	next, particles, grid := h.Make[particle](e, n), h.Upload(e, cloud), h.Upload(e, nodes)
	within := h.Within[float32](1e-4, 1)
	near := func(a, b vector) bool { return slices.EqualFunc(a[:], b[:], within) }
	same := func(p, q particle) bool {
		return near(p.position, q.position) && near(p.velocity, q.velocity) &&
			slices.EqualFunc(p.deformation[:], q.deformation[:], near) && slices.EqualFunc(p.gradient[:], q.gradient[:], near)
	}
	forms := []string{"materialPoints", "materialPointsStaged"}
	return h.Pair{
		Go: func() error { return launchMaterialPoints(e.Stream, cuda.Over(n), next, particles, grid, side, dt) },
		Peer: e.Fastest([]int{0, 1}, func(form int) func() error {
			return e.TwinOver(forms[form], n, next, particles, grid, side, dt, n)
		}),
		// Every node is weighted by a quadratic B-spline of its distance.
		Check: h.Answer[particle]{Out: next, Same: same, Plain: func() []particle {
			spline := func(x float32) float32 {
				d := float32(math.Abs(float64(x)))
				return (square(max(1.5-d, 0)) - 3*square(max(0.5-d, 0))) / 2
			}
			return h.Tabulate(n, func(i int) particle {
				old := cloud[i]
				p := old
				for k, g := range nodes {
					arm := vector{float32(k%side) - old.position[0], float32(k/side%side) - old.position[1], float32(k/(side*side)) - old.position[2]}
					for a := range 3 {
						v := spline(arm[0]) * spline(arm[1]) * spline(arm[2]) * g.velocity[a]
						p.velocity[a] += v
						p.position[a] += dt * v
						for b := range 3 {
							p.gradient[a][b] += 4 * v * arm[b]
							p.deformation[a][b] += dt * 4 * v * (arm[0]*old.deformation[0][b] + arm[1]*old.deformation[1][b] + arm[2]*old.deformation[2][b])
						}
					}
				}
				return p
			})
		}}.Check(e),
	}
}

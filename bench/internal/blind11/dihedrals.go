package blind11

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
func (a vector) minus(b vector) vector  { return vector{a.x - b.x, a.y - b.y, a.z - b.z} }
func (a vector) times(s float32) vector { return vector{s * a.x, s * a.y, s * a.z} }
func (a vector) dot(b vector) float32   { return a.x*b.x + a.y*b.y + a.z*b.z }
func (a vector) cross(b vector) vector {
	return vector{a.y*b.z - a.z*b.y, a.z*b.x - a.x*b.z, a.x*b.y - a.y*b.x}
}

// A dihedral is four atoms in a row, and the index of their torsion.
type dihedral struct{ kind, i, j, k, l int32 }

// A torsion's energy at the angle φ is stiffness × (1 + cos(multiplicity × φ − phase)).
type torsion struct{ stiffness, multiplicity, phase float32 }

// dihedrals adds the forces that resist twisting about bonds, as GROMACS does for its proper dihedrals.
//
//gouda:kernel
func dihedrals(t kernel.Thread, forces, positions []vector, list []dihedral, torsions []torsion) {
	push := func(atom int32, f vector) {
		kernel.AtomicAdd(&forces[atom].x, f.x)
		kernel.AtomicAdd(&forces[atom].y, f.y)
		kernel.AtomicAdd(&forces[atom].z, f.z)
	}
	for index := range t.Range(len(list)) {
		d := list[index]
		ij, kj, kl := positions[d.i].minus(positions[d.j]), positions[d.k].minus(positions[d.j]), positions[d.k].minus(positions[d.l])
		m, n, square := ij.cross(kj), kj.cross(kl), kj.dot(kj)
		length, p := math32.Sqrt(square), torsions[d.kind]
		angle := math32.Atan2(length*ij.dot(n), m.dot(n))
		slope := -p.stiffness * p.multiplicity * math32.Sin(p.multiplicity*angle-p.phase)
		first, last := m.times(-slope*length/m.dot(m)), n.times(slope*length/n.dot(n))
		shared := first.times(ij.dot(kj) / square).minus(last.times(kl.dot(kj) / square))
		push(d.i, first)
		push(d.j, shared.minus(first))
		push(d.k, shared.plus(last).times(-1))
		push(d.l, last)
	}
}

// The system is a melt of short chains, whose bonds meet at about 110°.
func setupDihedrals(e *h.Env) h.Pair {
	chains, length := e.Size(1<<18, 3), e.Size(32, 8)
	atoms, quads := make([]vector, chains*length), make([]dihedral, chains*(length-3))
	h.Each(e, chains, func(chain int, r *rand.Rand) {
		random := func() vector { return vector{h.Uniform(r, -1, 1), h.Uniform(r, -1, 1), h.Uniform(r, -1, 1)} }
		at, bond := random().times(20), vector{1, 0, 0}
		for k := range length {
			aside := bond.cross(random())
			bond = bond.times(0.34).plus(aside.times(0.94 / math32.Sqrt(aside.dot(aside))))
			at = at.plus(bond.times(0.153))
			atoms[chain*length+k] = at
			if i := int32(chain*length + k); k < length-3 {
				quads[chain*(length-3)+k] = dihedral{r.Int32N(16), i, i + 1, i + 2, i + 3}
			}
		}
	})
	kinds := h.Draw(e, 16, func(i int, r *rand.Rand) torsion {
		return torsion{h.Uniform(r, 1, 6), float32(1 + i%3), h.Uniform(r, 0, math.Pi)}
	})
	forces, positions, list, torsions := h.Make[vector](e, len(atoms)), h.Upload(e, atoms), h.Upload(e, quads), h.Upload(e, kinds)
	within := h.Within[float32](1e-3, 10)
	same := func(a, b vector) bool { return within(a.x, b.x) && within(a.y, b.y) && within(a.z, b.z) }
	return h.Pair{
		Go: func() error {
			return launchDihedrals(e.Stream, cuda.Over(len(quads)), forces, positions, list, torsions)
		},
		Peer: e.TwinOver("dihedrals", len(quads), forces, positions, list, torsions, len(quads)),
		// A force is the energy's slope, by central differences.
		Check: h.Answer[vector]{Out: forces, Same: same, Plain: func() []vector {
			x := h.Tabulate(len(atoms), func(i int) [3]float64 {
				return [3]float64{float64(atoms[i].x), float64(atoms[i].y), float64(atoms[i].z)}
			})
			energy := func() (sum float64) {
				for _, d := range quads {
					var ab, bb, bc, ac, volume float64
					bond := func(from, to int32, k int) float64 { return x[to][k%3] - x[from][k%3] }
					for k := range 3 {
						a, b, c := bond(d.i, d.j, k), bond(d.j, d.k, k), bond(d.k, d.l, k)
						ab, bb, bc, ac = ab+a*b, bb+b*b, bc+b*c, ac+a*c
						volume += a * (bond(d.j, d.k, k+1)*bond(d.k, d.l, k+2) - bond(d.j, d.k, k+2)*bond(d.k, d.l, k+1))
					}
					p, angle := kinds[d.kind], math.Atan2(math.Sqrt(bb)*volume, ab*bc-ac*bb)
					sum += float64(p.stiffness) * math.Cos(float64(p.multiplicity)*angle-float64(p.phase))
				}
				return sum
			}
			return h.Tabulate(len(atoms), func(i int) vector {
				force := func(k int) float32 {
					const step = 1.0 / (1 << 20)
					x[i][k] -= step
					before := energy()
					x[i][k] += 2 * step
					after := energy()
					x[i][k] -= step
					return float32((before - after) / (2 * step))
				}
				return vector{force(0), force(1), force(2)}
			})
		}}.Check(e),
	}
}

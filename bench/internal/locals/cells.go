package locals

import (
	"cmp"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/spatial/r3"

	h "github.com/gouda-gpu/gouda/bench/internal/harness"
	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/kernel"
)

// cutoff is the range of the force, and the side of a cell.
const cutoff = 2.5

func cellOf(p r3.Vec) (x, y, z int) { return int(p.X / cutoff), int(p.Y / cutoff), int(p.Z / cutoff) }

// pull is the Lennard-Jones force between atoms that are d apart.
func pull(d r3.Vec) r3.Vec {
	r2 := r3.Norm2(d)
	if r2 >= cutoff*cutoff || r2 == 0 {
		return r3.Vec{}
	}
	inverse := 1 / r2
	sixth := inverse * inverse * inverse
	return r3.Scale(24*inverse*sixth*(2*sixth-1), d)
}

// cells sums the forces on each atom from those in the 27 cells around it. The atoms are
// sorted by cell, and start says where each of the side³ cells begins.
//
//gouda:kernel
func cells(t kernel.Thread, forces, atoms []r3.Vec, start []int32, side int) {
	for i := range t.Range(len(atoms)) {
		p := atoms[i]
		cx, cy, cz := cellOf(p)
		var f r3.Vec
		for z := max(cz-1, 0); z <= min(cz+1, side-1); z++ {
			for y := max(cy-1, 0); y <= min(cy+1, side-1); y++ {
				for x := max(cx-1, 0); x <= min(cx+1, side-1); x++ {
					c := (z*side+y)*side + x
					for _, q := range atoms[start[c]:start[c+1]] {
						f = r3.Add(f, pull(r3.Sub(p, q)))
					}
				}
			}
		}
		forces[i] = f
	}
}

func setupCells(e *h.Env) h.Pair {
	const spacing = 1.1
	edge := e.Size(80, 5)
	n, side := edge*edge*edge, int(float64(edge)*spacing/cutoff)+1
	all := h.Draw(e, n, func(i int, r *rand.Rand) r3.Vec {
		near := func(k int) float64 { return spacing * (float64(k%edge) + 0.2*r.Float64()) }
		return r3.Vec{X: near(i), Y: near(i / edge), Z: near(i / edge / edge)}
	})
	cell := func(p r3.Vec) int { x, y, z := cellOf(p); return (z*side+y)*side + x }
	slices.SortStableFunc(all, func(p, q r3.Vec) int { return cmp.Compare(cell(p), cell(q)) })
	start := h.Upload(e, h.Tabulate(side*side*side+1, func(c int) int32 {
		first, _ := slices.BinarySearchFunc(all, c, func(p r3.Vec, c int) int { return cmp.Compare(cell(p), c) })
		return int32(first)
	}))
	forces, atoms, grid := h.Make[r3.Vec](e, n), h.Upload(e, all), cuda.Over(n)
	return h.Pair{
		Go:   func() error { return launchCells(e.Stream, grid, forces, atoms, start, side) },
		Peer: e.Twin("cells", grid, forces, atoms, start, n, side),
		Check: h.Answer[r3.Vec]{
			Out:  forces,
			Same: func(got, want r3.Vec) bool { return r3.Norm(r3.Sub(got, want)) <= 1e-9*max(r3.Norm(want), 1) },
			Plain: func() []r3.Vec {
				return h.Tabulate(n, func(i int) (f r3.Vec) {
					for _, q := range all {
						f = r3.Add(f, pull(r3.Sub(all[i], q)))
					}
					return f
				})
			},
		}.Check(e),
	}
}

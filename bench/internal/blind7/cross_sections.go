package blind7

import (
	"math/rand/v2"
	"slices"
	"sort"

	h "github.com/gouda-gpu/gouda/bench/internal/harness"
	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/kernel"
)

// reactions holds the cross sections: total, elastic, absorption, fission and neutron production.
type reactions [5]float64

// A gridPoint is a nuclide's cross sections at one energy.
type gridPoint struct {
	energy   float64
	sections reactions
}

// An ingredient is a nuclide in a material. Its grid is the points from first to end.
type ingredient struct {
	first, end int32
	density    float64
}

type neutron struct {
	energy   float64
	material int32
}

// crossSections is the lookup that takes most of the time in Monte Carlo neutron transport, as in XSBench. It interpolates the grid
// of each nuclide in a neutron's material. A grid runs from energy 0 to 1, and a neutron's energy is below 1.
//
//gouda:kernel
func crossSections(t kernel.Thread, out []reactions, neutrons []neutron, points []gridPoint, ingredients []ingredient, starts []int32) {
	for i := range t.Range(len(neutrons)) {
		n := neutrons[i]
		var sum reactions
		for _, in := range ingredients[starts[n.material]:starts[n.material+1]] {
			grid := points[in.first:in.end]
			above := sort.Search(len(grid), func(k int) bool { return grid[k].energy > n.energy })
			lo, hi := grid[above-1], grid[above]
			part := (n.energy - lo.energy) / (hi.energy - lo.energy)
			for r := range sum {
				sum[r] += in.density * (lo.sections[r] + part*(hi.sections[r]-lo.sections[r]))
			}
		}
		out[i] = sum
	}
}

// The first material is the fuel, which has the most nuclides.
func setupCrossSections(e *h.Env) h.Pair {
	const nuclides = 68
	n, typical := e.Size(1<<18, 40), e.Size(11303, 12)
	grids := h.Draw(e, nuclides, func(_ int, r *rand.Rand) []gridPoint {
		size := typical/2 + r.IntN(typical)
		grid := h.Tabulate(size, func(k int) gridPoint {
			return gridPoint{(float64(k) + 0.9*r.Float64()) / float64(size), reactions(h.Tabulate(5, func(int) float64 { return r.Float64() }))}
		})
		grid[0].energy, grid[size-1].energy = 0, 1
		return grid
	})
	bounds, sizes := h.Offsets(grids), []int{34, 5, 4, 4, 27, 21, 21, 21, 21, 21, 9, 9}
	materials := h.Draw(e, len(sizes), func(m int, r *rand.Rand) []ingredient {
		chosen := r.Perm(nuclides)
		return h.Tabulate(sizes[m], func(k int) ingredient { return ingredient{bounds[chosen[k]], bounds[chosen[k]+1], r.Float64()} })
	})
	flying := h.Draw(e, n, func(_ int, r *rand.Rand) neutron { return neutron{r.Float64(), r.Int32N(int32(len(sizes)))} })
	all := slices.Concat(grids...)
	out, neutrons, points := h.Make[reactions](e, n), h.Upload(e, flying), h.Upload(e, all)
	ingredients, starts := h.Upload(e, slices.Concat(materials...)), h.Upload(e, h.Offsets(materials))
	same := func(got, want reactions) bool { return slices.EqualFunc(got[:], want[:], h.Within(1e-12, 1.0)) }
	return h.Pair{
		Go: func() error {
			return launchCrossSections(e.Stream, cuda.Over(n), out, neutrons, points, ingredients, starts)
		},
		Peer: e.TwinOver("crossSections", n, out, neutrons, points, ingredients, starts, n),
		Check: h.Answer[reactions]{Out: out, Same: same, Plain: func() []reactions {
			return h.Tabulate(n, func(i int) (sum reactions) {
				energy := flying[i].energy
				for _, in := range materials[flying[i].material] {
					for k := in.first; k < in.end-1; k++ {
						if a, b := all[k], all[k+1]; a.energy <= energy && energy < b.energy {
							for r := range sum {
								sum[r] += in.density * (a.sections[r]*(b.energy-energy) + b.sections[r]*(energy-a.energy)) / (b.energy - a.energy)
							}
						}
					}
				}
				return sum
			})
		}}.Check(e),
	}
}

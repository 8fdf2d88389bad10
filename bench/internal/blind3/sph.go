package blind3

import (
	"fmt"
	"math"
	"math/rand/v2"

	h "github.com/gouda-gpu/gouda/bench/internal/harness"
	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/kernel"
	"github.com/gouda-gpu/gouda/kernel/math32"
)

type drop struct{ x, y, z, mass float32 }

// sphDensity sums the poly6 kernel over each particle's neighbours. Lengths are in cells, which are as wide as
// the kernel's reach. The particles are sorted by cell, and start says where each cell's begin.
//
//gouda:kernel
func sphDensity(t kernel.Thread, density []float32, drops []drop, start []int32, side int) {
	for i := range t.Range(len(drops)) {
		p := drops[i]
		cx, cy, cz := int(p.x), int(p.y), int(p.z)
		var sum float32
		for z := max(cz-1, 0); z <= min(cz+1, side-1); z++ {
			for y := max(cy-1, 0); y <= min(cy+1, side-1); y++ {
				for x := max(cx-1, 0); x <= min(cx+1, side-1); x++ {
					cell := (z*side+y)*side + x
					for _, q := range drops[start[cell]:start[cell+1]] {
						dx, dy, dz := p.x-q.x, p.y-q.y, p.z-q.z
						if gap := 1 - (dx*dx + dy*dy + dz*dz); gap > 0 {
							sum += q.mass * gap * gap * gap
						}
					}
				}
			}
		}
		density[i] = 315 / (64 * math.Pi) * sum
	}
}

func setupSPH(e *h.Env) h.Pair {
	side, r := e.Size(64, 3), e.Rand()
	cells := side * side * side
	starts := make([]int32, cells+1)
	for cell := range cells {
		starts[cell+1] = starts[cell] + 5 + r.Int32N(7)
	}
	n := int(starts[cells])
	fluid := make([]drop, n)
	h.Each(e, cells, func(cell int, r *rand.Rand) {
		in := func(cell int) float32 { return float32(cell%side) + h.Uniform(r, 0, 0.999) }
		for k := starts[cell]; k < starts[cell+1]; k++ {
			fluid[k] = drop{in(cell), in(cell / side), in(cell / side / side), h.Uniform(r, 0.9, 1.1)}
		}
	})
	density, drops, start := h.Make[float32](e, n), h.Upload(e, fluid), h.Upload(e, starts)
	return h.Pair{
		Go: func() error { return launchSphDensity(e.Stream, cuda.Over(n), density, drops, start, side) },
		Peer: e.Fastest([]int{1, 4}, func(unroll int) func() error {
			return e.TwinOver(fmt.Sprint("sphDensity", unroll), n, density, drops, start, n, side)
		}),
		Check: h.Answer[float32]{Out: density, Same: h.Within[float32](1e-5, 1), Plain: func() []float32 {
			return h.Tabulate(n, func(i int) (sum float32) {
				for _, q := range fluid {
					far := math32.Hypot(math32.Hypot(fluid[i].x-q.x, fluid[i].y-q.y), fluid[i].z-q.z)
					sum += 315 / (64 * math.Pi) * q.mass * math32.Pow(max(1-far*far, 0), 3)
				}
				return sum
			})
		}}.Check(e),
	}
}

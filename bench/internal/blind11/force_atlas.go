package blind11

import (
	"fmt"
	"math"
	"math/cmplx"
	"math/rand/v2"

	h "github.com/gouda-gpu/gouda/bench/internal/harness"
	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/kernel"
	"github.com/gouda-gpu/gouda/kernel/math32"
)

type point struct{ x, y float32 }

// forceAtlas gives the forces that hold a drawing of a graph together in Gephi's ForceAtlas2, in its LinLog mode:
// each edge pulls by the logarithm of its length, and gravity pulls a vertex to the origin by its degree.
//
//gouda:kernel
func forceAtlas(t kernel.Thread, forces, places []point, starts, neighbours []int32, weights []float32, gravity float32) {
	for v := range t.Range(len(places)) {
		p, first, end := places[v], int(starts[v]), int(starts[v+1])
		var force point
		if distance := math32.Sqrt(p.x*p.x + p.y*p.y); distance > 0 {
			pull := gravity * float32(end-first+1) / distance
			force = point{-pull * p.x, -pull * p.y}
		}
		for edge := first; edge < end; edge++ {
			q := places[neighbours[edge]]
			dx, dy := q.x-p.x, q.y-p.y
			if distance := math32.Sqrt(dx*dx + dy*dy); distance > 0 {
				pull := weights[edge] * math32.Log(1+distance) / distance
				force.x += pull * dx
				force.y += pull * dy
			}
		}
		forces[v] = force
	}
}

func setupForceAtlas(e *h.Env) h.Pair {
	const gravity float32 = 0.5
	n := e.Size(1<<21, 40)
	offsets, edges := h.Graph(e, n, e.Size(16, 4), e.Size(1<<14, 16))
	places := h.RandomOf(e, n, func(r *rand.Rand) point { return point{h.Uniform(r, -500, 500), h.Uniform(r, -500, 500)} })
	forces, starts, neighbours, weights := h.Make[point](e, n), h.Upload(e, offsets), h.Upload(e, edges), h.Random[float32](e, len(edges), 0.1, 1)
	within := h.Within[float32](1e-4, 10)
	same := func(a, b point) bool { return within(a.x, b.x) && within(a.y, b.y) }
	return h.Pair{
		Go: func() error {
			return launchForceAtlas(e.Stream, cuda.Over(n), forces, places, starts, neighbours, weights, gravity)
		},
		Peer: e.Fastest([]int{1, 4, 8}, func(lanes int) func() error {
			return e.TwinOver(fmt.Sprint("forceAtlas", lanes), n*lanes, forces, places, starts, neighbours, weights, gravity, n)
		}),
		Check: h.Answer[point]{Out: forces, Same: same, Plain: func() []point {
			at, weight := h.Download(e, places), h.Download(e, weights)
			place := func(v int) complex128 { return complex128(complex(at[v].x, at[v].y)) }
			return h.Tabulate(n, func(v int) point {
				sum := cmplx.Rect(-float64(gravity)*float64(offsets[v+1]-offsets[v]+1), cmplx.Phase(place(v)))
				for edge := offsets[v]; edge < offsets[v+1]; edge++ {
					length, angle := cmplx.Polar(place(int(edges[edge])) - place(v))
					sum += cmplx.Rect(float64(weight[edge])*math.Log1p(length), angle)
				}
				return point{float32(real(sum)), float32(imag(sum))}
			})
		}}.Check(e),
	}
}

package blind8

import (
	"math"
	"math/cmplx"
	"math/rand/v2"
	"slices"

	h "github.com/gouda-gpu/gouda/bench/internal/harness"
	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/kernel"
)

type place struct{ x, y float64 }

// A match is a point that an index has found in a polygon's bounding box.
type match struct{ point, polygon int32 }

// encloses counts the edges that a ray from p crosses.
func encloses(ring []place, p place) bool {
	inside, a := false, ring[len(ring)-1]
	for _, b := range ring {
		if (a.y > p.y) != (b.y > p.y) && p.x < a.x+(b.x-a.x)*(p.y-a.y)/(b.y-a.y) {
			inside = !inside
		}
		a = b
	}
	return inside
}

// polygons is the exact step of a spatial join, such as that of taxi trips with districts: it tests each match's point against its polygon.
//
//gouda:kernel
func polygons(t kernel.Thread, inside []bool, matches []match, points, vertices []place, starts []int32) {
	for i := range t.Range(len(matches)) {
		m := matches[i]
		inside[i] = encloses(vertices[starts[m.polygon]:starts[m.polygon+1]], points[m.point])
	}
}

// The polygons are ragged blobs. The matches come in order of polygon, and the points in none.
func setupPolygons(e *h.Env) h.Pair {
	const radius = 0.005
	n, count := e.Size(1<<22, 100), e.Size(1000, 3)
	centres := h.Draw(e, count, func(_ int, r *rand.Rand) place { return place{-74 + r.Float64()/3, 40.5 + r.Float64()/3} })
	rings := h.Draw(e, count, func(polygon int, r *rand.Rand) []place {
		sides, phase, c := 16+r.IntN(113), 6*r.Float64(), centres[polygon]
		return h.Tabulate(sides, func(k int) place {
			angle := 2 * math.Pi * float64(k) / float64(sides)
			reach := radius * (0.75 + 0.15*math.Sin(3*angle+phase) + 0.1*r.Float64())
			return place{c.x + reach*math.Cos(angle), c.y + reach*math.Sin(angle)}
		})
	})
	rows, located := e.Rand().Perm(n), make([]place, n)
	found := h.Draw(e, n, func(i int, r *rand.Rand) match {
		polygon := i * count / n
		located[rows[i]] = place{centres[polygon].x + radius*(2*r.Float64()-1), centres[polygon].y + radius*(2*r.Float64()-1)}
		return match{int32(rows[i]), int32(polygon)}
	})
	inside, matches, points := h.Make[bool](e, n), h.Upload(e, found), h.Upload(e, located)
	vertices, starts := h.Upload(e, slices.Concat(rings...)), h.Upload(e, h.Offsets(rings))
	return h.Pair{
		Go:   func() error { return launchPolygons(e.Stream, cuda.Over(n), inside, matches, points, vertices, starts) },
		Peer: e.TwinOver("polygons", n, inside, matches, points, vertices, starts, n),
		// Seen from inside, a ring makes a whole turn.
		Check: h.Answer[bool]{Out: inside, Plain: func() []bool {
			return h.Tabulate(n, func(i int) bool {
				p, ring, turn := located[found[i].point], rings[found[i].polygon], 0.0
				for k, a := range ring {
					b := ring[(k+1)%len(ring)]
					turn += cmplx.Phase(complex(b.x-p.x, b.y-p.y) / complex(a.x-p.x, a.y-p.y))
				}
				return turn > math.Pi
			})
		}}.Check(e),
	}
}

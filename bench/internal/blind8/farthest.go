package blind8

import (
	"math"
	"math/rand/v2"
	"slices"

	h "github.com/gouda-gpu/gouda/bench/internal/harness"
	"github.com/gouda-gpu/gouda/kernel"
)

type point3 struct{ x, y, z float32 }

func (p point3) squaredDistance(q point3) float32 {
	dx, dy, dz := p.x-q.x, p.y-q.y, p.z-q.z
	return dx*dx + dy*dy + dz*dz
}

type candidate struct {
	distance float32
	index    int
}

// farther prefers the lower index in a tie.
func farther(a, b candidate) candidate {
	if b.distance > a.distance || b.distance == a.distance && b.index < a.index {
		return b
	}
	return a
}

// farthest samples clouds of size points, as PointNet++ and lidar detectors do: each pick is the point farthest from those before it.
// A block takes a cloud, and keeps each point's squared distance to its nearest pick in gaps.
//
//gouda:kernel
func farthest(t kernel.Thread, picks []int32, gaps []float32, points []point3, size, count int) {
	me, threads := t.ThreadIdx().X, t.BlockDim().X
	for c := range t.RangeBlocks(len(points) / size) {
		cloud, gap := points[c*size:(c+1)*size], gaps[c*size:(c+1)*size]
		for i := me; i < size; i += threads {
			gap[i] = math.MaxFloat32
		}
		last := cloud[0]
		for k := range count {
			var best candidate
			for i := me; i < size; i += threads {
				d := min(gap[i], cloud[i].squaredDistance(last))
				gap[i] = d
				if d > best.distance {
					best = candidate{d, i}
				}
			}
			best = kernel.BlockReduce(t, best, farther)
			last = cloud[best.index]
			if me == 0 {
				picks[c*count+k] = int32(best.index)
			}
		}
	}
}

// The points lie on a lattice of 1/16 m, so that distances are exact and rounding cannot change a pick.
func setupFarthest(e *h.Env) h.Pair {
	clouds, size, count := e.Size(128, 2), e.Size(16384, 150), e.Size(128, 6)
	scans := h.Draw(e, clouds*size, func(_ int, r *rand.Rand) point3 {
		return point3{float32(r.IntN(2048)) / 16, float32(r.IntN(2048)) / 16, float32(r.IntN(64)) / 16}
	})
	picks, gaps, points := h.Make[int32](e, clouds*count), h.Make[float32](e, len(scans)), h.Upload(e, scans)
	grid := h.Linear(clouds, e.Size(1024, 64))
	return h.Pair{
		Go:   func() error { return launchFarthest(e.Stream, grid, picks, gaps, points, size, count) },
		Peer: e.Twin("farthest", h.Linear(clouds, 1024), picks, gaps, points, size, count),
		Check: h.Answer[int32]{Out: picks, Plain: func() (want []int32) {
			for cloud := range slices.Chunk(scans, size) {
				chosen := []point3{cloud[0]}
				for range count {
					distances := h.Tabulate(size, func(i int) float32 {
						return slices.Min(h.Tabulate(len(chosen), func(k int) float32 { return cloud[i].squaredDistance(chosen[k]) }))
					})
					pick := slices.Index(distances, slices.Max(distances))
					chosen, want = append(chosen, cloud[pick]), append(want, int32(pick))
				}
			}
			return want
		}}.Check(e),
	}
}

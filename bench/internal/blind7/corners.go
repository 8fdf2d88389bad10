package blind7

import (
	"fmt"
	"image"
	"math/rand/v2"

	h "github.com/gouda-gpu/gouda/bench/internal/harness"
	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/kernel"
)

// ring is the circle of radius 3 around a pixel.
var ring = [16]image.Point{
	{0, -3}, {1, -3}, {2, -2}, {3, -1}, {3, 0}, {3, 1}, {2, 2}, {1, 3},
	{0, 3}, {-1, 3}, {-2, 2}, {-3, 1}, {-3, 0}, {-3, -1}, {-2, -2}, {-1, -3},
}

// hasArc reports whether a circle of 16 bits has 9 ones in a row.
func hasArc(mask uint32) bool {
	mask |= mask << 16
	run := mask & (mask >> 1)
	run &= run >> 2
	run &= run >> 4
	return run&(mask>>8) != 0
}

// corners is the detector FAST, with which ORB and visual odometry start. A corner has an arc of its ring that is all brighter or
// all darker than itself, and scores the ring's total contrast. Other pixels score 0.
//
//gouda:kernel
func corners(t kernel.Thread, scores []uint16, gray []uint8, width, height, threshold int) {
	score := func(x, y int) int {
		if x < 3 || x >= width-3 || y < 3 || y >= height-3 {
			return 0
		}
		centre := int(gray[y*width+x])
		contrast := func(p image.Point) int { return int(gray[(y+p.Y)*width+x+p.X]) - centre }
		flat := func(k int) bool {
			d := contrast(ring[k])
			return max(d, -d) <= threshold
		}
		if flat(0) && flat(8) || flat(4) && flat(12) { // an arc holds one of any two opposite pixels
			return 0
		}
		var brighter, darker uint32
		total := 0
		for k, p := range ring {
			d := contrast(p)
			if d > threshold {
				brighter |= 1 << k
			} else if d < -threshold {
				darker |= 1 << k
			}
			total += max(d, -d)
		}
		if hasArc(brighter) || hasArc(darker) {
			return total
		}
		return 0
	}
	for x, y := range t.Range2D(width, height) {
		scores[y*width+x] = uint16(score(x, y))
	}
}

// The picture is like farmland from the air: slanted fields, each of one shade, with noise.
func setupCorners(e *h.Env) h.Pair {
	const threshold = 20
	width, height, field := e.Size(8192, 40), e.Size(8192, 24), e.Size(48, 6)
	shades, pixels := h.Draw(e, 1<<16, func(_ int, r *rand.Rand) int { return 20 + r.IntN(200) }), make([]uint8, width*height)
	h.Each(e, len(pixels), func(i int, r *rand.Rand) {
		x, y := i%width, i/width
		u := (4*x + y) / (4 * field)
		v := (4*y + width - x + 37*u) / (4 * field)
		pixels[i] = uint8(shades[u%256*256+v%256] + r.IntN(16))
	})
	scores, gray := h.Make[uint16](e, len(pixels)), h.Upload(e, pixels)
	return h.Pair{
		Go: func() error {
			return launchCorners(e.Stream, cuda.Over2D(width, height), scores, gray, width, height, threshold)
		},
		Peer: e.Fastest([]int{1, 4}, func(each int) func() error {
			return e.TwinOver2D(fmt.Sprint("corners", each), width/each, height, scores, gray, width, height, threshold)
		}),
		Check: h.Answer[uint16]{Out: scores, Plain: func() []uint16 {
			return h.Tabulate(len(pixels), func(i int) uint16 {
				if !image.Pt(i%width, i/width).In(image.Rect(0, 0, width, height).Inset(3)) {
					return 0
				}
				d := h.Tabulate(16, func(k int) int { return int(pixels[i+ring[k].Y*width+ring[k].X]) - int(pixels[i]) })
				total, found := 0, false
				for start := range d {
					lo, hi := 255, -255
					for k := range 9 {
						lo, hi = min(lo, d[(start+k)%16]), max(hi, d[(start+k)%16])
					}
					total, found = total+max(d[start], -d[start]), found || lo > threshold || hi < -threshold
				}
				if !found {
					return 0
				}
				return uint16(total)
			})
		}}.Check(e),
	}
}

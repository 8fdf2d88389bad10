package blind9

import (
	"fmt"
	"math"
	"math/rand/v2"

	h "github.com/gouda-gpu/gouda/bench/internal/harness"
	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/kernel"
)

const (
	noEdge = iota
	weakEdge
	strongEdge
)

const tanSixteenth = 13573 // the tangent of a sixteenth of a turn, times 2¹⁵

// A gradient is a pixel's two Sobel sums.
type gradient struct{ dx, dy int16 }

func abs(v int) int { return max(v, -v) }

// canny thins and grades edges as OpenCV's Canny does before hysteresis: a pixel stays if its gradient is the steepest across the edge.
//
//gouda:kernel
func canny(t kernel.Thread, edges []uint8, gradients []gradient, width, height, low, high int) {
	magnitude := func(x, y int) int {
		if x < 0 || x >= width || y < 0 || y >= height {
			return 0
		}
		g := gradients[y*width+x]
		return abs(int(g.dx)) + abs(int(g.dy))
	}
	for x, y := range t.Range2D(width, height) {
		g := gradients[y*width+x]
		dx, dy := abs(int(g.dx)), abs(int(g.dy))
		var stepX, stepY int
		switch {
		case dy<<15 < dx*tanSixteenth:
			stepX = 1
		case dy<<15 > dx*(tanSixteenth+2<<15):
			stepY = 1
		case (g.dx < 0) == (g.dy < 0):
			stepX, stepY = 1, 1
		default:
			stepX, stepY = -1, 1
		}
		grade := uint8(noEdge)
		if m := dx + dy; m > low && m > magnitude(x-stepX, y-stepY) && m >= magnitude(x+stepX, y+stepY) {
			grade = weakEdge
			if m > high {
				grade = strongEdge
			}
		}
		edges[y*width+x] = grade
	}
}

func setupCanny(e *h.Env) h.Pair {
	const low, high = 50, 150
	width, height := e.Size(16384, 24), e.Size(8192, 11)
	n := width * height
	edges, gradients := h.Make[uint8](e, n), h.RandomOf(e, n, func(r *rand.Rand) gradient {
		spread := min(30*r.ExpFloat64(), 150)
		return gradient{int16(spread * r.NormFloat64()), int16(spread * r.NormFloat64())}
	})
	return h.Pair{
		Go: func() error {
			return launchCanny(e.Stream, cuda.Over2D(width, height), edges, gradients, width, height, low, high)
		},
		Peer: e.Fastest([]int{4, 8}, func(each int) func() error {
			return e.TwinOver2D(fmt.Sprint("canny", each), width/each, height, edges, gradients, width/each, height, low, high)
		}),
		Bytes: 5 * n,
		Check: h.Answer[uint8]{Out: edges, Plain: func() []uint8 {
			all, sizes := h.Download(e, gradients), map[[2]int]float64{}
			for i, g := range all {
				sizes[[2]int{i % width, i / width}] = math.Abs(float64(g.dx)) + math.Abs(float64(g.dy))
			}
			return h.Tabulate(n, func(i int) uint8 {
				octant := int(math.Round(math.Atan2(float64(all[i].dy), float64(all[i].dx)) * 4 / math.Pi))
				x, y, step := i%width, i/width, [][2]int{{1, 0}, {1, 1}, {0, 1}, {-1, 1}}[octant&3]
				switch m := sizes[[2]int{x, y}]; {
				case m <= low || m <= sizes[[2]int{x - step[0], y - step[1]}] || m < sizes[[2]int{x + step[0], y + step[1]}]:
					return noEdge
				case m <= high:
					return weakEdge
				}
				return strongEdge
			})
		}}.Check(e),
	}
}

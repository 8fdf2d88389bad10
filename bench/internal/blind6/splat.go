package blind6

import (
	"math"
	"slices"

	h "github.com/gouda-gpu/gouda/bench/internal/harness"
	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/kernel"
	"github.com/gouda-gpu/gouda/kernel/math32"
)

const (
	tileSide   = 16
	tilePixels = tileSide * tileSide
	faintest   = 1.0 / 255 // a Gaussian with less alpha is skipped
	opaque     = 1e-4      // a pixel that lets less light through is finished
)

type rgb struct{ r, g, b float32 }

// A gaussian is already projected on the screen.
type gaussian struct {
	x, y       float32
	xx, xy, yy float32 // the inverse of its covariance
	opacity    float32
	colour     rgb
}

// splat blends each tile's Gaussians from front to back. A block takes a tile, and fetches its Gaussians in batches.
//
//gouda:kernel
func splat(t kernel.Thread, picture []rgb, scene []gaussian, lists, starts []int32, width, height int) {
	batch := kernel.Shared[[tilePixels]gaussian](t)
	x, y := t.Global().X, t.Global().Y
	tile, me := t.BlockIdx().Y*t.GridDim().X+t.BlockIdx().X, t.ThreadIdx().Y*tileSide+t.ThreadIdx().X
	list := lists[starts[tile]:starts[tile+1]]
	inside := x < width && y < height
	var sum rgb
	light, done := float32(1), !inside
	for first := 0; first < len(list); first += tilePixels {
		if t.SyncAll(done) {
			break
		}
		count := min(tilePixels, len(list)-first)
		if me < count {
			batch[me] = scene[list[first+me]]
		}
		t.SyncBlock()
		for j := 0; j < count && !done; j++ {
			g := batch[j]
			dx, dy := g.x-float32(x), g.y-float32(y)
			alpha := min(0.99, g.opacity*math32.Exp(-0.5*(g.xx*dx*dx+g.yy*dy*dy)-g.xy*dx*dy))
			if alpha < faintest {
				continue
			}
			weight := alpha * light
			sum.r += g.colour.r * weight
			sum.g += g.colour.g * weight
			sum.b += g.colour.b * weight
			light -= weight
			done = light < opaque
		}
	}
	if inside {
		picture[y*width+x] = sum
	}
}

func setupSplat(e *h.Env) h.Pair {
	width, height, n := e.Size(1920, 20), e.Size(1080, 10), e.Size(1<<19, 300)
	grid := cuda.Cover(cuda.Dim3{X: width, Y: height}, cuda.Dim3{X: tileSide, Y: tileSide})
	across, down, r := grid.Blocks.X, grid.Blocks.Y, e.Rand()
	tiles := make([][]int32, across*down)
	all := h.Tabulate(n, func(i int) gaussian {
		x, y := h.Uniform(r, 0, float32(width)), h.Uniform(r, 0, float32(height))
		sx, sy, correlation := h.Uniform(r, 0.7, 5), h.Uniform(r, 0.7, 5), h.Uniform(r, -0.7, 0.7)
		const reach = 3.4 // deviations, beyond which alpha is below faintest
		for row := max(int(y-reach*sy)/tileSide, 0); row <= min(int(y+reach*sy)/tileSide, down-1); row++ {
			for column := max(int(x-reach*sx)/tileSide, 0); column <= min(int(x+reach*sx)/tileSide, across-1); column++ {
				tiles[row*across+column] = append(tiles[row*across+column], int32(i))
			}
		}
		k := 1 / (1 - correlation*correlation)
		return gaussian{x, y, k / (sx * sx), -k * correlation / (sx * sy), k / (sy * sy), h.Uniform(r, 0.05, 1), rgb{r.Float32(), r.Float32(), r.Float32()}}
	})
	picture, scene := h.Make[rgb](e, width*height), h.Upload(e, all)
	lists, starts := h.Upload(e, slices.Concat(tiles...)), h.Upload(e, h.Offsets(tiles))
	within := h.Within[float32](2*opaque, 1)
	same := func(a, b rgb) bool { return within(a.r, b.r) && within(a.g, b.g) && within(a.b, b.b) }
	return h.Pair{
		Go:   func() error { return launchSplat(e.Stream, grid, picture, scene, lists, starts, width, height) },
		Peer: e.Twin("splat", grid, picture, scene, lists, starts, width, height),
		// Rounding may put an alpha on the other side of faintest.
		Check: h.Answer[rgb]{Out: picture, Same: same, Stray: 1e-3, Plain: func() []rgb {
			return h.Tabulate(width*height, func(i int) (c rgb) {
				for _, g := range slices.Backward(all) {
					dx, dy := g.x-float32(i%width), g.y-float32(i/width)
					if a := min(0.99, g.opacity*float32(math.Exp(float64(g.xx*dx*dx+2*g.xy*dx*dy+g.yy*dy*dy)/-2))); a >= faintest {
						c = rgb{c.r + a*(g.colour.r-c.r), c.g + a*(g.colour.g-c.g), c.b + a*(g.colour.b-c.b)}
					}
				}
				return c
			})
		}}.Check(e),
	}
}

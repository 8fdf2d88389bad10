package blind2

import (
	"math/rand/v2"

	"github.com/gouda-gpu/gouda/array"
	h "github.com/gouda-gpu/gouda/bench/internal/harness"
	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/kernel"
)

const gravity = 9.81

// water is a cell's depth and its momentum along each axis.
type water struct{ depth, px, py float64 }

func (a water) plus(b water) water    { return water{a.depth + b.depth, a.px + b.px, a.py + b.py} }
func (a water) times(k float64) water { return water{k * a.depth, k * a.px, k * a.py} }

func (a water) fluxX() water {
	u := a.px / a.depth
	return water{a.px, a.px*u + gravity/2*a.depth*a.depth, a.py * u}
}

func (a water) fluxY() water {
	v := a.py / a.depth
	return water{a.py, a.px * v, a.py*v + gravity/2*a.depth*a.depth}
}

// shallowWater takes a Lax–Friedrichs step on a periodic sea. ratio is the time step over twice a cell's side.
//
//gouda:kernel
func shallowWater(t kernel.Thread, next, now array.View[water], ratio float64) {
	rows, cols := now.Dim(0), now.Dim(1)
	for x, y := range t.Range2D(cols, rows) {
		west, east := *now.At(y, (x+cols-1)%cols), *now.At(y, (x+1)%cols)
		south, north := *now.At((y+rows-1)%rows, x), *now.At((y+1)%rows, x)
		mean := west.plus(east).plus(south).plus(north).times(0.25)
		in, out := west.fluxX().plus(south.fluxY()), east.fluxX().plus(north.fluxY())
		*next.At(y, x) = mean.plus(in.plus(out.times(-1)).times(ratio))
	}
}

func setupShallowWater(e *h.Env) h.Pair {
	const ratio = 0.05
	cols, rows := e.Size(4096, 9), e.Size(2048, 5)
	n, near := rows*cols, h.Within(1e-14, 1.0)
	next, now := h.Make[water](e, n), h.RandomOf(e, n, func(r *rand.Rand) water { return water{1 + r.Float64(), r.Float64() - 0.5, r.Float64() - 0.5} })
	to, from := h.Shaped(e, next, rows, cols), h.Shaped(e, now, rows, cols)
	same := func(a, b water) bool { return near(a.depth, b.depth) && near(a.px, b.px) && near(a.py, b.py) }
	return h.Pair{
		Go:   func() error { return launchShallowWater(e.Stream, cuda.Over2D(cols, rows), to, from, ratio) },
		Peer: e.TwinOver2D("shallowWater", cols, rows, next, now, cols, rows, ratio),
		Check: h.Answer[water]{Out: next, Same: same, Plain: func() []water {
			next := make([]water, n)
			for i, c := range h.Download(e, now) {
				for _, d := range [][2]int{{-1, 0}, {1, 0}, {0, -1}, {0, 1}} {
					dx, dy := ratio*float64(d[0]), ratio*float64(d[1])
					carried, pressure := 0.25+(c.px*dx+c.py*dy)/c.depth, gravity/2*c.depth*c.depth
					to := &next[(i/cols+rows+d[1])%rows*cols+(i+cols+d[0])%cols]
					*to = to.plus(c.times(carried)).plus(water{0, pressure * dx, pressure * dy})
				}
			}
			return next
		}}.Check(e),
		Bytes: 48 * n,
	}
}

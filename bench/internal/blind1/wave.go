package blind1

import (
	"github.com/gouda-gpu/gouda/array"
	h "github.com/gouda-gpu/gouda/bench/internal/harness"
	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/kernel"
)

// wave takes a step of the acoustic wave equation, to fourth order in space, as seismic imaging does.
// The two cells nearest to each face are left alone.
//
//gouda:kernel
func wave(t kernel.Thread, next, now, before, speed array.View[float32]) {
	nz, ny, nx := now.Dim(0), now.Dim(1), now.Dim(2)
	for x, y := range t.Range2D(nx, ny) {
		if x < 2 || y < 2 || x >= nx-2 || y >= ny-2 {
			continue
		}
		for z := 2; z < nz-2; z++ {
			ring := func(d int) float32 {
				return *now.At(z, y, x-d) + *now.At(z, y, x+d) + *now.At(z, y-d, x) + *now.At(z, y+d, x) + *now.At(z-d, y, x) + *now.At(z+d, y, x)
			}
			u := *now.At(z, y, x)
			laplacian := -7.5*u + 4./3*ring(1) - 1./12*ring(2)
			*next.At(z, y, x) = 2*u - *before.At(z, y, x) + *speed.At(z, y, x)*laplacian
		}
	}
}

func setupWave(e *h.Env) h.Pair {
	nx, ny, nz := e.Size(768, 12), e.Size(768, 7), e.Size(96, 8)
	n := nx * ny * nz
	next, now, before, speed := h.Make[float32](e, n), h.Random[float32](e, n, -1, 1), h.Random[float32](e, n, -1, 1), h.Random[float32](e, n, 0.05, 0.1)
	cube := func(b cuda.Buffer[float32]) array.Array[float32] { return h.Shaped(e, b, nz, ny, nx) }
	a, b, c, d := cube(next), cube(now), cube(before), cube(speed)
	return h.Pair{
		Go:   func() error { return launchWave(e.Stream, cuda.Over2D(nx, ny), a, b, c, d) },
		Peer: e.TwinOver2D("wave", nx, ny, next, now, before, speed, nx, ny, nz),
		Check: h.Answer[float32]{Out: next, Same: h.Within[float32](1e-5, 1), Plain: func() []float32 {
			now, before, speed := h.Download(e, now), h.Download(e, before), h.Download(e, speed)
			return h.Tabulate(n, func(i int) float32 {
				if x, y, z := i%nx, i/nx%ny, i/nx/ny; min(x, y, z, nx-1-x, ny-1-y, nz-1-z) < 2 {
					return 0
				}
				var sum float32
				for _, s := range []int{1, nx, nx * ny} {
					sum += (16*(now[i-s]+now[i+s]) - now[i-2*s] - now[i+2*s] - 30*now[i]) / 12
				}
				return 2*now[i] - before[i] + speed[i]*sum
			})
		}}.Check(e),
		Bytes: 16 * n,
	}
}

package blind7

import (
	"fmt"
	"math/rand/v2"

	h "github.com/gouda-gpu/gouda/bench/internal/harness"
	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/kernel"
)

// A medium says how much of the electric field outlasts a step, and how much the magnetic field's curl adds.
type medium struct{ decay, gain float32 }

// fdtd advances the electric field on a Yee grid, as simulators of antennas and radar do. The three lower faces are left alone.
//
//gouda:kernel
func fdtd(t kernel.Thread, ex, ey, ez, hx, hy, hz []float32, kinds []uint8, media []medium, nx, ny, nz int) {
	for x, row := range t.Range2D(nx, ny*nz) {
		if y, z := row%ny, row/ny; x == 0 || y == 0 || z == 0 {
			continue
		}
		i := row*nx + x
		m := media[kinds[i]]
		ex[i] = m.decay*ex[i] + m.gain*((hz[i]-hz[i-nx])-(hy[i]-hy[i-nx*ny]))
		ey[i] = m.decay*ey[i] + m.gain*((hx[i]-hx[i-nx*ny])-(hz[i]-hz[i-1]))
		ez[i] = m.decay*ez[i] + m.gain*((hy[i]-hy[i-1])-(hx[i]-hx[i-nx]))
	}
}

// The media lie in sloping layers, like soil.
func setupFDTD(e *h.Env) h.Pair {
	nx, ny, nz, layer := e.Size(320, 12), e.Size(320, 6), e.Size(320, 5), e.Size(128, 4)
	n := nx * ny * nz
	table := h.Draw(e, 8, func(_ int, r *rand.Rand) medium { return medium{h.Uniform(r, 0.9, 1), h.Uniform(r, 0.1, 0.5)} })
	ground := h.Draw(e, n, func(i int, _ *rand.Rand) uint8 { return uint8((i%nx + 4*(i/nx/ny)) / layer % len(table)) })
	electric, both := h.Make[float32](e, 3*n), h.Random[float32](e, 6*n, -1, 1)
	kinds, media := h.Upload(e, ground), h.Upload(e, table)
	ex, ey, ez := electric.Slice(0, n), electric.Slice(n, 2*n), electric.Slice(2*n, 3*n)
	start, hx, hy, hz := both.Slice(0, 3*n), both.Slice(3*n, 4*n), both.Slice(4*n, 5*n), both.Slice(5*n, 6*n)
	return h.Pair{
		Reset: func() error { return cuda.Copy(e.Stream, electric, start) },
		Go: func() error {
			return launchFdtd(e.Stream, cuda.Over2D(nx, ny*nz), ex, ey, ez, hx, hy, hz, kinds, media, nx, ny, nz)
		},
		Peer: e.Fastest([]int{1, 2, 4}, func(each int) func() error {
			return e.TwinOver(fmt.Sprint("fdtd", each), n/each, ex, ey, ez, hx, hy, hz, kinds, media, nx/each, ny, nz)
		}),
		Bytes: (9*4 + 1) * n,
		Check: h.Answer[float32]{Out: electric, Same: h.Within[float32](1e-5, 1), Plain: func() []float32 {
			fields, strides := h.Download(e, both), [3]int{1, nx, nx * ny}
			return h.Tabulate(3*n, func(at int) float32 {
				axis, i := at/n, at%n
				if i%nx == 0 || i/nx%ny == 0 || i < nx*ny {
					return fields[at]
				}
				slope := func(of, along int) float32 { return fields[(3+of%3)*n+i] - fields[(3+of%3)*n+i-strides[along%3]] }
				m := table[ground[i]]
				return m.decay*fields[at] + m.gain*(slope(axis+2, axis+1)-slope(axis+1, axis+2))
			})
		}}.Check(e),
	}
}

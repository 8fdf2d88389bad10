package workloads

import (
	h "github.com/gouda-gpu/gouda/bench/internal/harness"
	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/kernel"
)

var (
	latticeX = [19]int{0, 1, -1, 0, 0, 0, 0, 1, -1, 1, -1, 1, -1, 1, -1, 0, 0, 0, 0}
	latticeY = [19]int{0, 0, 0, 1, -1, 0, 0, 1, -1, -1, 1, 0, 0, 0, 0, 1, -1, 1, -1}
	latticeZ = [19]int{0, 0, 0, 0, 0, 1, -1, 0, 0, 0, 0, 1, -1, -1, 1, 1, -1, -1, 1}
	latticeW = [19]float32{1. / 3, 1. / 18, 1. / 18, 1. / 18, 1. / 18, 1. / 18, 1. / 18,
		1. / 36, 1. / 36, 1. / 36, 1. / 36, 1. / 36, 1. / 36, 1. / 36, 1. / 36, 1. / 36, 1. / 36, 1. / 36, 1. / 36}
)

func wrap(v, n int) int {
	switch {
	case v < 0:
		return v + n
	case v >= n:
		return v - n
	}
	return v
}

// lbm streams and collides a periodic D3Q19 lattice.
//
//gouda:kernel
func lbm(t kernel.Thread, dst, src []float32, nx, ny, nz int, omega float32) {
	g := t.Global()
	if g.X >= nx || g.Y >= ny || g.Z >= nz {
		return
	}
	cells := nx * ny * nz
	var f [19]float32
	var rho, ux, uy, uz float32
	for q := range f {
		x, y, z := wrap(g.X-latticeX[q], nx), wrap(g.Y-latticeY[q], ny), wrap(g.Z-latticeZ[q], nz)
		f[q] = src[q*cells+(z*ny+y)*nx+x]
		rho += f[q]
		ux += float32(latticeX[q]) * f[q]
		uy += float32(latticeY[q]) * f[q]
		uz += float32(latticeZ[q]) * f[q]
	}
	inverse := 1 / rho
	ux, uy, uz = ux*inverse, uy*inverse, uz*inverse
	base := 1 - 1.5*(ux*ux+uy*uy+uz*uz)
	for q := range f {
		cu := float32(latticeX[q])*ux + float32(latticeY[q])*uy + float32(latticeZ[q])*uz
		equilibrium := latticeW[q] * rho * (base + cu*(3+4.5*cu))
		dst[q*cells+(g.Z*ny+g.Y)*nx+g.X] = f[q] + omega*(equilibrium-f[q])
	}
}

func setupLBM(e *h.Env) h.Pair {
	const omega = 1.7
	nx, ny, nz := e.Size(256, 7), e.Size(128, 5), e.Size(128, 3)
	cells := nx * ny * nz
	dst, src := h.Make[float32](e, 19*cells), h.Random[float32](e, 19*cells, 0.04, 0.06)
	grid := cuda.Cover(cuda.Dim3{X: nx, Y: ny, Z: nz}, cuda.Dim3{X: e.Size(128, 8)})
	return h.Pair{
		Go:   func() error { return launchLbm(e.Stream, grid, dst, src, nx, ny, nz, omega) },
		Peer: e.Twin("lbm", grid, dst, src, nx, ny, nz, float32(omega)),
		Check: h.Answer[float32]{Out: dst, Same: h.Within[float32](1e-5, 0.1), Plain: func() []float32 {
			f := h.Download(e, src)
			velocity := func(q int) vec3 { return vec3{float32(latticeX[q]), float32(latticeY[q]), float32(latticeZ[q])} }
			return h.Tabulate(len(f), func(i int) float32 {
				x, y, z, q := i%nx, i/nx%ny, i/nx/ny%nz, i/cells
				in := h.Tabulate(19, func(q int) float32 {
					return f[q*cells+((z+nz-latticeZ[q])%nz*ny+(y+ny-latticeY[q])%ny)*nx+(x+nx-latticeX[q])%nx]
				})
				var rho float32
				var u vec3
				for q, v := range in {
					rho, u = rho+v, u.sub(velocity(q).scale(-v))
				}
				u = u.scale(1 / rho)
				cu := velocity(q).dot(u)
				return (1-omega)*in[q] + omega*latticeW[q]*rho*(1+3*cu+4.5*cu*cu-1.5*u.dot(u))
			})
		}}.Check(e),
	}
}

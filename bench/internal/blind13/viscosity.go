package blind13

import (
	"math"

	h "github.com/gouda-gpu/gouda/bench/internal/harness"
	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/kernel"
)

// viscosity is CloverLeaf's artificial viscosity, which damps a shock in the cells that it compresses. Velocities are at the cells'
// corners. Every field has a halo of one cell, and dx and dy are the sizes of the columns and rows.
//
//gouda:kernel
func viscosity(t kernel.Thread, q, density, pressure, u, v, dx, dy []float64) {
	const tiny = 1e-16
	w := len(dx)
	for col, row := range t.Range2D(len(dx)-2, len(dy)-2) {
		x, y := col+1, row+1
		i := y*w + x
		du := (u[i+1] + u[i+w+1]) - (u[i] + u[i+w])
		dv := (v[i+w] + v[i+w+1]) - (v[i] + v[i+1])
		divergence := dx[x]*du + dy[y]*dv
		shear := 0.5*(u[i+w]+u[i+w+1]-u[i]-u[i+1])/dy[y] + 0.5*(v[i+1]+v[i+w+1]-v[i]-v[i+w])/dx[x]
		px := (pressure[i+1] - pressure[i-1]) / (dx[x] + dx[x+1])
		py := (pressure[i+w] - pressure[i-w]) / (dy[y] + dy[y+1])
		limiter := (0.5*du/dx[x]*px*px + 0.5*dv/dy[y]*py*py + shear*px*py) / max(px*px+py*py, tiny)
		if limiter > 0 || divergence >= 0 {
			q[i] = 0
			continue
		}
		px, py = max(math.Abs(px), tiny), max(math.Abs(py), tiny)
		slope := math.Sqrt(px*px + py*py)
		length := min(dx[x]*slope/px, dy[y]*slope/py)
		q[i] = 2 * density[i] * length * length * limiter * limiter
	}
}

func setupViscosity(e *h.Env) h.Pair {
	side := e.Size(3840, 12)
	w := side + 2
	field := func(lo, hi float64) cuda.Buffer[float64] { return h.Random[float64](e, w*w, lo, hi) }
	q, density, pressure, u, v := h.Make[float64](e, w*w), field(0.2, 1), field(1, 2.5), field(-1, 1), field(-1, 1)
	dx, dy := h.Random[float64](e, w, 0.002, 0.003), h.Random[float64](e, w, 0.002, 0.003)
	return h.Pair{
		Go: func() error {
			return launchViscosity(e.Stream, cuda.Over2D(side, side), q, density, pressure, u, v, dx, dy)
		},
		Peer:  e.TwinOver2D("viscosity", side, side, q, density, pressure, u, v, dx, dy, w, w),
		Bytes: 5 * 8 * side * side,
		// The limiter is the rate of strain along the pressure's gradient.
		Check: h.Answer[float64]{Out: q, Same: h.Within(1e-9, 1), Stray: 1e-5, Plain: func() []float64 {
			rho, p, us, vs, widths, heights := h.Download(e, density), h.Download(e, pressure), h.Download(e, u), h.Download(e, v), h.Download(e, dx), h.Download(e, dy)
			return h.Tabulate(w*w, func(i int) float64 {
				x, y := i%w, i/w
				if min(x, y) == 0 || max(x, y) > side {
					return 0
				}
				a, b := widths[x], heights[y]
				gradient := func(f []float64) (float64, float64) {
					return (f[i+1] - f[i] + f[i+w+1] - f[i+w]) / (2 * a), (f[i+w] - f[i] + f[i+w+1] - f[i+1]) / (2 * b)
				}
				ux, uy := gradient(us)
				vx, vy := gradient(vs)
				sin, cos := math.Sincos(math.Atan2((p[i+w]-p[i-w])/(b+heights[y+1]), (p[i+1]-p[i-1])/(a+widths[x+1])))
				strain := ux*cos*cos + vy*sin*sin + (uy+vx)*sin*cos
				if strain > 0 || a*a*ux+b*b*vy >= 0 {
					return 0
				}
				jump := strain * min(a/math.Abs(cos), b/math.Abs(sin))
				return 2 * rho[i] * jump * jump
			})
		}}.Check(e),
	}
}

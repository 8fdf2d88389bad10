package kernels

import (
	"github.com/gouda-gpu/gouda/kernel"
	"github.com/gouda-gpu/gouda/kernel/math32"
)

type body struct{ x, y, z, mass float32 }

// nbody stores three components of acceleration for each body.
//
//gouda:kernel
func nbody(t kernel.Thread, acceleration []float32, bodies []body) {
	const softening = 0.01
	for i := range t.Range(len(bodies)) {
		p := bodies[i]
		var ax, ay, az float32
		for _, q := range bodies {
			dx, dy, dz := q.x-p.x, q.y-p.y, q.z-p.z
			inverse := math32.Rsqrt(softening + dx*dx + dy*dy + dz*dz)
			pull := q.mass * inverse * inverse * inverse
			ax += dx * pull
			ay += dy * pull
			az += dz * pull
		}
		acceleration[3*i] = ax
		acceleration[3*i+1] = ay
		acceleration[3*i+2] = az
	}
}

// mandelbrot counts the steps, up to limit, that each pixel takes to escape.
//
//gouda:kernel
func mandelbrot(t kernel.Thread, steps []int32, w, h, limit int, pixel float32) {
	for x, y := range t.Range2D(w, h) {
		cr, ci := float32(x)*pixel-2, float32(y)*pixel-1.25
		var zr, zi float32
		n := 0
		for ; n < limit && zr*zr+zi*zi <= 4; n++ {
			zr, zi = zr*zr-zi*zi+cr, 2*zr*zi+ci
		}
		steps[y*w+x] = int32(n)
	}
}

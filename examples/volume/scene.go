package main

import "github.com/gouda-gpu/gouda/kernel/math32"

// Everything here is plain Go, which both the kernels and the host's check call.

type vector struct{ x, y, z float32 }

func (v vector) plus(scale float32, w vector) vector {
	return vector{v.x + scale*w.x, v.y + scale*w.y, v.z + scale*w.z}
}

func (v vector) dot(w vector) float32 { return v.x*w.x + v.y*w.y + v.z*w.z }

func saturate(x float32) float32 { return min(max(x, 0), 1) }

// density is that of a gyroid, thickened and cut to the unit ball.
func density(p vector) float32 {
	const waves = 6.5
	sx, cx := math32.Sincos(waves * p.x)
	sy, cy := math32.Sincos(waves * p.y)
	sz, cz := math32.Sincos(waves * p.z)
	return saturate(1.6-4*math32.Abs(sx*cy+sy*cz+sz*cx)) * saturate(8*(0.95-p.dot(p)))
}

// matter returns the red, green and blue light that leaves a point, and its density.
func matter(p vector) [4]float32 {
	d := density(p)
	if d == 0 {
		return [4]float32{}
	}
	var shade float32
	for step := range 12 {
		shade += density(p.plus(0.02+0.035*float32(step), vector{-0.55, 0.65, 0.52}))
	}
	sun, glow := math32.Exp(-0.7*shade), saturate(1.1-p.dot(p))
	return [4]float32{d * (0.1 + 1.1*sun + 0.8*glow), d * (0.07 + 0.95*sun + 0.22*glow), d * (0.12 + 0.4*sun), d}
}

// trace returns the colour of a pixel, from the matter along its ray.
func trace(x, y, width, height int, matterAt func(vector) [4]float32) [4]uint8 {
	const (
		step       = 0.012
		absorption = 40
	)
	forward, right, up := vector{-0.36, -0.48, -0.8}, vector{0.912, 0, -0.41}, vector{-0.197, 0.877, -0.438}
	eye, pixel := vector{}.plus(-4, forward), 0.54/float32(min(width, height))
	ray := forward.plus(pixel*float32(x-width/2), right).plus(pixel*float32(height/2-y), up)
	ray = vector{}.plus(math32.Rsqrt(ray.dot(ray)), ray)

	middle := -eye.dot(ray)
	half := math32.Sqrt(max(1+middle*middle-eye.dot(eye), 0)) // of the chord through the ball
	light, unblocked := vector{}, float32(1)
	for along := middle - half; along < middle+half && unblocked > 0.004; along += step {
		m := matterAt(eye.plus(along, ray))
		light = light.plus(unblocked*absorption*step, vector{m[0], m[1], m[2]})
		unblocked *= 1 - absorption*step*m[3]
	}
	light = light.plus(unblocked, vector{0.05, 0.06, 0.1})
	level := func(v float32) uint8 { return uint8(255*saturate(v) + 0.5) }
	return [4]uint8{level(light.x), level(light.y), level(light.z), 255}
}

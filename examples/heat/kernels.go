package main

import (
	"math"

	"github.com/gouda-gpu/gouda/kernel"
)

// rate is how much of the difference from each neighbour a cell takes in a step.
const rate = 0.2

// wave is the starting temperature of a cell of a plate that is width cells wide,
// counting its cold border.
func wave(x, y, width int) float64 {
	angle := math.Pi / float64(width-1)
	return math.Sin(angle*float64(x)) * math.Sin(angle*float64(y))
}

// decay is the factor by which steps shrink the wave.
func decay(width, steps int) float64 {
	half := math.Sin(math.Pi / float64(2*(width-1)))
	return math.Exp(float64(steps) * math.Log1p(-8*rate*half*half))
}

// warm sets rows, the first of which is the plate's row top.
//
//gouda:kernel
func warm(t kernel.Thread, rows []float64, width, top int) {
	for x, y := range t.Range2D(width-2, len(rows)/width) {
		rows[y*width+x+1] = wave(x+1, top+y, width)
	}
}

// diffuse makes one step. old has a row more than next, above and below.
//
//gouda:kernel
func diffuse(t kernel.Thread, next, old []float64, width int) {
	for x, y := range t.Range2D(width-2, len(next)/width) {
		i := (y+1)*width + x + 1
		next[i-width] = old[i] + rate*(old[i-width]+old[i+width]+old[i-1]+old[i+1]-4*old[i])
	}
}

// compare finds the largest distance of rows from the wave times scale, and adds
// up their bits, which unlike floats add up alike in any order.
//
//gouda:kernel
func compare(t kernel.Thread, worst []float64, checksum []uint64, rows []float64, width, top int, scale float64) {
	var distance float64
	var sum uint64
	for x, y := range t.Range2D(width-2, len(rows)/width) {
		cell := rows[y*width+x+1]
		distance = max(distance, math.Abs(cell-scale*wave(x+1, top+y, width)))
		sum += math.Float64bits(cell)
	}
	if math.IsNaN(distance) {
		distance = math.Inf(1) // which no maximum drops
	}
	kernel.AtomicMax(&worst[0], distance)
	kernel.AtomicAdd(&checksum[0], sum)
}

package main

import (
	"math"

	"github.com/gouda-gpu/gouda/kernel"
	"github.com/gouda-gpu/gouda/kernel/math32"
	"github.com/gouda-gpu/gouda/rand"
)

//go:generate go tool gouda gen

// spiral makes a batch of points, each on one of the arms of a spiral, whose number is its
// label. A point's third coordinate is 1, so that its weights are the hidden layer's biases.
//
//gouda:kernel
func spiral(t kernel.Thread, points []float32, labels []int32, seeds []uint64) {
	for i := range t.Range(len(labels)) {
		random := rand.NewSource(seeds[0], uint64(i))
		arm, radius := random.IntN(classes), 0.2+1.8*random.Float32()
		sin, cos := math32.Sincos(2*math.Pi*float32(arm)/classes + 2*radius + 0.15*random.NormFloat32())
		p := points[i*inputs:][:inputs]
		p[0], p[1], p[2], labels[i] = radius*cos, radius*sin, 1, int32(arm)
	}
}

//gouda:kernel
func relu(t kernel.Thread, x []float32) {
	for i := range t.Range(len(x)) {
		x[i] = max(x[i], 0)
	}
}

// reluBackward stops the gradient where relu gave 0.
//
//gouda:kernel
func reluBackward(t kernel.Thread, gradient, x []float32) {
	for i := range t.Range(len(x)) {
		if x[i] == 0 {
			gradient[i] = 0
		}
	}
}

// crossEntropy gives each point's loss, and turns its scores into that loss's gradient.
//
//gouda:kernel
func crossEntropy(t kernel.Thread, losses, scores []float32, labels []int32) {
	for i := range t.Range(len(labels)) {
		row := scores[i*classes:][:classes]
		top, sum := row[0], float32(0)
		for _, score := range row {
			top = max(top, score)
		}
		for _, score := range row {
			sum += math32.Exp(score - top)
		}
		losses[i] = math32.Log(sum) + top - row[labels[i]]
		for class, score := range row {
			row[class] = math32.Exp(score-top) / sum
		}
		row[labels[i]]--
	}
}

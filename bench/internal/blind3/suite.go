// Package blind3 is the third set of kernels that were written with no sight of the optimiser or its output.
package blind3

//go:generate go tool gouda gen

import (
	"embed"

	h "github.com/gouda-gpu/gouda/bench/internal/harness"
)

//go:embed *.cu
var twins embed.FS

// Suite is the kernels against their twins.
var Suite = h.Suite{
	Name:       "blind3",
	Title:      "Blind round 3",
	Source:     h.Twins(twins),
	Kernels:    true,
	MeanTarget: 1.1,
	Cases: []h.Case{
		{Name: "attention", Size: "8192 heads, 64 tokens of 128, float16", Target: 1.5, Setup: setupAttention},
		{Name: "depthwise", Size: "512² pixels of 144 channels, 3×3", Target: 1.5, Setup: setupDepthwise},
		{Name: "bilateral", Size: "4096×2048 float32, radius 3", Target: 1.5, Setup: setupBilateral},
		{Name: "ising", Size: "8192² spins of one colour", Target: 1.5, Setup: setupIsing},
		{Name: "sph", Size: "64³ cells of about 8 particles", Target: 1.5, Setup: setupSPH},
		{Name: "shortest-paths", Size: "2²¹ vertices, 8 edges each", Target: 1.5, Setup: setupShortestPaths},
		{Name: "banded", Size: "2¹⁹ reads of 128, band of 16", Target: 1.5, Setup: setupBanded},
		{Name: "yield", Size: "2²¹ bonds, float64", Target: 1.5, Setup: setupYield},
		{Name: "filter", Size: "2²⁷ rows, a tenth kept", Target: 1.5, Setup: setupFilter},
		{Name: "huffman", Size: "2¹⁹ chunks of 256 bytes", Target: 1.5, Setup: setupHuffman},
	},
}

// Package blind2 is the second set of kernels that were written with no sight of the optimiser or its output.
package blind2

//go:generate go tool gouda gen

import (
	"embed"

	h "github.com/gouda-gpu/gouda/bench/internal/harness"
)

//go:embed *.cu
var twins embed.FS

// Suite is the kernels against their twins.
var Suite = h.Suite{
	Name:       "blind2",
	Title:      "Blind round 2",
	Source:     h.Twins(twins),
	Kernels:    true,
	MeanTarget: 1.1,
	Cases: []h.Case{
		{Name: "rope", Size: "16384 tokens, 32 heads of 128, float16", Target: 1.5, Setup: setupRope},
		{Name: "matvec-q4", Size: "65536×4096 in 4 bits", Target: 1.5, Setup: setupMatvecQ4},
		{Name: "resize", Size: "7680×4320 RGB to 5120×2880 planes", Target: 1.5, Setup: setupResize},
		{Name: "deposit", Size: "2²³ particles, 128³ cells", Target: 1.5, Setup: setupDeposit},
		{Name: "shallow-water", Size: "4096×2048 cells of 3 float64", Target: 1.5, Setup: setupShallowWater},
		{Name: "triangles", Size: "2¹⁹ vertices, 16 edges each", Target: 1.5, Setup: setupTriangles},
		{Name: "k-mers", Size: "2¹⁸ reads of 128, k = 11", Target: 1.5, Setup: setupKmers},
		{Name: "binomial", Size: "4096 options, 512 steps", Target: 1.5, Setup: setupBinomial},
		{Name: "join", Size: "2²⁴ probes of 2¹⁹ keys", Target: 1.5, Setup: setupJoin},
		{Name: "dct", Size: "8192² bytes", Target: 1.5, Setup: setupDCT},
	},
}

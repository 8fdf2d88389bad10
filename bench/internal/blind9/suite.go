// Package blind9 is the ninth set of kernels that were written with no sight of the optimiser or its output.
package blind9

//go:generate go tool gouda gen

import (
	"embed"

	h "github.com/gouda-gpu/gouda/bench/internal/harness"
)

//go:embed *.cu
var twins embed.FS

// Suite is the kernels against their twins.
var Suite = h.Suite{
	Name:       "blind9",
	Title:      "Blind round 9",
	Source:     h.Twins(twins),
	Kernels:    true,
	MeanTarget: 1.1,
	Cases: []h.Case{
		{Name: "deformable", Size: "2 images, 21760 queries, 8 heads of 32, 16 samples", Target: 1.5, Setup: setupDeformable},
		{Name: "group-norm", Size: "64×320×64×64 float16, 32 groups", Target: 1.5, Setup: setupGroupNorm},
		{Name: "canny", Size: "16384×8192 gradients", Target: 1.5, Setup: setupCanny},
		{Name: "dslash", Size: "32³×48 sites, complex64", Target: 1.5, Setup: setupDslash},
		{Name: "ewald", Size: "160³ atoms, a 256³ mesh, order 4", Target: 1.5, Setup: setupEwald},
		{Name: "k-core", Size: "2²¹ vertices, about 12 edges each, 2 rounds", Target: 1.5, Setup: setupKCore},
		{Name: "adapters", Size: "2¹⁹ reads of 150 bases, an adapter of 32", Target: 1.5, Setup: setupAdapters},
		{Name: "copula", Size: "2¹⁸ scenarios, 384 loans, 12 sectors", Target: 1.5, Setup: setupCopula},
		{Name: "decimals", Size: "2²⁴ strings of about 8 bytes", Target: 1.5, Setup: setupDecimals},
		{Name: "flac", Size: "2¹⁴ frames of 4096 samples, orders 6 to 12", Target: 1.5, Setup: setupFLAC},
	},
}

// Package blind13 is the thirteenth set of kernels that were written with no sight of the optimiser or its output.
package blind13

//go:generate go tool gouda gen

import (
	"embed"

	h "github.com/gouda-gpu/gouda/bench/internal/harness"
)

//go:embed *.cu
var twins embed.FS

// Suite is the kernels against their twins.
var Suite = h.Suite{
	Name:       "blind13",
	Title:      "Blind round 13",
	Source:     h.Twins(twins),
	Kernels:    true,
	MeanTarget: 1.1,
	Cases: []h.Case{
		{Name: "nf4", Size: "8192×28672 weights, 4 bits to bfloat16", Target: 1.5, Setup: setupNF4},
		{Name: "hadamard", Size: "2¹⁹ groups of 256 bfloat16", Target: 1.5, Setup: setupHadamard},
		{Name: "background", Size: "3840×2160 bytes, 5 Gaussians each", Target: 1.5, Setup: setupBackground},
		{Name: "viscosity", Size: "3840² cells, float64", Target: 1.5, Setup: setupViscosity},
		{Name: "boris", Size: "2²³ particles in 64³ cells", Target: 1.5, Setup: setupBoris},
		{Name: "fanout", Size: "2²¹ seeds, 10 of about 26 neighbours each", Target: 1.5, Setup: setupFanout},
		{Name: "msv", Size: "2¹⁴ proteins of about 200 residues, 256 states", Target: 1.5, Setup: setupMSV},
		{Name: "garch", Size: "512 assets, 256 models, 504 days, float64", Target: 1.5, Setup: setupGARCH},
		{Name: "pricing-summary", Size: "2²⁵ rows, 6 groups", Target: 1.5, Setup: setupPricingSummary},
		{Name: "lorenzo", Size: "512³ float32 to 16-bit codes", Target: 1.5, Setup: setupLorenzo},
	},
}

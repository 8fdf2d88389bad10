// Package blind12 is the twelfth set of kernels that were written with no sight of the optimiser or its output.
package blind12

//go:generate go tool gouda gen

import (
	"embed"

	h "github.com/gouda-gpu/gouda/bench/internal/harness"
)

//go:embed *.cu
var twins embed.FS

// Suite is the kernels against their twins.
var Suite = h.Suite{
	Name:       "blind12",
	Title:      "Blind round 12",
	Source:     h.Twins(twins),
	Kernels:    true,
	MeanTarget: 1.1,
	Cases: []h.Case{
		{Name: "delta-rule", Size: "128 sequences, 32 heads of 128×128", Target: 1.5, Setup: setupDeltaRule},
		{Name: "split-attention", Size: "128000 queries of 128, 8 splits", Target: 1.5, Setup: setupSplitAttention},
		{Name: "nl-means", Size: "2560×1440 bytes, 3×3 patches, 7×7 search", Target: 1.5, Setup: setupNLMeans},
		{Name: "level-set", Size: "256³ cells, fifth order", Target: 1.5, Setup: setupLevelSet},
		{Name: "material-points", Size: "72³ cells of 8 particles", Target: 1.5, Setup: setupMaterialPoints},
		{Name: "hyperball", Size: "2²⁰ vertices, about 12 edges each, 64 registers", Target: 1.5, Setup: setupHyperBall},
		{Name: "off-targets", Size: "about 2²² sites, 32 guides of 20 bases", Target: 1.5, Setup: setupOffTargets},
		{Name: "default-swaps", Size: "2¹⁹ swaps of up to 10 years, float64", Target: 1.5, Setup: setupDefaultSwaps},
		{Name: "json-field", Size: "2²⁰ objects of about 150 bytes", Target: 1.5, Setup: setupJSONField},
		{Name: "fsst", Size: "2²¹ strings of about 16 codes", Target: 1.5, Setup: setupFSST},
	},
}

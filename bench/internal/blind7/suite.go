// Package blind7 is the seventh set of kernels that were written with no sight of the optimiser or its output.
package blind7

//go:generate go tool gouda gen

import (
	"embed"

	h "github.com/gouda-gpu/gouda/bench/internal/harness"
)

//go:embed *.cu
var twins embed.FS

// Suite is the kernels against their twins.
var Suite = h.Suite{
	Name:       "blind7",
	Title:      "Blind round 7",
	Source:     h.Twins(twins),
	Kernels:    true,
	MeanTarget: 1.1,
	Cases: []h.Case{
		{Name: "roi-align", Size: "2048 boxes, 256 channels, 7×7 bins", Target: 1.5, Setup: setupROIAlign},
		{Name: "winograd", Size: "64 images of 56×56×256", Target: 1.5, Setup: setupWinograd},
		{Name: "corners", Size: "8192×8192 bytes", Target: 1.5, Setup: setupCorners},
		{Name: "fdtd", Size: "320³ cells", Target: 1.5, Setup: setupFDTD},
		{Name: "cross-sections", Size: "2¹⁸ neutrons, 68 nuclides, float64", Target: 1.5, Setup: setupCrossSections},
		{Name: "betweenness", Size: "512 sources, 4096 vertices, 2¹⁴ edges", Target: 1.5, Setup: setupBetweenness},
		{Name: "pileup", Size: "2¹⁹ reads of 150 bases, 30 deep", Target: 1.5, Setup: setupPileup},
		{Name: "heston", Size: "2¹⁷ options, 64 nodes, complex128", Target: 1.5, Setup: setupHeston},
		{Name: "ivf-pq", Size: "4096 probes of about 4096 codes of 16 bytes", Target: 1.5, Setup: setupIVFPQ},
		{Name: "rans", Size: "2¹⁵ chunks of 4 KiB", Target: 1.5, Setup: setupRANS},
	},
}

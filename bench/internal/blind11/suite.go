// Package blind11 is the eleventh set of kernels that were written with no sight of the optimiser or its output.
package blind11

//go:generate go tool gouda gen

import (
	"embed"

	h "github.com/gouda-gpu/gouda/bench/internal/harness"
)

//go:embed *.cu
var twins embed.FS

// Suite is the kernels against their twins.
var Suite = h.Suite{
	Name:       "blind11",
	Title:      "Blind round 11",
	Source:     h.Twins(twins),
	Kernels:    true,
	MeanTarget: 1.1,
	Cases: []h.Case{
		{Name: "lstm", Size: "32768 sequences, 1024 units, float16", Target: 1.5, Setup: setupLSTM},
		{Name: "lut3d", Size: "8192×4096 RGBA, a table of 33³", Target: 1.5, Setup: setupLUT3D},
		{Name: "cdef", Size: "16384×16384 bytes, blocks of 8×8", Target: 1.5, Setup: setupCDEF},
		{Name: "dihedrals", Size: "2¹⁸ chains of 32 atoms", Target: 1.5, Setup: setupDihedrals},
		{Name: "force-atlas", Size: "2²¹ vertices, about 16 edges each", Target: 1.5, Setup: setupForceAtlas},
		{Name: "felsenstein", Size: "2²¹ sites, 4 rates, float64", Target: 1.5, Setup: setupFelsenstein},
		{Name: "dust", Size: "2²¹ reads of 152 bases", Target: 1.5, Setup: setupDust},
		{Name: "implied-vol", Size: "2²² options, float64", Target: 1.5, Setup: setupImpliedVol},
		{Name: "as-of", Size: "2²³ trades, about 2²³ quotes of 1024 symbols", Target: 1.5, Setup: setupAsOf},
		{Name: "gorilla", Size: "2¹⁹ chunks of 120 float64", Target: 1.5, Setup: setupGorilla},
	},
}

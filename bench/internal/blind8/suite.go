// Package blind8 is the eighth set of kernels that were written with no sight of the optimiser or its output.
package blind8

//go:generate go tool gouda gen

import (
	"embed"

	h "github.com/gouda-gpu/gouda/bench/internal/harness"
)

//go:embed *.cu
var twins embed.FS

// Suite is the kernels against their twins.
var Suite = h.Suite{
	Name:       "blind8",
	Title:      "Blind round 8",
	Source:     h.Twins(twins),
	Kernels:    true,
	MeanTarget: 1.1,
	Cases: []h.Case{
		{Name: "kv-cache", Size: "128000 tokens, 8 heads of 128, bfloat16 to 8 bits", Target: 1.5, Setup: setupKVCache},
		{Name: "farthest", Size: "128 clouds of 16384 points, 128 picks", Target: 1.5, Setup: setupFarthest},
		{Name: "clahe", Size: "16384×8192 bytes, 16×8 tiles", Target: 1.5, Setup: setupCLAHE},
		{Name: "spectral", Size: "2¹⁵ elements of 8³ nodes, float64", Target: 1.5, Setup: setupSpectral},
		{Name: "colouring", Size: "2²¹ vertices, about 13 edges each, 12 rounds", Target: 1.5, Setup: setupColouring},
		{Name: "association", Size: "2¹⁶ variants of 2¹⁶ people", Target: 1.5, Setup: setupAssociation},
		{Name: "libor", Size: "2¹⁷ paths, 80 rates, 40 steps", Target: 1.5, Setup: setupLIBOR},
		{Name: "bloom", Size: "2²⁶ probes of 2²² keys", Target: 1.5, Setup: setupBloom},
		{Name: "polygons", Size: "2²² points, rings of about 72 vertices, float64", Target: 1.5, Setup: setupPolygons},
		{Name: "zfp", Size: "384³ float32 to 8 bits each", Target: 1.5, Setup: setupZFP},
	},
}

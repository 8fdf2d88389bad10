// Package blind10 is the tenth set of kernels that were written with no sight of the optimiser or its output.
package blind10

//go:generate go tool gouda gen

import (
	"embed"

	h "github.com/gouda-gpu/gouda/bench/internal/harness"
)

//go:embed *.cu
var twins embed.FS

// Suite is the kernels against their twins.
var Suite = h.Suite{
	Name:       "blind10",
	Title:      "Blind round 10",
	Source:     h.Twins(twins),
	Kernels:    true,
	MeanTarget: 1.1,
	Cases: []h.Case{
		{Name: "wkv", Size: "32 prompts of 256 tokens, 32 heads of 64, bfloat16", Target: 1.5, Setup: setupWKV},
		{Name: "max-pool", Size: "256 images of 112×112×64, float16", Target: 1.5, Setup: setupMaxPool},
		{Name: "yadif", Size: "8192×8192 bytes", Target: 1.5, Setup: setupYadif},
		{Name: "settle", Size: "2²³ water molecules", Target: 1.5, Setup: setupSettle},
		{Name: "spanning-tree", Size: "2²³ vertices, 2²⁴ edges, the second round", Target: 1.5, Setup: setupSpanningTree},
		{Name: "x-drop", Size: "2²¹ seeds in two sequences of 2²⁴ bases", Target: 1.5, Setup: setupXDrop},
		{Name: "sabr", Size: "1024 smiles of 13 strikes, 1024 trials each, float64", Target: 1.5, Setup: setupSABR},
		{Name: "murmur", Size: "2²⁴ rows of two numbers and about 22 bytes of text", Target: 1.5, Setup: setupMurmur},
		{Name: "merge", Size: "two runs of 2²⁴ rows", Target: 1.5, Setup: setupMerge},
		{Name: "qoi", Size: "2¹⁷ sprites of 16×16 pixels", Target: 1.5, Setup: setupQOI},
	},
}

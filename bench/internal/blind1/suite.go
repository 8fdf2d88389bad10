// Package blind1 is the first set of kernels that were written with no sight of the optimiser or its output.
package blind1

//go:generate go tool gouda gen

import (
	"embed"

	h "github.com/gouda-gpu/gouda/bench/internal/harness"
)

//go:embed *.cu
var twins embed.FS

// Suite is the kernels against their twins.
var Suite = h.Suite{
	Name:       "blind1",
	Title:      "Blind round 1",
	Source:     h.Twins(twins),
	Kernels:    true,
	MeanTarget: 1.1,
	Cases: []h.Case{
		{Name: "swiglu", Size: "2²⁶ bfloat16", Target: 1.5, Setup: setupSwiglu},
		{Name: "rmsnorm", Size: "16384×4096 float16", Target: 1.5, Setup: setupRmsnorm},
		{Name: "nv12", Size: "8192² pixels to RGBA", Target: 1.5, Setup: setupNV12},
		{Name: "median", Size: "8192×4096 bytes, 3×3", Target: 1.5, Setup: setupMedian},
		{Name: "wave", Size: "768²×96 float32, 13 points", Target: 1.5, Setup: setupWave},
		{Name: "pagerank", Size: "2¹⁹ vertices, 64 edges each", Target: 1.5, Setup: setupPagerank},
		{Name: "myers", Size: "2²⁰ reads of 64, windows of 128", Target: 1.5, Setup: setupMyers},
		{Name: "asian", Size: "2¹⁹ paths of 64 steps, float64", Target: 1.5, Setup: setupAsian},
		{Name: "revenue", Size: "2²⁶ rows of 4 columns", Target: 1.5, Setup: setupRevenue},
		{Name: "unpack", Size: "2²⁶ values of 11 bits", Target: 1.5, Setup: setupUnpack},
	},
}

func add[T float32 | int64](a, b T) T { return a + b }

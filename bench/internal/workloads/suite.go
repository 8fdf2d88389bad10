// Package workloads compares Go kernels from well-known programs with their twins in CUDA C++.
// Each kernel gives its threads the same work as its twin does, or leaves that to Range.
package workloads

//go:generate go tool gouda gen

import (
	"embed"

	h "github.com/gouda-gpu/gouda/bench/internal/harness"
)

//go:embed *.cu
var twins embed.FS

// Suite is the kernels against their twins.
var Suite = h.Suite{
	Name:       "workloads",
	Title:      "Kernels from well-known programs",
	Source:     h.Twins(twins),
	Kernels:    true,
	MeanTarget: 1.02,
	Cases: []h.Case{
		{Name: "hotspot", Size: "8192² float32", Target: 1.25, Setup: setupHotspot},
		{Name: "needleman", Size: "8192 pairs of up to 384", Target: 1.25, Setup: setupNeedleman},
		{Name: "kmeans", Size: "2²¹ points, 34 dimensions", Target: 1.25, Setup: setupKmeans},
		{Name: "lbm", Size: "256×128×128, D3Q19", Target: 1.25, Setup: setupLBM},
		{Name: "lj", Size: "96³ atoms, 64 neighbours", Target: 1.25, Setup: setupLennardJones},
		{Name: "sha256", Size: "2²⁰ leaves of 256 bytes", Target: 1.25, Setup: setupSHA256},
		{Name: "raytrace", Size: "2048², 2¹⁵ spheres", Target: 1.25, Setup: setupRaytrace},
		{Name: "convolve", Size: "4096², 9×9 taps", Target: 1.25, Setup: setupConvolve},
		{Name: "sgemm", Size: "4096²", Target: 1.25, Setup: setupSgemm},
		{Name: "softmax", Size: "16384×4096", Target: 1.25, Setup: setupSoftmax},
		{Name: "layernorm", Size: "65536×768", Target: 1.25, Setup: setupLayernorm},
		{Name: "matvec-bf16", Size: "32768×4096", Target: 1.25, Setup: setupMatvecBF16},
		{Name: "matvec-int8", Size: "65536×4096", Target: 1.25, Setup: setupMatvecInt8},
		{Name: "bitonic", Size: "2²⁴ keys in tiles of 1024", Target: 1.25, Setup: setupBitonic},
		{Name: "hash-count", Size: "2²³ keys", Target: 1.25, Setup: setupHashCount},
		{Name: "search", Size: "2²⁴ queries in 10⁶ keys", Target: 1.25, Setup: setupSearch},
		{Name: "math64", Size: "2²⁴ float64", Target: 1.25, Setup: setupMath64},
		{Name: "sharpen", Size: "8192² RGBA", Target: 1.25, Setup: setupSharpen},
	},
}

func add(a, b float32) float32    { return a + b }
func larger(a, b float32) float32 { return max(a, b) }
func clamp(v, n int) int          { return min(max(v, 0), n-1) }

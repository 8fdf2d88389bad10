// Package blind6 is the sixth set of kernels that were written with no sight of the optimiser or its output.
package blind6

//go:generate go tool gouda gen

import (
	"embed"

	h "github.com/gouda-gpu/gouda/bench/internal/harness"
)

//go:embed *.cu
var twins embed.FS

// Suite is the kernels against their twins.
var Suite = h.Suite{
	Name:       "blind6",
	Title:      "Blind round 6",
	Source:     h.Twins(twins),
	Kernels:    true,
	MeanTarget: 1.1,
	Cases: []h.Case{
		{Name: "sample", Size: "1024 rows of 128256 bfloat16 logits", Target: 1.5, Setup: setupSample},
		{Name: "forest", Size: "2¹⁷ rows, 100 trees of depth up to 8", Target: 1.5, Setup: setupForest},
		{Name: "splat", Size: "1920×1080, 2¹⁹ Gaussians", Target: 1.5, Setup: setupSplat},
		{Name: "undistort", Size: "7680×4320 RGBA", Target: 1.5, Setup: setupUndistort},
		{Name: "elastic", Size: "6×80³ tetrahedra, float64", Target: 1.5, Setup: setupElastic},
		{Name: "components", Size: "2²² vertices, 2²³ edges", Target: 1.5, Setup: setupComponents},
		{Name: "chain", Size: "8192 reads of about 400 anchors", Target: 1.5, Setup: setupChain},
		{Name: "american", Size: "2¹⁷ options, 64 prices, 50 steps", Target: 1.5, Setup: setupAmerican},
		{Name: "timestamps", Size: "2²³ strings of 20 to 32 bytes", Target: 1.5, Setup: setupTimestamps},
		{Name: "lz4", Size: "2¹⁶ pages of 1 KiB", Target: 1.5, Setup: setupLZ4},
	},
}

// Package locals compares Go kernels that keep arrays and structs in variables with their twins in CUDA C++.
package locals

//go:generate go tool gouda gen

import (
	"embed"

	h "github.com/gouda-gpu/gouda/bench/internal/harness"
)

//go:embed *.cu
var twins embed.FS

// Suite is the kernels against their twins.
var Suite = h.Suite{
	Name:    "locals",
	Title:   "Kernels with arrays and structs in variables",
	Source:  h.Twins(twins),
	Kernels: true,
	Cases: []h.Case{
		{Name: "nearest", Size: "12 nearest of 2048 points, for 2¹⁸", Target: 1.25, Setup: setupNearest},
		{Name: "median", Size: "2²⁴ windows of 9", Target: 1.25, Setup: setupMedian},
		{Name: "vote", Size: "2²⁰ ballots of 128, 8 classes", Target: 1.25, Setup: setupVote},
		{Name: "tone", Size: "2²⁶ bytes, a curve of 1 KiB by value", Target: 1.25, Setup: setupTone},
		{Name: "cells", Size: "80³ atoms in cells, gonum's `r3.Vec`", Target: 1.25, Setup: setupCells},
	},
}

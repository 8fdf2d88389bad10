// Package idioms measures what it costs to write a thing the convenient way.
package idioms

//go:generate go tool gouda gen

import (
	"embed"

	h "github.com/gouda-gpu/gouda/bench/internal/harness"
)

//go:embed *.cu
var twins embed.FS

// Suite is the idioms on the GPU.
var Suite = h.Suite{
	Name:   "idioms",
	Title:  "The convenient way against the laborious one",
	Source: h.Twins(twins),
	Cases: []h.Case{
		{Name: "view-stencil", Size: "8192² float32, `View.At`", Peer: "Go with slices", Target: 1.05, Setup: setupBlur(8192)},
		{Name: "view-add", Size: "256×512² float32, `View.At`", Peer: "Go with slices", Target: 1.05, Setup: setupAdd(256)},
		{Name: "view-any-axes", Size: "256×512² float32, `View.At(index...)`", Peer: "Go with slices and three axes", Setup: setupAddAnyAxes},
		{Name: "group-by", Size: "50 million rows, 6 groups, `AtomicAdd`", Peer: "CUDA C++ with sums for each thread", Setup: setupGroupBy},
	},
}

// CPUSuite is the idioms on the CPU device.
var CPUSuite = h.Suite{
	Name:  "idioms-cpu",
	Title: "The convenient way against the laborious one, on the CPU device",
	CPU:   true,
	Cases: []h.Case{
		{Name: "view-stencil", Size: "4096² float32, `View.At`", Peer: "a kernel with slices", Target: 3, Setup: setupBlur(4096)},
		{Name: "view-add", Size: "32×512² float32, `View.At`", Peer: "a kernel with slices", Target: 3, Setup: setupAdd(32)},
		{Name: "group-by", Size: "5 million rows, 6 groups, `AtomicAdd`", Peer: "parallel Go with sums for each core", Setup: setupGroupByLoop},
		{Name: "upload", Size: "1 GiB", Peer: "`make`, and `copy` on all cores", Target: 1.2, Setup: setupUpload},
	},
}

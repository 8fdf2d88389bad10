package main

import (
	"github.com/gouda-gpu/gouda/bench/internal/algorithms"
	"github.com/gouda-gpu/gouda/bench/internal/arrays"
	"github.com/gouda-gpu/gouda/bench/internal/blind1"
	"github.com/gouda-gpu/gouda/bench/internal/blind10"
	"github.com/gouda-gpu/gouda/bench/internal/blind11"
	"github.com/gouda-gpu/gouda/bench/internal/blind12"
	"github.com/gouda-gpu/gouda/bench/internal/blind13"
	"github.com/gouda-gpu/gouda/bench/internal/blind2"
	"github.com/gouda-gpu/gouda/bench/internal/blind3"
	"github.com/gouda-gpu/gouda/bench/internal/blind4"
	"github.com/gouda-gpu/gouda/bench/internal/blind5"
	"github.com/gouda-gpu/gouda/bench/internal/blind6"
	"github.com/gouda-gpu/gouda/bench/internal/blind7"
	"github.com/gouda-gpu/gouda/bench/internal/blind8"
	"github.com/gouda-gpu/gouda/bench/internal/blind9"
	"github.com/gouda-gpu/gouda/bench/internal/harness"
	"github.com/gouda-gpu/gouda/bench/internal/host"
	"github.com/gouda-gpu/gouda/bench/internal/idioms"
	"github.com/gouda-gpu/gouda/bench/internal/kernels"
	"github.com/gouda-gpu/gouda/bench/internal/libraries"
	"github.com/gouda-gpu/gouda/bench/internal/locals"
	"github.com/gouda-gpu/gouda/bench/internal/maps"
	"github.com/gouda-gpu/gouda/bench/internal/ranks"
	"github.com/gouda-gpu/gouda/bench/internal/server"
	"github.com/gouda-gpu/gouda/bench/internal/solvers"
	"github.com/gouda-gpu/gouda/bench/internal/textures"
	"github.com/gouda-gpu/gouda/bench/internal/tiles"
	"github.com/gouda-gpu/gouda/bench/internal/together"
	"github.com/gouda-gpu/gouda/bench/internal/workloads"
)

// suites lists every suite, in the order of the docs. Each has a package of its own.
var suites = []harness.Suite{
	kernels.Suite,
	workloads.Suite,
	locals.Suite,
	blind1.Suite,
	blind2.Suite,
	blind3.Suite,
	blind4.Suite,
	blind5.Suite,
	blind6.Suite,
	blind7.Suite,
	blind8.Suite,
	blind9.Suite,
	blind10.Suite,
	blind11.Suite,
	blind12.Suite,
	blind13.Suite,
	together.Suite,
	idioms.Suite,
	host.Suite,
	harness.FirstLaunches("first-launch", "What a kernel's first launch adds, with the driver's cache off", kernels.Suite),
	server.Suite,
	arrays.Suite,
	maps.Suite,
	algorithms.Suite,
	libraries.Suite,
	tiles.Suite,
	solvers.Suite,
	textures.Suite,
	ranks.Suite,
	kernels.CPUSuite,
	idioms.CPUSuite,
	arrays.CPUSuite,
	tiles.CPUSuite,
	algorithms.CPUSuite,
}

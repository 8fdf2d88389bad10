// Package kernels compares Go kernels with their twins in CUDA C++ on the GPU, and with
// hand-written parallel loops on the CPU.
package kernels

//go:generate go tool gouda gen

import (
	"cmp"
	_ "embed"
	"math/rand/v2"

	h "github.com/gouda-gpu/gouda/bench/internal/harness"
	"github.com/gouda-gpu/gouda/cuda"
)

//go:embed twins.cu
var twins string

// Suite is the kernels against their twins.
var Suite = h.Suite{
	Name:       "kernels",
	Title:      "Checked Go kernels against CUDA C++",
	Source:     h.Source{Text: twins},
	Kernels:    true,
	MeanTarget: 1.02,
	Cases: []h.Case{
		{Name: "saxpy", Size: "2²⁶ float32, not in the mean", Target: 1.1, Setup: setupSaxpy, Aside: true},
		{Name: "triad", Size: "2²⁵ float64", Target: 1.1, Setup: setupTriad},
		{Name: "dot", Size: "2²⁶ float32", Target: 1.1, Setup: setupDot},
		{Name: "matmul-naive", Size: "2048² float32", Target: 1.1, Setup: setupMatmulNaive},
		{Name: "matmul-tiled", Size: "4096² float32", Target: 1.1, Setup: setupMatmulTiled},
		{Name: "transpose", Size: "8192² float32", Target: 1.1, Setup: setupTranspose},
		{Name: "stencil", Size: "8192² float32", Target: 1.1, Setup: setupStencil},
		{Name: "n-body", Size: "2¹⁷ bodies", Target: 1.1, Setup: setupNbody},
		{Name: "reduction", Size: "2²⁷ int32", Target: 1.1, Setup: setupReduce},
		{Name: "scan", Size: "2²⁶ int32", Target: 1.1, Setup: setupScan},
		{Name: "histogram", Size: "2²⁸ bytes", Target: 1.1, Setup: setupHistogram},
		{Name: "black-scholes", Size: "2²⁵ options", Target: 1.1, Setup: setupBlackScholes},
		{Name: "csr-product", Size: "2048² Poisson, float64", Target: 1.1, Setup: setupSpmv},
		{Name: "bfs", Size: "2²² vertices, 2²⁵ edges", Target: 1.1, Setup: setupBFS},
		{Name: "mandelbrot", Size: "4096², 512 steps", Target: 1.1, Setup: setupMandelbrot},
	},
}

func setupSaxpy(e *h.Env) h.Pair {
	n := e.Size(1<<26, 1000)
	x, y := h.Random[float32](e, n, -1, 1), h.Make[float32](e, n)
	// Two steps, so that the check sees what is read from y as well as what is written.
	return h.Pair{
		Go:   h.Repeat(2, func() error { return launchSaxpy(e.Stream, cuda.Over(n), 2, x, y) }),
		Peer: h.Repeat(2, e.Peer("saxpy", h.Int(n), h.Float(2), e.Ptr(x), e.Ptr(y))),
		Check: h.Answer[float32]{Out: y, Same: h.Within[float32](1e-6, 1), Plain: func() []float32 {
			return plainAxpy(4, h.Download(e, x), make([]float32, n))
		}}.Check(e),
		Ops:   2,
		Bytes: 12 * n,
	}
}

func setupTriad(e *h.Env) h.Pair {
	n := e.Size(1<<25, 1000)
	a, b, c := h.Make[float64](e, n), h.Random[float64](e, n, -1, 1), h.Random[float64](e, n, -1, 1)
	return h.Pair{
		Go:   func() error { return launchTriad(e.Stream, cuda.Over(n), a, b, c, 0.4) },
		Peer: e.Peer("triad", h.Int(n), e.Ptr(a), e.Ptr(b), e.Ptr(c), h.Float(0.4)),
		Check: h.Answer[float64]{Out: a, Same: h.Within(1e-15, 1.0), Plain: func() []float64 {
			return plainAxpy(0.4, h.Download(e, c), h.Download(e, b))
		}}.Check(e),
		Bytes: 24 * n,
	}
}

func setupDot(e *h.Env) h.Pair {
	n, grid := e.Size(1<<26, 1000), e.Device.FullGrid()
	total, x, y := h.Make[float32](e, 1), h.Random[float32](e, n, 0, 1), h.Random[float32](e, n, 0, 1)
	return h.Pair{
		Go:   func() error { return launchDot(e.Stream, grid, total, x, y) },
		Peer: e.Peer("dot", h.Int(grid.Blocks.X), h.Int(n), e.Ptr(total), e.Ptr(x), e.Ptr(y)),
		Check: h.Answer[float32]{Out: total, Same: h.Within[float32](1e-5, 1), Plain: func() []float32 {
			return plainProduct(h.Download(e, x), h.Download(e, y), 1, 1)
		}}.Check(e),
		Bytes: 8 * n,
	}
}

func setupMatmulNaive(e *h.Env) h.Pair {
	n := e.Size(2048, 20)
	c, a, b := h.Make[float32](e, n*n), h.Random[float32](e, n*n, -1, 1), h.Random[float32](e, n*n, -1, 1)
	return h.Pair{
		Go: func() error { return launchMatmulNaive(e.Stream, cuda.Over2D(n, n), c, a, b, n) },
		Peer: e.Fastest([]int{8, 16, 32}, func(rows int) func() error {
			return e.Peer("matmulNaive", h.Int(rows), e.Ptr(c), e.Ptr(a), e.Ptr(b), h.Int(n))
		}),
		Check: h.Answer[float32]{Out: c, Same: h.Within[float32](1e-4, 1), Plain: func() []float32 {
			return plainProduct(h.Download(e, a), h.Download(e, b), n, n)
		}}.Check(e),
	}
}

func setupMatmulTiled(e *h.Env) h.Pair {
	n := e.Size(4096, 2*tile)
	c, a, b := h.Make[float32](e, n*n), h.Random[float32](e, n*n, -1, 1), h.Random[float32](e, n*n, -1, 1)
	grid := cuda.Cover(cuda.Dim3{X: n, Y: n}, cuda.Dim3{X: tile, Y: tile})
	return h.Pair{
		Go:   func() error { return launchMatmulTiled(e.Stream, grid, c, a, b, n) },
		Peer: e.Peer("matmulTiled", e.Ptr(c), e.Ptr(a), e.Ptr(b), h.Int(n)),
		Check: h.Answer[float32]{Out: c, Same: h.Within[float32](1e-4, 1), Plain: func() []float32 {
			return plainProduct(h.Download(e, a), h.Download(e, b), n, n)
		}}.Check(e),
	}
}

func transposeGrid(n int) cuda.Grid {
	return cuda.Grid{Blocks: cuda.Dim3{X: n / tile, Y: n / tile}, Threads: cuda.Dim3{X: tile, Y: tileRows}}
}

func setupTranspose(e *h.Env) h.Pair {
	n := e.Size(8192, 2*tile)
	dst, src := h.Make[float32](e, n*n), h.Random[float32](e, n*n, -1, 1)
	return h.Pair{
		Go:   func() error { return launchTranspose(e.Stream, transposeGrid(n), dst, src, n) },
		Peer: e.Peer("transpose", e.Ptr(dst), e.Ptr(src), h.Int(n)),
		Check: h.Answer[float32]{Out: dst, Plain: func() []float32 {
			return plainTranspose(h.Download(e, src), n)
		}}.Check(e),
		Bytes: 8 * n * n,
	}
}

func setupStencil(e *h.Env) h.Pair {
	n := e.Size(8192, 40)
	dst, src := h.Make[float32](e, n*n), h.Random[float32](e, n*n, 0, 1)
	return h.Pair{
		Go: func() error { return launchStencil(e.Stream, cuda.Over2D(n, n), dst, src, n, n) },
		Peer: e.Fastest([]int{1, 2, 8}, func(rows int) func() error {
			return e.Peer("stencil", h.Int(rows), e.Ptr(dst), e.Ptr(src), h.Int(n), h.Int(n))
		}),
		Check: h.Answer[float32]{Out: dst, Same: h.Within[float32](1e-6, 1), Plain: func() []float32 {
			return plainStencil(h.Download(e, src), n)
		}}.Check(e),
		Bytes: 8 * n * n,
	}
}

func randomBodies(n int) []body {
	random := rand.New(rand.NewPCG(1, 2))
	bodies := make([]body, n)
	for i := range bodies {
		bodies[i] = body{random.Float32(), random.Float32(), random.Float32(), random.Float32()}
	}
	return bodies
}

func setupNbody(e *h.Env) h.Pair {
	n := e.Size(1<<17, 50)
	acceleration, bodies := h.Make[float32](e, 3*n), h.Upload(e, randomBodies(n))
	return h.Pair{
		Go:   func() error { return launchNbody(e.Stream, cuda.Over(n), acceleration, bodies) },
		Peer: e.Peer("nbody", h.Int(n), e.Ptr(acceleration), e.Ptr(bodies)),
		Check: h.Answer[float32]{Out: acceleration, Same: h.Within(1e-3, float32(n)/100), Plain: func() []float32 {
			return plainNbody(h.Download(e, bodies))
		}}.Check(e),
	}
}

func setupReduce(e *h.Env) h.Pair {
	n, grid := e.Size(1<<27, 1000), e.Device.FullGrid()
	total, x := h.Make[int32](e, 1), h.Random[int32](e, n, 0, 16)
	return h.Pair{
		Go:   func() error { return launchReduce(e.Stream, grid, total, x) },
		Peer: e.Peer("reduce", h.Int(grid.Blocks.X), h.Int(n), e.Ptr(total), e.Ptr(x)),
		Check: h.Answer[int32]{Out: total, Plain: func() []int32 {
			return plainScan(h.Download(e, x))[n-1:]
		}}.Check(e),
		Bytes: 4 * n,
	}
}

func scan(s *cuda.Stream, dst, x, sums cuda.Buffer[int32]) error {
	tiles := cuda.Over(x.Len() / scanItems)
	return cmp.Or(
		launchSumTiles(s, tiles, sums, x),
		launchScanSums(s, cuda.Grid{Blocks: cuda.Dim3{X: 1}, Threads: cuda.Dim3{X: scanWidth}}, sums),
		launchScanTiles(s, tiles, dst, x, sums))
}

func setupScan(e *h.Env) h.Pair {
	n := e.Size(1<<26, 2*scanTile)
	dst, x, sums := h.Make[int32](e, n), h.Random[int32](e, n, 0, 16), h.Make[int32](e, n/scanTile)
	return h.Pair{
		Go:   func() error { return scan(e.Stream, dst, x, sums) },
		Peer: e.Peer("scan", h.Int(n), e.Ptr(dst), e.Ptr(x), e.Ptr(sums)),
		Check: h.Answer[int32]{Out: dst, Plain: func() []int32 {
			return plainScan(h.Download(e, x))
		}}.Check(e),
		Bytes: 8 * n,
	}
}

func setupHistogram(e *h.Env) h.Pair {
	n, grid := e.Size(1<<28, 1008), e.Device.FullGrid()
	bins, data := h.Make[int32](e, 256), h.Random[byte](e, n, 0, 256)
	return h.Pair{
		Go:   func() error { return launchHistogram(e.Stream, grid, bins, data) },
		Peer: e.Peer("histogram", h.Int(grid.Blocks.X), h.Int(n), e.Ptr(bins), e.Ptr(data)),
		Check: h.Answer[int32]{Out: bins, Plain: func() []int32 {
			return plainHistogram(h.Download(e, data))
		}}.Check(e),
		Bytes: n,
	}
}

const rate, volatility = 0.02, 0.3

func setupBlackScholes(e *h.Env) h.Pair {
	n := e.Size(1<<25, 300)
	prices := h.Make[float32](e, 2*n)
	call, put := prices.Slice(0, n), prices.Slice(n, 2*n)
	spot, strike, years := h.Random[float32](e, n, 5, 30), h.Random[float32](e, n, 1, 100), h.Random[float32](e, n, 0.25, 10)
	return h.Pair{
		Go: func() error {
			return launchBlackScholes(e.Stream, cuda.Over(n), call, put, spot, strike, years, rate, volatility)
		},
		Peer: e.Peer("blackScholes", h.Int(n), e.Ptr(call), e.Ptr(put), e.Ptr(spot), e.Ptr(strike), e.Ptr(years), h.Float(rate), h.Float(volatility)),
		Check: h.Answer[float32]{Out: prices, Same: h.Within[float32](1e-5, 30), Plain: func() []float32 {
			return plainBlackScholes(h.Download(e, spot), h.Download(e, strike), h.Download(e, years))
		}}.Check(e),
		Bytes: 20 * n,
	}
}

// poissonPattern returns where the five-point matrix of a side×side grid has entries.
func poissonPattern(side int) (rowStart, column []int32) {
	rows := side * side
	rowStart, column = make([]int32, 1, rows+1), make([]int32, 0, 5*rows)
	for y := range side {
		for x := range side {
			for _, step := range [...][2]int{{0, -1}, {-1, 0}, {0, 0}, {1, 0}, {0, 1}} {
				if x, y := x+step[0], y+step[1]; x >= 0 && y >= 0 && x < side && y < side {
					column = append(column, int32(y*side+x))
				}
			}
			rowStart = append(rowStart, int32(len(column)))
		}
	}
	return rowStart, column
}

func setupSpmv(e *h.Env) h.Pair {
	starts, columns := poissonPattern(e.Size(2048, 12))
	rows := len(starts) - 1
	rowStart, column, value := h.Upload(e, starts), h.Upload(e, columns), h.Random[float64](e, len(columns), -1, 1)
	y, x := h.Make[float64](e, rows), h.Random[float64](e, rows, -1, 1)
	return h.Pair{
		Go: func() error { return launchSpmv(e.Stream, cuda.Over(rows), y, rowStart, column, value, x) },
		Peer: e.Fastest([]int{1, 2, 4}, func(unroll int) func() error {
			return e.Peer("spmv", h.Int(unroll), h.Int(rows), e.Ptr(y), e.Ptr(rowStart), e.Ptr(column), e.Ptr(value), e.Ptr(x))
		}),
		Check: h.Answer[float64]{Out: y, Same: h.Within(1e-14, 1.0), Plain: func() []float64 {
			return plainSpmv(starts, columns, h.Download(e, value), h.Download(e, x))
		}}.Check(e),
		Bytes: 12*len(columns) + 20*rows,
	}
}

// randomGraph returns a directed graph whose vertices have 1 to 15 edges each.
func randomGraph(vertices int) (edgeStart, edges []int32) {
	edgeStart = make([]int32, vertices+1)
	random := rand.New(rand.NewPCG(3, 4))
	for v := range vertices {
		edgeStart[v+1] = edgeStart[v] + 1 + random.Int32N(15)
	}
	edges = make([]int32, edgeStart[vertices])
	for i := range edges {
		edges[i] = random.Int32N(int32(vertices))
	}
	return edgeStart, edges
}

// bfs searches from vertex 0.
func bfs(s *cuda.Stream, depth, frontier, next, found, edgeStart, edges cuda.Buffer[int32]) error {
	err := cmp.Or(depth.Fill(s, unvisited), depth.Slice(0, 1).Fill(s, 0), frontier.Slice(0, 1).Fill(s, 0))
	for level, n := int32(1), int32(1); n > 0 && err == nil; level++ {
		err = cmp.Or(found.Fill(s, 0),
			launchExpand(s, cuda.Over(int(n)), depth, next, found, frontier.Slice(0, int(n)), edgeStart, edges, level))
		if err == nil {
			n, err = found.Get(s, 0)
		}
		frontier, next = next, frontier
	}
	return err
}

func setupBFS(e *h.Env) h.Pair {
	n := e.Size(1<<22, 200)
	starts, targets := randomGraph(n)
	edgeStart, edges := h.Upload(e, starts), h.Upload(e, targets)
	depth, frontier, next, found := h.Make[int32](e, n), h.Make[int32](e, n), h.Make[int32](e, n), h.Make[int32](e, 1)
	return h.Pair{
		Go:   func() error { return bfs(e.Stream, depth, frontier, next, found, edgeStart, edges) },
		Peer: e.Peer("bfs", h.Int(n), e.Ptr(depth), e.Ptr(frontier), e.Ptr(next), e.Ptr(found), e.Ptr(edgeStart), e.Ptr(edges)),
		Check: h.Answer[int32]{Out: depth, Plain: func() []int32 {
			return plainBFS(starts, targets)
		}}.Check(e),
	}
}

func setupMandelbrot(e *h.Env) h.Pair {
	n, limit := e.Size(4096, 16), e.Size(512, 32)
	steps, pixel := h.Make[int32](e, n*n), 2.5/float32(n)
	return h.Pair{
		Go: func() error { return launchMandelbrot(e.Stream, cuda.Over2D(n, n), steps, n, n, limit, pixel) },
		Peer: e.Fastest([]int{4, 16}, func(unroll int) func() error {
			return e.Peer("mandelbrot", h.Int(unroll), e.Ptr(steps), h.Int(n), h.Int(n), h.Int(limit), h.Float(float64(pixel)))
		}),
		// Either compiler may fuse either product, which changes the count near the set's edge.
		Check: h.Answer[int32]{Out: steps, Stray: 0.01, Plain: func() []int32 {
			return plainMandelbrot(n, limit, pixel)
		}}.Check(e),
	}
}

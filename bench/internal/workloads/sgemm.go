package workloads

import (
	h "github.com/gouda-gpu/gouda/bench/internal/harness"
	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/kernel"
)

const gemmTile, gemmDepth, gemmThreads = 128, 8, 256

// sgemm keeps 8×8 sums in each thread, as four 4×4 quarters. n is a multiple of gemmTile.
//
//gouda:kernel
func sgemm(t kernel.Thread, c, a, b []float32, n int) {
	as := kernel.Shared[[gemmDepth][gemmTile]float32](t)
	bs := kernel.Shared[[gemmDepth][gemmTile]float32](t)
	id := t.ThreadIdx().X
	top, left := t.BlockIdx().Y*gemmTile, t.BlockIdx().X*gemmTile
	row, col := id/16*4, id%16*4
	aRow, aCol, bRow, bCol := id/2, id%2*4, id/32, id%32*4
	var sum [8][8]float32
	for k0 := 0; k0 < n; k0 += gemmDepth {
		for j := range 4 {
			as[aCol+j][aRow] = a[(top+aRow)*n+k0+aCol+j]
			bs[bRow][bCol+j] = b[(k0+bRow)*n+left+bCol+j]
		}
		t.SyncBlock()
		for k := range gemmDepth {
			var x, y [8]float32
			for i := range 8 {
				x[i], y[i] = as[k][row+i/4*64+i%4], bs[k][col+i/4*64+i%4]
			}
			for i := range 8 {
				for j := range 8 {
					sum[i][j] += x[i] * y[j]
				}
			}
		}
		t.SyncBlock()
	}
	for i := range 8 {
		for j := range 8 {
			c[(top+row+i/4*64+i%4)*n+left+col+j/4*64+j%4] = sum[i][j]
		}
	}
}

func setupSgemm(e *h.Env) h.Pair {
	n := e.Size(4096, gemmTile)
	c, a, b := h.Make[float32](e, n*n), h.Random[float32](e, n*n, -1, 1), h.Random[float32](e, n*n, -1, 1)
	grid := cuda.Grid{Blocks: cuda.Dim3{X: n / gemmTile, Y: n / gemmTile}, Threads: cuda.Dim3{X: gemmThreads}}
	return h.Pair{
		Go:   func() error { return launchSgemm(e.Stream, grid, c, a, b, n) },
		Peer: e.Twin("sgemm", grid, c, a, b, n),
		Check: h.Answer[float32]{Out: c, Same: h.Within[float32](1e-4, 1), Plain: func() []float32 {
			x, y := h.Download(e, a), h.Download(e, b)
			return h.Tabulate(n*n, func(i int) (sum float32) {
				for k := range n {
					sum += x[i/n*n+k] * y[k*n+i%n]
				}
				return sum
			})
		}}.Check(e),
	}
}

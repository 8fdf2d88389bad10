package kernels

import (
	"cmp"
	"fmt"
	"runtime"
	"time"

	h "github.com/gouda-gpu/gouda/bench/internal/harness"
	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/kernel"
)

// CPUSuite is the kernels on the CPU device against loops written for it.
var CPUSuite = h.Suite{
	Name:  "cpu",
	Title: "The CPU device against hand-written parallel Go",
	CPU:   true,
	Cases: []h.Case{
		{Name: "triad", Size: "2²³ float64", Target: 1.2, Setup: setupTriadLoop},
		{Name: "stencil", Size: "4096² float32", Target: 1.2, Setup: setupStencilLoop},
		{Name: "matmul-naive", Size: "400² float32", Target: 1.2, Setup: setupMatmulLoop},
		{Name: "csr-product", Size: "1024² Poisson, float64", Target: 1.2, Setup: setupSpmvLoop},
		{Name: "barrier", Size: "core time per thread per barrier", Limit: 100 * time.Nanosecond, Setup: setupBarrier},
	},
}

func parallel(n int, f func(lo, hi int)) func() error {
	return func() error {
		h.Parallel(n, f)
		return nil
	}
}

func setupTriadLoop(e *h.Env) h.Pair {
	n := e.Size(1<<23, 1000)
	da, db, dc := h.Make[float64](e, n), h.Random[float64](e, n, -1, 1), h.Random[float64](e, n, -1, 1)
	a, b, c := make([]float64, n), h.Download(e, db), h.Download(e, dc)
	return h.Pair{
		Go: func() error { return launchTriad(e.Stream, cuda.Over(n), da, db, dc, 0.4) },
		Peer: parallel(n, func(lo, hi int) {
			for i := lo; i < hi; i++ {
				a[i] = b[i] + 0.4*c[i]
			}
		}),
		Check: h.AgreeOnHost(e, 1e-15, da, a),
		Bytes: 24 * n,
	}
}

func setupStencilLoop(e *h.Env) h.Pair {
	n := e.Size(4096, 40)
	ddst, dsrc := h.Make[float32](e, n*n), h.Random[float32](e, n*n, 0, 1)
	dst, src := make([]float32, n*n), h.Download(e, dsrc)
	return h.Pair{
		Go: func() error { return launchStencil(e.Stream, cuda.Over2D(n, n), ddst, dsrc, n, n) },
		Peer: parallel(n-2, func(lo, hi int) {
			for y := lo + 1; y <= hi; y++ {
				for i := y*n + 1; i < (y+1)*n-1; i++ {
					dst[i] = 0.2 * (src[i] + src[i-1] + src[i+1] + src[i-n] + src[i+n])
				}
			}
		}),
		Check: h.AgreeOnHost(e, 1e-6, ddst, dst),
		Bytes: 8 * n * n,
	}
}

func setupMatmulLoop(e *h.Env) h.Pair {
	n := e.Size(400, 20)
	dc, da, db := h.Make[float32](e, n*n), h.Random[float32](e, n*n, -1, 1), h.Random[float32](e, n*n, -1, 1)
	c, a, b := make([]float32, n*n), h.Download(e, da), h.Download(e, db)
	return h.Pair{
		Go: func() error { return launchMatmulNaive(e.Stream, cuda.Over2D(n, n), dc, da, db, n) },
		Peer: parallel(n, func(lo, hi int) {
			for row := lo; row < hi; row++ {
				for col := range n {
					var sum float32
					for k := range n {
						sum += a[row*n+k] * b[k*n+col]
					}
					c[row*n+col] = sum
				}
			}
		}),
		Check: h.AgreeOnHost(e, 1e-5, dc, c),
	}
}

func setupSpmvLoop(e *h.Env) h.Pair {
	rowStart, column := poissonPattern(e.Size(1024, 12))
	rows := len(rowStart) - 1
	dstart, dcolumn, dvalue := h.Upload(e, rowStart), h.Upload(e, column), h.Random[float64](e, len(column), -1, 1)
	dy, dx := h.Make[float64](e, rows), h.Random[float64](e, rows, -1, 1)
	y, x, value := make([]float64, rows), h.Download(e, dx), h.Download(e, dvalue)
	return h.Pair{
		Go: func() error { return launchSpmv(e.Stream, cuda.Over(rows), dy, dstart, dcolumn, dvalue, dx) },
		Peer: parallel(rows, func(lo, hi int) {
			for row := lo; row < hi; row++ {
				var sum float64
				for k := rowStart[row]; k < rowStart[row+1]; k++ {
					sum += value[k] * x[column[k]]
				}
				y[row] = sum
			}
		}),
		Check: h.AgreeOnHost(e, 1e-14, dy, y),
		Bytes: 12*len(column) + 20*rows,
	}
}

// rotate passes each thread's number round its block, steps places, with two barriers a step.
//
//gouda:kernel
func rotate(t kernel.Thread, out []int32, steps int) {
	ring := kernel.Shared[[blockSize]int32](t)
	id := t.ThreadIdx().X
	v := int32(id)
	for range steps {
		ring[id] = v
		t.SyncBlock()
		v = ring[(id+1)%blockSize]
		t.SyncBlock()
	}
	out[t.Global().X] = v
}

func setupBarrier(e *h.Env) h.Pair {
	cores, steps := runtime.GOMAXPROCS(0), e.Size(16, 3)
	n := cores * blockSize * e.Size(16, 1)
	out, want := h.Make[int32](e, 16*n), make([]int32, n)
	allocated := func(threads int) uint64 {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		e.Fail(cmp.Or(launchRotate(e.Stream, cuda.Over(threads), out, 1), e.Stream.Sync()))
		runtime.ReadMemStats(&after)
		return (after.TotalAlloc - before.TotalAlloc) >> 10
	}
	allocated(n)
	note := fmt.Sprintf("a launch of %d blocks allocates %d KiB, and one of %d blocks %d KiB.", n/blockSize, allocated(n), 16*n/blockSize, allocated(16*n))
	return h.Pair{
		Go: func() error { return launchRotate(e.Stream, cuda.Over(n), out, steps) },
		Check: func(goSide, _ func() error) error {
			return h.AgreeOnHost(e, 0, out.Slice(0, n), want)(goSide, func() error {
				for i := range want {
					want[i] = int32((i + steps) % blockSize)
				}
				return nil
			})
		},
		Ops:  n / cores * 2 * steps,
		Note: note,
	}
}

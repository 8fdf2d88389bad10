package blas

import (
	"math/cmplx"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/gouda-gpu/gouda/internal/bindings/cublas"
	"github.com/gouda-gpu/gouda/internal/bindings/scalars"
	"github.com/gouda-gpu/gouda/kernel"
)

// The CPU device has routines of its own. gonum's sum in the elements' precision, skip zeros that
// meet a NaN, and in their assembly want more alignment than Go gives and read past a vector's end.

// wide is a type that the CPU device computes in, whatever the elements are.
type wide interface{ float64 | complex128 }

func widen[W wide, T Number](v T) W { return scalars.Narrow[W](scalars.Widen(v)) }

// A run is n elements that start at an index and lie a step apart.
type run struct{ at, step, n int }

// A hostMatrix is an operand on the CPU device, whose elements are read and written as W.
type hostMatrix[W wide] struct {
	at, row, col, batch int // the first element's index, and the strides

	load  func(dst []W, dstStep int, from run)
	store func(to run, src []W)
}

func onHost[W wide, T any](o operand[T]) hostMatrix[W] {
	m := hostMatrix[W]{row: o.rowStride(), col: o.colStride(), batch: o.batch}
	var load, store any
	switch data := any(o.host).(type) {
	case []float32:
		load, store = realAccess(data)
	case []float64:
		load, store = realAccess(data)
	case []complex64:
		load, store = complexAccess(data, o.trans == cublas.CUBLAS_OP_C)
	case []complex128:
		load, store = complexAccess(data, o.trans == cublas.CUBLAS_OP_C)
	case []kernel.Float16:
		load, store = halfAccess(data, kernel.Float16.Float32, kernel.NewFloat16)
	case []kernel.BFloat16:
		load, store = halfAccess(data, kernel.BFloat16.Float32, kernel.NewBFloat16)
	}
	m.load, m.store = load.(func([]W, int, run)), store.(func(run, []W))
	return m
}

func realAccess[T Real](data []T) (load func([]float64, int, run), store func(run, []float64)) {
	return func(dst []float64, dstStep int, from run) {
			if dstStep == 1 && from.step == 1 { // no checks or multiplications in the loop
				src := data[from.at:][:from.n]
				dst = dst[:len(src)]
				for i, v := range src {
					dst[i] = float64(v)
				}
				return
			}
			for i := range from.n {
				dst[i*dstStep] = float64(data[from.at+i*from.step])
			}
		}, func(to run, src []float64) {
			for i, v := range src[:to.n] {
				data[to.at+i*to.step] = T(v)
			}
		}
}

func complexAccess[T complex64 | complex128](data []T, conjugate bool) (load func([]complex128, int, run), store func(run, []complex128)) {
	return func(dst []complex128, dstStep int, from run) {
			for i := range from.n {
				v := complex128(data[from.at+i*from.step])
				if conjugate {
					v = cmplx.Conj(v)
				}
				dst[i*dstStep] = v
			}
		}, func(to run, src []complex128) {
			for i, v := range src[:to.n] {
				data[to.at+i*to.step] = T(v)
			}
		}
}

func halfAccess[T Half](data []T, widen func(T) float32, narrow func(float32) T) (load func([]float64, int, run), store func(run, []float64)) {
	return func(dst []float64, dstStep int, from run) {
			for i := range from.n {
				dst[i*dstStep] = float64(widen(data[from.at+i*from.step]))
			}
		}, func(to run, src []float64) {
			for i, v := range src[:to.n] {
				data[to.at+i*to.step] = narrow(float32(v))
			}
		}
}

func (m hostMatrix[W]) transpose() hostMatrix[W] {
	m.row, m.col = m.col, m.row
	return m
}

// from returns the matrix that starts at element (i, j).
func (m hostMatrix[W]) from(i, j int) hostMatrix[W] {
	m.at += i*m.row + j*m.col
	return m
}

// rowOf returns the first n elements of row i.
func (m hostMatrix[W]) rowOf(i, n int) run { return run{m.at + i*m.row, m.col, n} }

// pack copies the first rows×cols elements to dst, row by row. It reads in the order of memory.
func (m hostMatrix[W]) pack(dst []W, rows, cols int) {
	if cols == 1 || rows > 1 && m.row < m.col {
		for j := range cols {
			m.load(dst[j:], cols, m.transpose().rowOf(j, rows))
		}
		return
	}
	for i := range rows {
		m.load(dst[i*cols:], 1, m.rowOf(i, cols))
	}
}

// inParallel shares out tasks of about taskSize operations each among the cores. Each goroutine
// calls newWorker once, and then the result for each of its tasks.
func inParallel(tasks, taskSize int, newWorker func() func(task int)) {
	share := ceilDiv(1<<16, taskSize) // tasks that are worth handing out
	var next atomic.Int64
	work := func() {
		do := newWorker()
		for {
			first := int(next.Add(1)-1) * share
			if first >= tasks {
				return
			}
			for task := first; task < min(first+share, tasks); task++ {
				do(task)
			}
		}
	}
	var wg sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), tasks/share) - 1 {
		wg.Go(work)
	}
	work()
	wg.Wait()
}

func ceilDiv(n, d int) int { return (n + d - 1) / d }

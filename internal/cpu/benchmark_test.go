package cpu_test

import (
	"runtime"
	"sync"
	"testing"

	"github.com/gouda-gpu/gouda/kernel"
)

func saxpy(t kernel.Thread, a float32, x, y []float32) {
	for i := range t.Range(len(y)) {
		y[i] += a * x[i]
	}
}

//go:noinline
func saxpyRun(lo, hi int, a float32, x, y []float32) {
	for i := lo; i < hi; i++ {
		y[i] += a * x[i]
	}
}

func BenchmarkSaxpy(b *testing.B) {
	x, y := make([]float32, 1<<22), make([]float32, 1<<22)
	for i := range x {
		x[i], y[i] = 1, 1
	}
	b.Run("Range", func(b *testing.B) {
		for b.Loop() {
			mustRun(b, elastic(), func(t kernel.Thread) { saxpy(t, 2, x, y) })
		}
	})
	b.Run("by hand", func(b *testing.B) {
		for cores := runtime.GOMAXPROCS(0); b.Loop(); {
			var all sync.WaitGroup
			for c := range cores {
				all.Go(func() { saxpyRun(c*len(y)/cores, (c+1)*len(y)/cores, 2, x, y) })
			}
			all.Wait()
		}
	})
}

func BenchmarkEmptyLaunch(b *testing.B) {
	for b.Loop() {
		mustRun(b, elastic(), func(kernel.Thread) {})
	}
}

func BenchmarkMeeting(b *testing.B) {
	const blocks, threads, meetings = 256, 256, 16
	for name, meet := range map[string]func(kernel.Thread){
		"SyncBlock":   func(t kernel.Thread) { t.SyncBlock() },
		"BlockReduce": func(t kernel.Thread) { kernel.BlockReduce(t, 1, func(a, b int) int { return a + b }) },
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				mustRun(b, cooperative(blocks, threads), func(t kernel.Thread) {
					for range meetings {
						meet(t)
					}
				})
			}
			coreTime := float64(b.Elapsed()) * float64(runtime.GOMAXPROCS(0))
			b.ReportMetric(coreTime/float64(b.N*blocks*threads*meetings), "core-ns/thread/meeting")
		})
	}
}

func BenchmarkLaunchWithABarrier(b *testing.B) {
	for b.Loop() {
		mustRun(b, cooperative(runtime.GOMAXPROCS(0), 256), func(t kernel.Thread) { t.SyncBlock() })
	}
}

package cpu_test

import (
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/gouda-gpu/gouda/internal/cpu"
	"github.com/gouda-gpu/gouda/kernel"
)

func run(l cpu.Launch, k func(kernel.Thread)) *cpu.Fault {
	return cpu.Run(l, func(t cpu.Thread) { k(kernel.Thread(t)) })
}

func mustRun(t testing.TB, l cpu.Launch, k func(kernel.Thread)) {
	t.Helper()
	if f := run(l, k); f != nil {
		t.Fatalf("%+v: fault %+v", l, *f)
	}
}

func grid(blocks, threads int) cpu.Launch {
	return cpu.Launch{Blocks: cpu.Dim3{X: blocks}, Threads: cpu.Dim3{X: threads}}
}

func cooperative(blocks, threads int) cpu.Launch {
	l := grid(blocks, threads)
	l.Cooperative = true
	return l
}

func elastic() cpu.Launch {
	l := grid(1<<40, 256)
	l.Elastic = true
	return l
}

var solid = cpu.Launch{Blocks: cpu.Dim3{X: 3, Y: 2, Z: 2}, Threads: cpu.Dim3{X: 5, Y: 3, Z: 4}}

func wantAllOnes(t *testing.T, counts []int32) {
	t.Helper()
	if i := slices.IndexFunc(counts, func(n int32) bool { return n != 1 }); i >= 0 {
		t.Errorf("element %d of %d was visited %d times", i, len(counts), counts[i])
	}
}

func TestEachThreadRunsOnce(t *testing.T) {
	for _, l := range []cpu.Launch{solid, {Blocks: solid.Blocks, Threads: solid.Threads, Cooperative: true}} {
		counts := make([]int32, 15*6*8)
		mustRun(t, l, func(t kernel.Thread) {
			g := t.Global()
			kernel.AtomicAdd(&counts[(g.Z*6+g.Y)*15+g.X], 1)
		})
		wantAllOnes(t, counts)
	}
	mustRun(t, grid(0, 32), func(kernel.Thread) { panic("an empty grid ran") })
}

func TestAnyGridCoversAnyRange(t *testing.T) {
	for _, l := range []cpu.Launch{grid(1, 1), grid(70, 3), solid, cooperative(2, 33), elastic()} {
		for _, size := range [][2]int{{0, 3}, {-2, -2}, {-1, 1}, {1, 1}, {7, 3}, {1, 900}, {301, 7}} {
			w, h := size[0], size[1]
			flat, square := make([]int32, max(w, 0)), make([]int32, max(w, 0)*max(h, 0))
			mustRun(t, l, func(t kernel.Thread) {
				for i := range t.Range(w) {
					flat[i]++
				}
				for x, y := range t.Range2D(w, h) {
					square[y*w:][:w][x]++
				}
			})
			wantAllOnes(t, flat)
			wantAllOnes(t, square)
		}
	}
}

func TestSharedMemoryIsZeroForEachBlock(t *testing.T) {
	l := cooperative(9, 40)
	l.SharedBytes = 21
	mustRun(t, l, func(t kernel.Thread) {
		a, b, c := kernel.Shared[[40]float32](t), kernel.Shared[float64](t), kernel.SharedSlice[int32](t)
		i := t.ThreadIdx().X
		if a[i] != 0 || *b != 0 || len(c) != 5 || c[4] != 0 {
			panic("not zero")
		}
		t.SyncBlock()
		a[i] = float32(i)
		if i == 0 {
			*b, c[4] = 1, 2
		}
		t.SyncBlock()
		if a[39-i] != float32(39-i) || *b != 1 || c[4] != 2 {
			panic("not shared")
		}
	})
}

func TestMemoryDoesNotGrowWithTheGrid(t *testing.T) {
	if cpu.RaceEnabled {
		t.Skip("the race detector gets new goroutines for each block")
	}
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	allocations := func(blocks int) float64 {
		return testing.AllocsPerRun(2, func() {
			mustRun(t, cooperative(blocks, 64), func(t kernel.Thread) {
				kernel.Shared[[64]int](t)[t.Lane()] = kernel.BlockReduce(t, 1, func(a, b int) int { return a + b })
			})
		})
	}
	if few, many := allocations(2), allocations(200); many > few+20 {
		t.Errorf("%v allocations for 2 blocks, %v for 200", few, many)
	}
}

func TestFaultLeavesNoGoroutines(t *testing.T) {
	before := runtime.NumGoroutine()
	for range 10 {
		run(cooperative(4, 64), func(t kernel.Thread) {
			if t.Global().X == 100 {
				panic("stop")
			}
			t.SyncBlock()
		})
	}
	for deadline := time.Now().Add(10 * time.Second); runtime.NumGoroutine() > before; time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("%d goroutines, from %d", runtime.NumGoroutine(), before)
		}
	}
}

func TestCallerMayBeLockedToItsThread(t *testing.T) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	counts := make([]int32, 4*50)
	mustRun(t, cooperative(4, 50), func(t kernel.Thread) {
		t.SyncBlock()
		counts[t.Global().X]++
	})
	wantAllOnes(t, counts)
}

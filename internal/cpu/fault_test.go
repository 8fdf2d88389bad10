package cpu_test

import (
	"encoding/binary"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/gouda-gpu/gouda/internal/cpu"
	"github.com/gouda-gpu/gouda/internal/cpu/testdata/helper"
	"github.com/gouda-gpu/gouda/kernel"
)

// nextLine returns the number of the line after its call.
func nextLine() int {
	_, _, line, _ := runtime.Caller(1)
	return line + 1
}

func TestFaultNamesTheInnermostPosition(t *testing.T) {
	const (
		here       = "fault_test.go"
		helperFile = "github.com/gouda-gpu/gouda/internal/cpu/testdata/helper/helper.go"
		index      = "index out of range [3] with length 3"
		nilPointer = "invalid memory address or nil pointer dereference"
	)
	x, zero := make([]int, 3), 0
	var nowhere *int32
	for name, c := range map[string]struct {
		file, message string
		line          int
		kernel        func(kernel.Thread)
	}{
		"index": {here, index, nextLine(),
			func(kernel.Thread) { _ = x[len(x)] }},
		"panic": {here, "my words", nextLine(),
			func(kernel.Thread) { panic("my words") }},
		"division": {here, "integer divide by zero", nextLine(),
			func(kernel.Thread) { _ = 1 / zero }},
		"range body": {here, index, nextLine() + 2,
			func(t kernel.Thread) {
				for i := range t.Range(4) {
					_ = x[i]
				}
			}},
		"reduction": {here, index, nextLine(),
			func(t kernel.Thread) { kernel.BlockReduce(t, 3, func(a, _ int) int { return x[a] }) }},
		"kernel atomic": {here, nilPointer, nextLine(),
			func(kernel.Thread) { kernel.AtomicMax(nowhere, 1) }},
		"sync atomic": {here, nilPointer, nextLine(),
			func(kernel.Thread) { atomic.AddInt32(nowhere, 1) }},
		"other package": {helperFile, index, 7, func(kernel.Thread) { helper.At(x, 3) }},
		"inlined iterator": {helperFile, index, 13, func(kernel.Thread) {
			for v := range helper.First(x, 4) {
				_ = v
			}
		}},
		"standard library": {"encoding/binary/binary.go", index, 0,
			func(kernel.Thread) { binary.LittleEndian.Uint32(make([]byte, len(x))) }},
	} {
		for _, pkg := range []string{"", "github.com/gouda-gpu/gouda/internal/cpu_test"} {
			l := cooperative(2, 40)
			l.Package = pkg
			f := run(l, c.kernel)
			if f == nil || f.File != c.file || f.Message != c.message || c.line != 0 && f.Line != c.line {
				t.Errorf("%s: got %+v, want %s:%d: %s", name, f, c.file, c.line, c.message)
			}
		}
	}
}

func TestFaultNamesItsThread(t *testing.T) {
	for _, l := range []cpu.Launch{solid, {Blocks: solid.Blocks, Threads: solid.Threads, Cooperative: true}} {
		f := run(l, func(t kernel.Thread) {
			if t.Global() == (kernel.Dim3{X: 14, Y: 1, Z: 6}) {
				panic("here")
			}
		})
		if f == nil || f.Block != (cpu.Dim3{X: 2, Z: 1}) || f.Thread != (cpu.Dim3{X: 4, Y: 1, Z: 2}) {
			t.Errorf("got %+v", f)
		}
	}
}

func TestFaultEndsAHugeGrid(t *testing.T) {
	if run(grid(1<<46, 64), func(kernel.Thread) { panic("stop") }) == nil {
		t.Error("no fault")
	}
}

func syncInHelper(t kernel.Thread) { t.SyncBlock() }

func TestDivergenceIsAFault(t *testing.T) {
	for name, k := range map[string]func(kernel.Thread){
		"barrier that some skip": func(t kernel.Thread) {
			if t.Warp() == 0 {
				t.SyncBlock()
			}
			t.SyncBlock()
		},
		"one helper from two places": func(t kernel.Thread) {
			if t.Lane() == 3 {
				syncInHelper(t)
			}
			syncInHelper(t)
		},
		"shuffle against barrier": func(t kernel.Thread) {
			if t.Lane() < 16 {
				kernel.Shuffle(t, 1, 0)
			}
			t.SyncBlock()
		},
		"shuffle against vote": func(t kernel.Thread) {
			if t.Lane() < 16 {
				kernel.Shuffle(t, 1, 0)
			}
			t.Any(true)
		},
	} {
		f := run(cooperative(3, 70), k)
		if f == nil || !strings.Contains(f.Message, "reached by only some") || f.File != "fault_test.go" {
			t.Errorf("%s: got %+v", name, f)
		}
	}
}

func TestBarrierInAReductionIsAFault(t *testing.T) {
	f := run(cooperative(1, 8), func(t kernel.Thread) {
		kernel.WarpReduce(t, 1, func(a, _ int) int { t.SyncBlock(); return a })
	})
	if f == nil || !strings.Contains(f.Message, "function of a reduction") {
		t.Errorf("got %+v", f)
	}
}

// faultWhilePolled has block 0 fault once block 1 has begun to wait for it.
func faultWhilePolled(t *testing.T, l cpu.Launch, poll func()) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(2))
	var polling atomic.Bool
	l.Polls = true
	f := run(l, func(t kernel.Thread) {
		if t.BlockIdx().X == 1 {
			polling.Store(true)
			poll()
			return
		}
		for !polling.Load() {
			runtime.Gosched()
		}
		panic("never signalled")
	})
	if f == nil || f.Message != "never signalled" {
		t.Errorf("got %+v", f)
	}
}

func TestFaultStopsAPoller(t *testing.T) {
	for _, l := range []cpu.Launch{grid(2, 1), cooperative(2, 1)} {
		var flag int32
		var unwound atomic.Bool
		faultWhilePolled(t, l, func() {
			defer unwound.Store(true)
			for kernel.AtomicLoad(&flag) == 0 {
			}
		})
		if !unwound.Load() {
			t.Error("the poller is still running")
		}
	}
}

func TestFaultLeavesBehindAPollerThatCannotBeStopped(t *testing.T) {
	release := make(chan struct{})
	defer close(release)
	faultWhilePolled(t, grid(2, 1), func() { <-release })
}

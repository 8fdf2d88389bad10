//go:build (linux || windows) && (amd64 || arm64) && !nogpu

package dl

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"time"
	"unsafe"
	"weak"
)

// This package calls runtime.cgocall with a trampoline of its own. These tests hold each thing that it
// so assumes, and that Go does not promise.

// A finder returns a function of testdata/library.c.
type finder func(symbol, params string) *Proc

// assume runs check, which says whether Go still does as described. A broken assumption may crash
// or hang, so check gets a process of its own, except under emulation, which cannot start one.
func assume(t *testing.T, description string, check func(finder) bool) {
	const variable = "GOUDA_TEST_CHILD"
	broken := fmt.Sprintf("%s breaks an assumption of internal/dl: that %s", runtime.Version(), description)
	path := build(t)
	if os.Getenv(variable) != "" || testing.Short() {
		l := driverAt(t, path)
		if !check(func(symbol, params string) *Proc { return &Proc{Library: l, Symbol: symbol, Params: params} }) {
			t.Error(broken)
		}
		return
	}
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	child := exec.CommandContext(ctx, os.Args[0], "-test.run=^"+t.Name()+"$")
	child.Env = append(os.Environ(), variable+"=1", "GOUDA_TEST_LIBRARY="+path)
	if out, err := child.CombinedOutput(); err != nil {
		t.Errorf("%s\n%v\n%s", broken, err, out)
	}
}

// call returns -1 if the function is missing.
func call(p *Proc, args unsafe.Pointer) int32 {
	result, err := p.Call(args)
	if err != nil {
		return -1
	}
	return result
}

func TestRuntimePassesOneArgumentAndReturnsAnInt(t *testing.T) {
	assume(t, "runtime.cgocall(f, p) calls f(p) by C's convention, and returns its int", func(proc finder) bool {
		x := int64(-123456789)
		return call(proc("echo", "i"), unsafe.Pointer(&x)) == -123456789
	})
}

func TestRuntimeLaysOutSlicesAsTheTrampolineReadsThem(t *testing.T) {
	assume(t, "a slice is its address and then its length", func(finder) bool {
		moves := make([]move, 3, 5)
		words := (*[2]uintptr)(unsafe.Pointer(&moves))
		return words[0] == uintptr(unsafe.Pointer(&moves[0])) && words[1] == 3
	})
}

func TestRuntimeGivesCALargeAlignedStack(t *testing.T) {
	assume(t, "C runs on the thread's own stack, aligned to 16 bytes", func(proc finder) bool {
		return onNewThreads(4, func() bool { return call(proc("use_stack", ""), nil) == 1 && call(proc("misalignment", ""), nil) == 0 })
	})
}

// onNewThreads calls check on n threads that are alive at once, and reports whether all said yes.
func onNewThreads(n int, check func() bool) bool {
	var checked, ended sync.WaitGroup
	var failed atomic.Bool
	checked.Add(n)
	for range n {
		ended.Go(func() {
			runtime.LockOSThread()
			defer runtime.UnlockOSThread()
			if !check() {
				failed.Store(true)
			}
			checked.Done()
			checked.Wait()
		})
	}
	ended.Wait()
	return !failed.Load()
}

// The driver keeps its current context in thread-local storage.
func TestRuntimeStartsThreadsThatCKnows(t *testing.T) {
	assume(t, "importing purego gives each of Go's threads its own thread-local storage in C", func(proc finder) bool {
		var seen sync.Map
		return onNewThreads(8, func() bool {
			first, err := proc("thread_identity", "").CallWide(nil)
			runtime.Gosched()
			second, _ := proc("thread_identity", "").CallWide(nil)
			_, shared := seen.LoadOrStore(first, true)
			return err == nil && first == second && !shared
		})
	})
}

// whileInC starts a goroutine that calls enter, which must call C's wait_and_increment with state.
// It calls meanwhile while C waits, and returns what enter does.
func whileInC(enter func(state *atomic.Int32) bool, meanwhile func()) bool {
	state, result := new(atomic.Int32), make(chan bool, 1)
	go func() { result <- enter(state) }()
	for state.Load() != 1 && len(result) == 0 {
		time.Sleep(time.Millisecond)
	}
	meanwhile()
	state.Store(2)
	return <-result
}

type waitArgs struct {
	state *atomic.Int32
	cell  *int32
}

func collect() {
	for range 4 {
		runtime.GC()
	}
}

func TestRuntimeGoesOnWhileCWaits(t *testing.T) {
	assume(t, "a goroutine in C holds up neither other goroutines nor the collector", func(proc finder) bool {
		defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
		return whileInC(func(state *atomic.Int32) bool {
			return call(proc("wait_and_increment", "i i"), unsafe.Pointer(&waitArgs{state, new(int32)})) == 1
		}, collect)
	})
}

func TestRuntimeLeavesAStackInPlaceWhileCUsesIt(t *testing.T) {
	assume(t, "the collector does not shrink the stack of a goroutine that is in C", func(proc finder) bool {
		return whileInC(func(state *atomic.Int32) bool {
			atDepth(10_000, func() {}) // a large stack that is now nearly empty
			cell := int32(41)
			call(proc("wait_and_increment", "i i"), unsafe.Pointer(&waitArgs{state, &cell}))
			return cell == 42
		}, collect)
	})
}

func TestRuntimeKeepsArgumentsAliveWhileCUsesThem(t *testing.T) {
	assume(t, "runtime.cgocall keeps alive, and in place, all that its argument leads to", func(proc finder) bool {
		var cell weak.Pointer[[8]int32]
		var address uintptr
		kept := false
		return whileInC(func(state *atomic.Int32) bool {
			memory := &[8]int32{41}
			cell, address = weak.Make(memory), uintptr(unsafe.Pointer(memory))
			state.Store(0) // for the race detector, which does not see C's store
			return call(proc("wait_and_increment", "i i"), unsafe.Pointer(&waitArgs{state, &memory[0]})) == 42
		}, func() {
			collect()
			kept = uintptr(unsafe.Pointer(cell.Value())) == address
		}) && kept
	})
}

func TestRuntimeTakesCallbacksOnCsOwnThreads(t *testing.T) {
	assume(t, "a thread that C started can call back into Go, as the driver does for host functions", func(proc finder) bool {
		var ran atomic.Bool
		var args struct{ function, key uintptr }
		args.function, args.key = NewCallback(func() { atDepth(1000, runtime.GC); ran.Store(true) })
		defer FreeCallback(args.key)
		return call(proc("call_back_on_new_thread", "i i"), unsafe.Pointer(&args)) == 0 && ran.Load()
	})
}

func TestRuntimeReturnsToCAfterACallbackMovesTheStack(t *testing.T) {
	assume(t, "Escape puts a result on the heap, where a callback that moves the stack leaves it", func(proc finder) bool {
		return onNewThreads(1, func() bool {
			var args struct{ function, key uintptr }
			args.function, args.key = NewCallback(func() { atDepth(10_000, func() {}) })
			defer FreeCallback(args.key)
			result, err := proc("call_back_wide", "i i").CallWide(unsafe.Pointer(&args))
			return err == nil && result == 7<<32
		})
	})
}

//go:noinline
func atDepth(n int, f func()) {
	if n == 0 {
		f()
		return
	}
	atDepth(n-1, f)
}

func TestCompilerLeavesArgumentsOnTheStack(t *testing.T) {
	assume(t, "go:noescape and hide keep a call's arguments off the heap", func(proc finder) bool {
		p := proc("cuDriverGetVersion", "i")
		return testing.AllocsPerRun(100, func() { version(p) }) == 0
	})
}

// Some depth makes the stack grow at each point on the way into the call, and the collector shrinks
// stacks meanwhile.
func TestRuntimeUpdatesArgumentsWhenTheStackMoves(t *testing.T) {
	assume(t, "pointers among the arguments follow the stack until the trampoline reads them", func(proc finder) bool {
		var group sync.WaitGroup
		var wroteElsewhere atomic.Bool
		for depth := range 1000 {
			group.Go(func() {
				p := proc("cuDriverGetVersion", "i")
				if depth%2 == 0 {
					version(p)
				}
				for range 3 {
					atDepth(depth, func() {
						if version(p) != 13000 {
							wroteElsewhere.Store(true)
						}
					})
					runtime.Gosched()
				}
			})
			if depth%100 == 0 {
				group.Go(runtime.GC)
			}
		}
		group.Wait()
		return !wroteElsewhere.Load()
	})
}

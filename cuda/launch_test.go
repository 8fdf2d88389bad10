package cuda_test

//go:generate go tool gouda gen

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/internal/test/devtest"
	"github.com/gouda-gpu/gouda/kernel"
)

//gouda:kernel
func increment(t kernel.Thread, x []int32) {
	for i := range t.Range(len(x)) {
		x[i]++
	}
}

// poke adds 1 to x[i], from the last thread of the grid.
//
//gouda:kernel
func poke(t kernel.Thread, x []int32, i int) {
	if t.Global().X == t.GridDim().X*t.BlockDim().X-1 {
		x[i]++
	}
}

// lastShared passes a value through the end of the block's shared memory.
//
//gouda:kernel
func lastShared(t kernel.Thread, out []int32) {
	fixed := kernel.Shared[[256]int32](t)
	dynamic := kernel.SharedSlice[int32](t)
	if t.ThreadIdx().X == 0 {
		fixed[len(out)] = int32(len(dynamic))
		dynamic[len(dynamic)-1] = 1
	}
	t.SyncBlock()
	if t.ThreadIdx().X == 1 {
		out[0] = fixed[len(out)] * dynamic[len(dynamic)-1]
	}
}

//gouda:kernel
func say(t kernel.Thread, n int) {
	if t.Global().X == 0 {
		println("said", n)
	}
}

type quad struct{ a, b, c, d complex128 }

func loadQuad(x []complex128) quad { return quad{x[0], x[1], x[2], x[3]} }

func (q quad) plus(r quad) quad { return quad{q.a + r.b, q.b + r.c, q.c + r.d, q.d + r.a} }

// crowd keeps 96 registers' worth of values alive.
//
//gouda:kernel
func crowd(t kernel.Thread, x []complex128, rounds int, out []complex128) {
	x = x[t.Global().X:]
	a, b, c, d, e, f := loadQuad(x), loadQuad(x[4:]), loadQuad(x[8:]), loadQuad(x[12:]), loadQuad(x[16:]), loadQuad(x[20:])
	for range rounds {
		a, b, c, d, e, f = a.plus(b), b.plus(c), c.plus(d), d.plus(e), e.plus(f), f.plus(a)
	}
	out[t.Global().X] = a.a
}

var oneThread = cuda.Grid{Blocks: cuda.Dim3{X: 1}, Threads: cuda.Dim3{X: 1}}

func outOfRange(t *testing.T, err error, index int) cuda.Fault {
	t.Helper()
	var fault *cuda.Fault
	if want := fmt.Sprintf("index out of range [%d] with length 1", index); !errors.As(err, &fault) || fault.Message != want {
		t.Fatalf("got %v, want the fault %q", err, want)
	}
	return *fault
}

func TestFirstFaultIsKeptAndTheNextLaunchWorks(t *testing.T) {
	devtest.Each(t, func(t *testing.T, dev *cuda.Device) {
		s := dev.Stream()
		x := try(cuda.Make[int32](s, 1)).must(t)
		for round := range 3 {
			ok(t, errors.Join(launchPoke(s, cuda.Over(512), x, 5+round), launchPoke(s, oneThread, x, 99), s.Call(fail), launchPoke(s, oneThread, x, 0)))
			outOfRange(t, try(x.Get(s, 0)).err, 5+round)
			fault := outOfRange(t, s.Recover(), 5+round)
			if !strings.HasPrefix(fault.Error(), "kernel poke: launch_test.go:28: index") || fault.Block != (cuda.Dim3{X: 1}) || fault.Thread != (cuda.Dim3{X: 255}) {
				t.Errorf("got %#v", fault)
			}
		}
		holds(t, s, x, []int32{3})

		// A stream that is made after one closed with a fault starts clean, and can fault.
		for round := range 2 {
			s := try(dev.NewStream()).must(t)
			ok(t, errors.Join(s.Sync(), launchPoke(s, oneThread, x, 7+round)))
			outOfRange(t, s.Close(), 7+round)
		}
	})
}

func TestGraphsFaultGoesToTheLaunchingStream(t *testing.T) {
	devtest.Each(t, func(t *testing.T, dev *cuda.Device) {
		a, b := dev.Stream(), try(dev.NewStream()).must(t)
		x := try(cuda.Make[int32](a, 1)).must(t)
		g := try(dev.Record(func(s *cuda.Stream) error { return launchPoke(try(s.Fork()).must(t), oneThread, x, 5) })).must(t)
		for _, s := range []*cuda.Stream{a, a, b, a} {
			ok(t, g.Launch(s))
			outOfRange(t, s.Recover(), 5)
			ok(t, dev.Sync())
		}
		ok(t, errors.Join(g.Launch(a), g.Launch(b)))
		outOfRange(t, b.Recover(), 5)
		outOfRange(t, a.Recover(), 5)

		ok(t, errors.Join(g.Launch(a), launchPoke(a, oneThread, x, 6)))
		outOfRange(t, a.Recover(), 5)
		ok(t, errors.Join(launchPoke(a, oneThread, x, 6), g.Launch(a)))
		outOfRange(t, a.Recover(), 6)
		ok(t, errors.Join(g.Launch(a), g.Close()))
		outOfRange(t, a.Recover(), 5)
	})
}

func TestGridLimitsAreNamedBeforeTheLaunch(t *testing.T) {
	devtest.Each(t, func(t *testing.T, dev *cuda.Device) {
		s, one := dev.Stream(), cuda.Dim3{X: 1}
		x := try(cuda.Make[int32](s, 1)).must(t)
		for phrase, g := range map[string]cuda.Grid{
			"Threads.X is 1025, and the limit is 1024": {Blocks: one, Threads: cuda.Dim3{X: 1025}},
			"Threads.Z is 65, and the limit is 64":     {Blocks: one, Threads: cuda.Dim3{X: 1, Z: 65}},
			"1056 threads, and the limit is 1024":      {Blocks: one, Threads: cuda.Dim3{X: 33, Y: 32}},
			"the limit is 65535":                       {Blocks: cuda.Dim3{X: 1, Y: 65536}, Threads: one},
			"the limit is 2147483647":                  {Blocks: cuda.Dim3{X: 1 << 32}, Threads: one},
			fmt.Sprint(dev.Info().MaxSharedBytes):      {Blocks: one, Threads: one, SharedBytes: 1 << 32},
			"no threads":                               {Blocks: one},
			"negative":                                 cuda.Over(-1),
			"negative size":                            {Threads: one, SharedBytes: -1},
		} {
			refused(t, launchPoke(s, g, x, 0), cuda.ErrInvalid, "poke", phrase)
		}
		ok(t, launchPoke(s, cuda.Grid{}, x, 0))
		holds(t, s, x, []int32{0})
		// A Range skips no element, even on a grid with no blocks.
		ok(t, errors.Join(launchIncrement(s, cuda.Over(0), x), launchIncrement(s, dev.FullGrid(), x)))
		holds(t, s, x, []int32{2})
	})
}

func TestAllSharedMemoryNeedsNoExtraCall(t *testing.T) {
	devtest.Each(t, func(t *testing.T, dev *cuda.Device) {
		s, most := dev.Stream(), dev.Info().MaxSharedBytes-1024
		out := try(cuda.Make[int32](s, 1)).must(t)
		launch := func(bytes int) error {
			return launchLastShared(s, cuda.Grid{Blocks: cuda.Dim3{X: 1}, Threads: cuda.Dim3{X: 2}, SharedBytes: bytes}, out)
		}
		for _, bytes := range []int{47 << 10, 48 << 10, most} {
			ok(t, launch(bytes))
			holds(t, s, out, []int32{int32(bytes / 4)})
		}
		refused(t, launch(most+1), cuda.ErrInvalid, fmt.Sprint(dev.Info().MaxSharedBytes))
	})
}

func TestLargestBlockRunsWhateverTheRegisters(t *testing.T) {
	devtest.Each(t, func(t *testing.T, dev *cuda.Device) {
		const n = 1024
		s := dev.Stream()
		x, out := try(cuda.Upload(s, repeat(1+1i, n+24))).must(t), try(cuda.Make[complex128](s, n)).must(t)
		inBlocksOf := func(threads int) func(*cuda.Stream) error {
			return func(s *cuda.Stream) error {
				return launchCrowd(s, cuda.Cover(cuda.Dim3{X: n}, cuda.Dim3{X: threads}), x, 3, out)
			}
		}
		ok(t, inBlocksOf(n)(s))
		holds(t, s, out, repeat(8+8i, n))
		if dev.IsGPU() && !devtest.Simulated(dev) {
			if info := try(try(dev.FunctionOf(inBlocksOf(32))).must(t).Info()).must(t); info.MaxThreadsPerBlock >= n {
				t.Errorf("the kernel needs too few registers for this test: %+v", info)
			}
		}
	})
}

func TestLinesArePrintedOnceAndInOrder(t *testing.T) {
	dev := devtest.GPU(t)
	s := dev.Stream()
	got := stderrOf(t, func() {
		g := try(dev.Record(func(s *cuda.Stream) error { return launchSay(s, cuda.Over(1), 2) })).must(t)
		ok(t, errors.Join(launchSay(s, cuda.Over(1), 1), g.Launch(s), g.Launch(s), launchSay(s, cuda.Over(1), 3), s.Sync()))
	})
	if want := "said 1\nsaid 2\nsaid 2\nsaid 3\n"; got != want {
		t.Errorf("printed %q, want %q", got, want)
	}
}

func TestGoKernelsTellTheirNeeds(t *testing.T) {
	dev := devtest.GPU(t)
	x := try(cuda.Make[int32](dev.Stream(), 1)).must(t)
	f := try(dev.FunctionOf(func(s *cuda.Stream) error { return launchLastShared(s, cuda.Over(1), x) })).must(t)
	if info := try(f.Info()).must(t); info.Name != "lastShared" || info.SharedBytes != 1024 || info.Registers < 1 {
		t.Errorf("got %+v", info)
	}
	if few, many := try(f.Occupancy(1024, 0)).must(t), try(f.Occupancy(128, 0)).must(t); few < 1 || many <= few {
		t.Errorf("%d large blocks fit, and %d small", few, many)
	}
	refused(t, f.Launch(dev.Stream(), cuda.Over(1), x), cuda.ErrInvalid, "launcher")
	refused(t, try(dev.FunctionOf(func(*cuda.Stream) error { return nil })).err, cuda.ErrInvalid, "no Go kernel")
	holds(t, dev.Stream(), x, []int32{0})
}

func TestLaunchAndWaitDoNotAllocate(t *testing.T) {
	dev := devtest.RealGPU(t)
	s := dev.Stream()
	x := try(cuda.Make[int32](s, 1)).must(t)
	allocations := testing.AllocsPerRun(100, func() {
		if launchIncrement(s, cuda.Over(1), x) != nil || launchPoke(s, oneThread, x, 0) != nil || s.Sync() != nil {
			t.Error("a call failed")
		}
	})
	if allocations != 0 {
		t.Errorf("%v allocations for each round", allocations)
	}
}

// advance uses the next element of x, until there are none left.
//
//gouda:kernel
func advance(t kernel.Thread, index, x []int32) {
	x[index[0]]++
	index[0]++
}

// deep needs a stack of 16 KiB.
//
//gouda:kernel
func deep(t kernel.Thread, x []int32) {
	var local [4096]int32
	for i := range local {
		local[(i+int(x[0]))%len(local)] = int32(i)
	}
	x[0] = local[int(x[0])%len(local)] + x[0]
}

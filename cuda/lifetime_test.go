package cuda_test

import (
	"errors"
	"flag"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/internal/test/devtest"
)

func TestUseAfterFreeIsAnError(t *testing.T) {
	devtest.Each(t, func(t *testing.T, dev *cuda.Device) {
		s := dev.Stream()
		b, other := try(cuda.Make[int32](s, 8)).must(t), try(cuda.Make[int32](s, 8)).must(t)
		ok(t, b.Slice(2, 3).Free())
		for _, err := range []error{
			b.Free(),
			b.Fill(s, 1),
			b.Slice(0, 0).Fill(s, 1),
			b.CopyFrom(s, count(8)),
			b.CopyTo(s, count(8)),
			cuda.Copy(s, other, b),
			cuda.Copy(s, b, other),
			try(cuda.Download(s, b)).err,
			try(b.Get(s, 0)).err,
		} {
			refused(t, err, cuda.ErrClosed, "freed")
		}
		ok(t, other.Free())
		if usage := dev.Usage(); usage != (cuda.Usage{}) {
			t.Errorf("the refused calls left %+v", usage)
		}
	})
}

// scribble overwrites whatever memory the pool would hand out next.
func scribble(t *testing.T, s *cuda.Stream, n int) {
	t.Helper()
	for range 4 {
		ok(t, try(cuda.Make[int32](s, n)).must(t).Fill(s, -1))
	}
	ok(t, s.Sync())
}

func TestMemoryOutlastsTheWorkThatUsesIt(t *testing.T) {
	const n = 1 << 16
	for name, lose := range map[string]func(cuda.Buffer[int32]) error{
		"freed":     cuda.Buffer[int32].Free,
		"forgotten": func(cuda.Buffer[int32]) error { return nil },
	} {
		t.Run(name, func(t *testing.T) {
			devtest.Each(t, func(t *testing.T, dev *cuda.Device) {
				home, user := dev.Stream(), try(dev.NewStream()).must(t)
				src, dst := try(cuda.Upload(home, count(n))).must(t), try(cuda.Make[int32](home, n)).must(t)
				before := dev.Usage().Objects
				resume := stall(t, user)
				ok(t, cuda.Copy(user, dst, src))
				ok(t, lose(src))
				eventually(t, "the buffer's release", func() bool { runtime.GC(); return dev.Usage().Objects < before })
				scribble(t, home, n)
				resume()
				holds(t, user, dst, count(n))
			})
		})
	}
}

func TestBufferOutlastsItsStream(t *testing.T) {
	devtest.Each(t, func(t *testing.T, dev *cuda.Device) {
		s := try(dev.NewStream()).must(t)
		a, b := try(cuda.Upload(s, count(9))).must(t), try(cuda.Upload(s, count(9))).must(t)
		ok(t, s.Close())
		holds(t, dev.Stream(), a, count(9))
		ok(t, a.Free())
		ok(t, b.Free())
	})
}

func TestFirstUseOnAnotherStreamWaitsForUpload(t *testing.T) {
	devtest.Each(t, func(t *testing.T, dev *cuda.Device) {
		home, other := dev.Stream(), try(dev.NewStream()).must(t)
		dst := try(cuda.Make[int32](other, 200)).must(t)
		resume := stall(t, home)
		first, second := try(cuda.Upload(home, count(100))).must(t), try(cuda.Make[int32](home, 100)).must(t)
		ok(t, cuda.Copy(other, dst.Slice(0, 100), first))
		ok(t, cuda.Copy(other, dst.Slice(100, 200), second))
		time.AfterFunc(10*time.Millisecond, resume)
		holds(t, other, dst, append(count(100), make([]int32, 100)...))
	})
}

func TestFirstUseOnAnotherStreamWaitsForNothingLater(t *testing.T) {
	devtest.Each(t, func(t *testing.T, dev *cuda.Device) {
		home, other := dev.Stream(), try(dev.NewStream()).must(t)
		b := try(cuda.Upload(home, count(100))).must(t)
		resume := stall(t, home)
		holds(t, other, b, count(100))
		resume()
		ok(t, home.Sync())
	})
}

func TestForgottenBuffersDoNotPileUp(t *testing.T) {
	dev := devtest.RealGPU(t)
	const size = 64 << 20
	s, memory := dev.Stream(), dev.Info().Memory
	for range 2 * memory / size {
		try(cuda.Make[byte](s, size)).must(t)
		ok(t, s.Sync())
	}
	peak := try(dev.PoolStats()).must(t).PeakUsed
	t.Logf("%d MiB were forgotten, and at most %d MiB held", 2*memory>>20, peak>>20)
	if peak > max(memory/2, 8<<30) {
		t.Error("that is too much")
	}
}

var big = flag.Bool("big", false, "also run out of memory, which takes all that the GPU has")

func TestRunningOutOfGPUMemory(t *testing.T) {
	if !*big {
		t.Skip("needs -big")
	}
	dev := devtest.RealGPU(t)
	s, size := dev.Stream(), try(dev.AvailableMemory()).must(t)/10*6
	for range 3 {
		try(cuda.Make[byte](s, size)).must(t) // there is room only if the last one is collected
	}
	kept := try(cuda.Make[byte](s, size)).must(t)
	refused(t, try(cuda.Make[byte](s, size)).err, cuda.ErrOutOfMemory)
	holds(t, s, kept.Slice(size-1, size), []byte{0})
}

func TestUsageCountsWhatIsHeld(t *testing.T) {
	devtest.Each(t, func(t *testing.T, dev *cuda.Device) {
		want := func(bytes, objects int) {
			t.Helper()
			if got := dev.Usage(); got != (cuda.Usage{Bytes: bytes, Objects: objects}) {
				t.Errorf("usage is %+v, want %d bytes in %d objects", got, bytes, objects)
			}
		}
		want(0, 0)
		s, e := try(dev.NewStream()).must(t), try(dev.NewEvent()).must(t)
		b := try(cuda.Make[int32](s, 100)).must(t)
		g := try(dev.Record(func(s *cuda.Stream) error { return b.Fill(s, 1) })).must(t)
		want(400, 4)
		ok(t, b.Free())
		want(400, 4)
		ok(t, g.Close())
		want(0, 2)
		ok(t, errors.Join(s.Close(), e.Close()))
		want(0, 0)
	})
}

func TestPoolKeepsFreedMemoryUntilTrimmed(t *testing.T) {
	devtest.Each(t, func(t *testing.T, dev *cuda.Device) {
		const size = 8 << 20
		s := dev.Stream()
		b := try(cuda.Make[byte](s, size)).must(t)
		ok(t, s.Sync())
		if stats := try(dev.PoolStats()).must(t); stats.Used != size || stats.Reserved < size {
			t.Errorf("with a buffer of %d bytes: %+v", size, stats)
		}
		if free := try(dev.AvailableMemory()).must(t); free <= 0 || free > dev.Info().Memory-size {
			t.Errorf("%d bytes of %d are free", free, dev.Info().Memory)
		}
		ok(t, b.Free())
		ok(t, s.Sync())
		if stats := try(dev.PoolStats()).must(t); stats.Used != 0 || stats.PeakUsed != size || dev.IsGPU() && stats.Reserved < size {
			t.Errorf("after Free: %+v", stats)
		}
		ok(t, dev.TrimPool(0))
		if stats := try(dev.PoolStats()).must(t); stats.Reserved != 0 {
			t.Errorf("after TrimPool: %+v", stats)
		}
		refused(t, dev.TrimPool(-1), cuda.ErrInvalid)
	})
}

// stderrOf returns what f writes to standard error.
func stderrOf(t *testing.T, f func()) string {
	t.Helper()
	file := try(os.Create(filepath.Join(t.TempDir(), "stderr"))).must(t)
	defer file.Close()
	defer func(previous *os.File) { os.Stderr = previous }(os.Stderr)
	os.Stderr = file
	f()
	return string(try(os.ReadFile(file.Name())).must(t))
}

func leakBuffers(t *testing.T, s *cuda.Stream) {
	for range 3 {
		try(cuda.Make[int32](s, 25)).must(t)
	}
}

func TestCloseListsLeaksWhenAsked(t *testing.T) {
	devtest.Each(t, func(t *testing.T, dev *cuda.Device) {
		report := func() string {
			leaky := reopen(t, dev)
			leakBuffers(t, leaky.Stream())
			runtime.GC() // what the collector frees was a leak too
			try(leaky.NewStream()).must(t)
			ok(t, try(cuda.Make[int32](leaky.Stream(), 1000)).must(t).Free())
			return stderrOf(t, func() { ok(t, leaky.Close()) })
		}
		t.Setenv("GOUDA_LEAKS", "")
		if text := report(); text != "" {
			t.Errorf("unasked, Close printed %q", text)
		}
		t.Setenv("GOUDA_LEAKS", "1")
		text := report()
		for _, phrase := range []string{"3 x buffer of 100 bytes", "1 x stream", "lifetime_test.go:", "leakBuffers"} {
			if !strings.Contains(text, phrase) || strings.Contains(text, "4000 bytes") {
				t.Errorf("the report should name %q, and no freed buffer:\n%s", phrase, text)
			}
		}
	})
}

func TestCloseWaitsAndThenRefusesEverything(t *testing.T) {
	devtest.Each(t, func(t *testing.T, dev *cuda.Device) {
		dev = reopen(t, dev)
		s, e := try(dev.NewStream()).must(t), try(dev.NewEvent()).must(t)
		b := try(cuda.Make[int32](s, 8)).must(t)
		fill := func(s *cuda.Stream) error { return b.Fill(s, 1) }
		g := try(dev.Record(fill)).must(t)
		ran := false
		time.AfterFunc(10*time.Millisecond, stall(t, s))
		ok(t, s.Call(func() error { ran = true; return nil }))
		ok(t, dev.Close())
		if !ran || dev.Usage() != (cuda.Usage{}) {
			t.Errorf("after Close, the work ran: %t; usage: %+v", ran, dev.Usage())
		}
		for _, err := range []error{
			fill(s), fill(dev.Stream()), b.Free(), s.Sync(), s.Err(), g.Launch(s), e.Record(s), e.Sync(), dev.Sync(),
			try(cuda.Make[int32](s, 0)).err, try(dev.NewStream()).err, try(dev.NamedStream("a")).err,
			try(dev.NewEvent()).err, try(dev.Record(fill)).err, try(dev.AvailableMemory()).err, try(s.Fork()).err,
		} {
			refused(t, err, cuda.ErrClosed)
		}
		ok(t, errors.Join(dev.Close(), s.Close(), g.Close(), e.Close()))
	})
}

func TestCloseRacesWithEverything(t *testing.T) {
	devtest.Each(t, func(t *testing.T, dev *cuda.Device) {
		for round := range 20 {
			dev := reopen(t, dev)
			s := try(dev.NewStream()).must(t)
			shared := try(cuda.Make[int32](s, 1<<15)).must(t)
			fill := func(s *cuda.Stream) error { return shared.Fill(s, 1) }
			g := try(dev.Record(fill)).must(t)
			var group sync.WaitGroup
			for _, step := range []func() error{
				func() error { return errors.Join(fill(s), s.Sync()) },
				func() error { return errors.Join(g.Launch(s), s.Sync()) },
				func() error { return errors.Join(shared.CopyFrom(s, make([]int32, shared.Len())), s.Sync()) },
				func() error { return try(cuda.Download(s, shared)).err },
				func() error { return try(shared.Get(s, 0)).err },
				func() error { b, err := cuda.Make[int32](s, 10); return errors.Join(err, b.Free(), s.Sync()) },
				func() error { g, err := dev.Record(fill); return errors.Join(err, g.Close()) },
				func() error { branch, err := s.Fork(); return errors.Join(err, branch.Close()) },
			} {
				group.Go(func() {
					err := step()
					for ; err == nil; err = step() {
						runtime.Gosched()
					}
					refused(t, err, cuda.ErrClosed)
				})
			}
			time.Sleep(time.Duration(round) * 200 * time.Microsecond)
			for _, end := range []func() error{shared.Free, s.Close, g.Close}[round%4:] {
				group.Go(func() {
					if err := end(); err != nil {
						refused(t, err, cuda.ErrClosed)
					}
				})
			}
			ok(t, dev.Close())
			group.Wait()
		}
	})
}

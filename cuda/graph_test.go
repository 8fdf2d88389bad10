package cuda_test

import (
	"errors"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/driver"
	"github.com/gouda-gpu/gouda/internal/test/devtest"
)

func TestRecordRunsNothingAndLaunchRunsAll(t *testing.T) {
	devtest.Each(t, func(t *testing.T, dev *cuda.Device) {
		s := dev.Stream()
		b := try(cuda.Upload(s, []float64{1, 2, 3, 4, 5, 6})).must(t)
		var made cuda.Buffer[float64]
		var calls atomic.Int32
		g := try(dev.Record(func(s *cuda.Stream) (err error) {
			made, err = cuda.Make[float64](s, 6)
			return errors.Join(err,
				cuda.Copy(s, made.Slice(0, 3), b.Slice(0, 3)),
				b.Fill(s, 0.5),
				s.Call(func() error { calls.Add(1); return nil }))
		})).must(t)
		holds(t, s, b, []float64{1, 2, 3, 4, 5, 6})
		ok(t, g.Launch(s))
		holds(t, s, made, []float64{1, 2, 3, 0, 0, 0})
		ok(t, made.Fill(s, 9))
		ok(t, g.Launch(s))
		holds(t, s, made, []float64{0.5, 0.5, 0.5, 0, 0, 0})
		if calls.Load() != 2 {
			t.Errorf("the host function ran %d times in 2 launches", calls.Load())
		}
		ok(t, errors.Join(g.Close(), g.Close()))
		refused(t, g.Launch(s), cuda.ErrClosed, "graph")
	})
}

func TestEmptyGraphLaunches(t *testing.T) {
	devtest.Each(t, func(t *testing.T, dev *cuda.Device) {
		g := try(dev.Record(func(*cuda.Stream) error { return nil })).must(t)
		ok(t, errors.Join(g.Launch(dev.Stream()), dev.Stream().Sync()))
		refused(t, g.Launch(reopen(t, dev).Stream()), cuda.ErrInvalid, "another Device")
	})
}

func TestWhatCannotBeRecordedIsRefusedAndSpoilsNothing(t *testing.T) {
	devtest.Each(t, func(t *testing.T, dev *cuda.Device) {
		outside, e := dev.Stream(), try(dev.NewEvent()).must(t)
		b := try(cuda.Make[int32](outside, 2)).must(t)
		inner := try(dev.Record(func(*cuda.Stream) error { return nil })).must(t)
		var escaped *cuda.Stream
		g := try(dev.Record(func(s *cuda.Stream) error {
			for _, err := range []error{
				s.Sync(), s.SyncContext(t.Context()), try(s.Done()).err, s.Close(), s.WaitFor(outside), outside.WaitFor(s),
				b.CopyFrom(s, count(2)), b.CopyTo(s, count(2)), try(b.Get(s, 0)).err,
				try(cuda.Upload(s, count(2))).err, try(cuda.Download(s, b)).err,
				e.Record(s), s.WaitEvent(e), inner.Launch(s),
			} {
				refused(t, err, errors.ErrUnsupported, "graph")
			}
			escaped = s
			return errors.Join(s.Err(), dev.Sync(), b.Fill(s, 3))
		})).must(t)
		refused(t, b.Fill(escaped, 4), cuda.ErrClosed, "recording has ended")
		ok(t, g.Launch(outside))
		holds(t, outside, b, []int32{3, 3})
	})
}

func TestFailedRecordingHoldsNothing(t *testing.T) {
	devtest.Each(t, func(t *testing.T, dev *cuda.Device) {
		b := try(cuda.Make[int32](dev.Stream(), 2)).must(t)
		start := func(s *cuda.Stream) { ok(t, b.Fill(try(s.Fork()).must(t), 1)) }
		refused(t, try(dev.Record(func(s *cuda.Stream) error { start(s); return errHost })).err, errHost)
		func() {
			defer func() {
				if recover() != "in f" {
					t.Error("the panic did not reach the caller")
				}
			}()
			_, _ = dev.Record(func(s *cuda.Stream) error { start(s); panic("in f") })
		}()
		holds(t, dev.Stream(), b, []int32{0, 0})
		if ok(t, b.Free()); dev.Usage() != (cuda.Usage{}) {
			t.Errorf("the device holds %+v", dev.Usage())
		}
		refused(t, try(dev.Record(nil)).err, cuda.ErrInvalid)

		closing := reopen(t, dev)
		refused(t, try(closing.Record(func(*cuda.Stream) error { return closing.Close() })).err, cuda.ErrClosed)
	})
}

func TestGraphKeepsItsBuffersUntilItsLastLaunchEnds(t *testing.T) {
	devtest.Each(t, func(t *testing.T, dev *cuda.Device) {
		const n = 1000
		home, s := dev.Stream(), try(dev.NewStream()).must(t)
		dst := try(cuda.Make[int32](home, 2*n)).must(t)
		freed := try(cuda.Upload(home, count(n))).must(t)
		g := try(dev.Record(func(s *cuda.Stream) error {
			forgotten := try(cuda.Upload(home, count(n))).must(t)
			return errors.Join(cuda.Copy(s, dst.Slice(0, n), freed), cuda.Copy(s, dst.Slice(n, 2*n), forgotten), freed.Free())
		})).must(t)
		runtime.GC()
		scribble(t, home, n)
		resume := stall(t, s)
		ok(t, errors.Join(g.Launch(s), g.Close()))
		scribble(t, home, n)
		resume()
		holds(t, s, dst, append(count(n), count(n)...))
	})
}

func TestBranchesForkAndJoin(t *testing.T) {
	devtest.Each(t, func(t *testing.T, dev *cuda.Device) {
		const n = 1 << 18
		s := dev.Stream()
		buffer := func() cuda.Buffer[int32] { return try(cuda.Make[int32](s, n)).must(t) }
		root, left, right, joined, unjoined := buffer(), buffer(), buffer(), buffer(), buffer()
		g := try(dev.Record(func(s *cuda.Stream) error {
			ok(t, root.Fill(s, 1))
			branch, loose := try(s.Fork()).must(t), try(s.Fork()).must(t)
			defer branch.Close()
			return errors.Join(
				cuda.Copy(branch, left, root),
				right.Fill(s, 2),
				cuda.Copy(loose, unjoined, root),
				s.WaitFor(branch),
				cuda.Copy(s, joined, left))
		})).must(t)
		ok(t, g.Launch(s))
		holds(t, s, unjoined, repeat[int32](1, n))
		holds(t, s, joined, repeat[int32](1, n))
		holds(t, s, right, repeat[int32](2, n))
	})
}

func TestLaunchesOfAGraphNeverOverlapAndEachStreamGetsItsError(t *testing.T) {
	devtest.Each(t, func(t *testing.T, dev *cuda.Device) {
		streams := []*cuda.Stream{dev.Stream(), try(dev.NewStream()).must(t), try(dev.NewStream()).must(t)}
		var runs atomic.Int32
		g := try(dev.Record(func(s *cuda.Stream) error {
			return s.Call(func() error {
				if runs.Add(1) == 3 {
					return errHost
				}
				return nil
			})
		})).must(t)
		resume := stall(t, streams[0])
		ok(t, errors.Join(g.Launch(streams[0]), g.Launch(streams[0]), g.Launch(streams[1]), g.Launch(streams[2])))
		staysBusy(t, streams[2])
		resume()
		ok(t, errors.Join(streams[2].Sync(), streams[0].Sync()))
		refused(t, streams[1].Recover(), errHost)
	})
}

func TestOtherGoroutinesLeaveARecordingWhole(t *testing.T) {
	devtest.Each(t, func(t *testing.T, dev *cuda.Device) {
		const n = 20
		b := try(cuda.Make[int32](dev.Stream(), n)).must(t)
		g := try(dev.Record(func(s *cuda.Stream) error {
			var group sync.WaitGroup
			for i := range n {
				group.Go(func() {
					other, err := dev.NewStream()
					_, uploadErr := cuda.Upload(other, count(1<<15))
					err = errors.Join(err, uploadErr, b.Slice(i, i+1).Fill(s, int32(i)), other.Close(), dev.Sync())
					if err != nil {
						t.Error(err)
					}
				})
			}
			group.Wait()
			eventually(t, "a cleanup", func() bool { runtime.GC(); return dev.Usage().Objects == 1 })
			return errors.Join(dev.TrimPool(0), reopen(t, dev).Close())
		})).must(t)
		ok(t, g.Launch(dev.Stream()))
		holds(t, dev.Stream(), b, count(n))
	})
}

func TestMemoryMadeInARecordingIsZeroBeforeAnyLaunch(t *testing.T) {
	devtest.Each(t, func(t *testing.T, dev *cuda.Device) {
		const n = 1024
		s := dev.Stream()
		for name, allocate := range map[string]func(*cuda.Stream) cuda.Buffer[int32]{
			"Make": func(s *cuda.Stream) cuda.Buffer[int32] { return try(cuda.Make[int32](s, n)).must(t) },
			"Make in a branch": func(s *cuda.Stream) cuda.Buffer[int32] {
				return try(cuda.Make[int32](try(s.Fork()).must(t), n)).must(t)
			},
			"MakePitched": func(s *cuda.Stream) cuda.Buffer[int32] {
				return try(cuda.MakePitched[int32](s, cuda.Dim3{X: n / 2, Y: 2})).must(t).Buffer()
			},
		} {
			t.Run(name, func(t *testing.T) {
				ok(t, errors.Join(try(cuda.Upload(s, repeat[int32](7, n))).must(t).Free(), s.Sync()))
				var made cuda.Buffer[int32]
				try(dev.Record(func(s *cuda.Stream) error { made = allocate(s); return nil })).must(t)
				holds(t, s, made, make([]int32, n))
			})
		}
	})
}

func TestAGraphOutlivesChangesToTheContext(t *testing.T) {
	dev := devtest.GPU(t)
	s, other := dev.Stream(), reopen(t, dev)
	setLimit := func(which cuda.Limit, values ...int) func(int) error {
		before := try(dev.Limit(which)).must(t)
		t.Cleanup(func() { ok(t, dev.SetLimit(which, before)) })
		return func(round int) error { return other.SetLimit(which, values[round%len(values)]) }
	}
	stack := setLimit(cuda.LimitStackSize, 2048, 1024)
	scratch := try(cuda.Make[int32](s, 1)).must(t)
	for name, change := range map[string]func(round int) error{
		"stack size": stack,
		"stack size, by the driver": func(round int) error {
			return errors.Join(s.Sync(), dev.WithContext(func() error { return driver.CtxSetLimit(driver.CU_LIMIT_STACK_SIZE, uint64(4096+1024*round)) }))
		},
		"heap size": setLimit(cuda.LimitMallocHeapSize, 16<<20, 8<<20),
		"cache":     func(round int) error { return other.SetCachePreference(cuda.CachePreference((round + 1) % 4)) },
		"a kernel that needs more stack": func(round int) error {
			return errors.Join(stack(round), launchDeep(s, oneThread, scratch))
		},
	} {
		x := try(cuda.Make[int32](s, 8)).must(t)
		work := func(s *cuda.Stream) error {
			return errors.Join(launchIncrement(s, cuda.Over(8), x), launchIncrement(s, cuda.Over(8), x))
		}
		const rounds = 4
		for round := range rounds {
			g := try(dev.Record(work)).must(t)
			var meanwhile sync.WaitGroup
			meanwhile.Go(func() { _ = g.Launch(s) }) // the count shows if it failed
			if strings.Contains(name, "driver") {    // nothing can order a launch against that
				meanwhile.Wait()
			}
			err := errors.Join(g.Launch(s), change(round), g.Launch(s))
			meanwhile.Wait()
			if err := errors.Join(err, s.Sync(), g.Close()); err != nil {
				t.Fatalf("%s: %v", name, err)
			}
		}
		holds(t, s, x, repeat[int32](rounds*3*2, 8))
	}
}

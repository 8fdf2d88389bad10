package robust

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"testing"
	"time"

	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/driver"
	"github.com/gouda-gpu/gouda/internal/test/fakedriver"
	"github.com/gouda-gpu/gouda/internal/test/testenv"
)

// A path uses a device, checks its results, and stops at the first error. It leaves the cleaning
// up after that to the device's Close.
type path func(dev *cuda.Device) error

// withRamp makes a path from steps that use a buffer of n rising numbers.
func withRamp(n int, use func(s *cuda.Stream, b cuda.Buffer[int32]) error) path {
	return func(dev *cuda.Device) error {
		b, err := cuda.Upload(dev.Stream(), ramp(n, 0))
		if err != nil {
			return err
		}
		return inOrder(func() error { return use(dev.Stream(), b) }, b.Free, dev.Stream().Sync)
	}
}

// large goes through staging memory.
var large = ramp(1<<18+1, 0)

var paths = map[string]path{
	"launch and graph": func(dev *cuda.Device) error { return inOrder(steps(dev, 0)...) },
	"copies": withRamp(8, func(s *cuda.Stream, b cuda.Buffer[int32]) error {
		var c cuda.Buffer[int32]
		return inOrder(
			func() (err error) { c, err = cuda.Make[int32](s, 4); return err },
			func() error { return c.Slice(0, 1).Fill(s, 9) },
			func() error { return cuda.Copy(s, c.Slice(1, 2), b.Slice(7, 8)) },
			func() error { return c.Slice(2, 3).CopyFrom(s, []int32{5}) },
			func() error { return holds(s, c, []int32{9, 7, 5, 0}) },
			func() error { return c.Free() },
		)
	}),
	"large copies": func(dev *cuda.Device) error {
		b, err := cuda.Upload(dev.Stream(), large)
		if err != nil {
			return err
		}
		return inOrder(func() error { return holds(dev.Stream(), b, large) }, b.Free)
	},
	"fault": withRamp(2, func(s *cuda.Stream, b cuda.Buffer[int32]) error {
		return inOrder(
			func() error { return launchPoke(s, oneThread, b, 5) },
			func() error { return isPokeFault(s.Recover(), 5, 2) },
			func() error { return launchPoke(s, oneThread, b, 6) },
			func() error { return isPokeFault(s.Recover(), 6, 2) },
		)
	}),
	"printing and large shared memory": withRamp(2, func(s *cuda.Stream, b cuda.Buffer[int32]) error {
		g := oneThread
		g.SharedBytes = 50 << 10
		return inOrder(
			func() error { return launchGreet(s, oneThread, true) },
			func() error { return launchReverse(s, g, b) },
			func() error { return holds(s, b, []int32{1, 0}) },
		)
	}),
	"two streams": withRamp(4, func(s *cuda.Stream, b cuda.Buffer[int32]) error {
		var other *cuda.Stream
		var e *cuda.Event
		ctx, cancel := context.WithCancel(context.Background())
		defer cancel()
		return inOrder(
			func() (err error) { other, err = s.Device().NewStream(); return err },
			func() (err error) { e, err = s.Device().NewEvent(); return err },
			func() error { return launchAdd(other, cuda.Over(4), b, b, 1) },
			func() error { return s.WaitFor(other) },
			func() error { return launchAdd(s, cuda.Over(4), b, b, 1) },
			func() error { return e.Record(s) },
			func() error { return other.WaitEvent(e) },
			func() error { return other.Call(func() error { return nil }) },
			func() error { return other.SyncContext(ctx) },
			func() error { return holds(other, b, ramp(4, 2)) },
			func() error { return errors.Join(e.Close(), other.Close()) },
		)
	}),
	"graph with a branch and an allocation": withRamp(4, func(s *cuda.Stream, b cuda.Buffer[int32]) error {
		var c cuda.Buffer[int32]
		g, err := s.Device().Record(func(s *cuda.Stream) error {
			var branch *cuda.Stream
			return inOrder(
				func() (err error) { c, err = cuda.Make[int32](s, 4); return err },
				func() (err error) { branch, err = s.Fork(); return err },
				func() error { return launchAdd(branch, cuda.Over(4), c, b, 3) },
			)
		})
		if err != nil {
			return err
		}
		return inOrder(func() error { return g.Launch(s) }, func() error { return holds(s, c, ramp(4, 3)) }, g.Close, c.Free)
	}),
	"pinned memory": withRamp(4, func(s *cuda.Stream, b cuda.Buffer[int32]) error {
		pinned, err := cuda.MakePinned[int32](s.Device(), 4)
		if err != nil {
			return err
		}
		return inOrder(func() error { return cuda.Copy(s, pinned, b) }, func() error { return holds(s, pinned, ramp(4, 0)) }, pinned.Free)
	}),
	"module": func(dev *cuda.Device) error {
		m, err := dev.LoadModule([]byte(".version 6.3\n.target sm_70\n.address_size 64\n.visible .entry idle() { ret; }"))
		if err != nil {
			return err
		}
		f, err := m.Function("idle")
		if err != nil {
			return err
		}
		return inOrder(func() error { return f.Launch(dev.Stream(), oneThread) }, m.Close, dev.Stream().Sync)
	},
}

var (
	// releases matches the calls whose own failure must leave something behind. Their error may be
	// lost too, since some are made after the call that asked for them has returned.
	releases = regexp.MustCompile(`Free|Destroy|Release|Unload|Unregister|EndCapture`)
	// dispensable matches the other calls that gouda can do without.
	dispensable = regexp.MustCompile(`CtxPopCurrent`)
	// unheard matches the stacks of the waits that outlast a Free or Close, whose errors nobody is left to hear.
	unheard = regexp.MustCompile(`\.(afterUses|watchFrees)\.func`)
)

// A call that runs out of memory may be tried again, so that error need not arrive.
func TestEachDriverCallMayFail(t *testing.T) {
	step := 17 // a prime, so as not to keep time with the calls that repeat
	if testenv.Thorough() {
		step = 1
	}
	for name, p := range paths {
		for i, result := range []driver.Result{driver.CUDA_ERROR_OPERATING_SYSTEM, driver.CUDA_ERROR_OUT_OF_MEMORY} {
			t.Run(name+"/"+result.Name(), func(t *testing.T) {
				failed := 0
				for n := 1 + i*(step/2); failNthCall(t, p, n, result); n += step {
					failed++
				}
				t.Logf("%d calls failed in turn", failed)
			})
		}
	}
}

// failNthCall opens a device, takes a path twice and closes the device. It reports whether that
// came to n calls of the driver.
func failNthCall(t *testing.T, p path, n int, result driver.Result) bool {
	fake := fakedriver.New(fakedriver.Config{GPUs: 1})
	defer fake.Close()
	stop := fake.FailNth("", n, result)
	var retryErr error
	dev, err := cuda.Open("gpu")
	if err == nil {
		if err = p(dev); err != nil {
			err = errors.Join(err, dev.Stream().Recover())
			retryErr = p(dev)
		}
		err = errors.Join(err, dev.Close())
	}
	if !stop() {
		check(t, err, retryErr)
		return false
	}
	call := fake.Calls()[n-1]
	fail := func(format string, args ...any) { t.Errorf("call %d, %s: %s", n, call, fmt.Sprintf(format, args...)) }
	driverErr, _ := errors.AsType[*cuda.Error](err)
	// Nothing can be released without the context, either.
	releasing := releases.MatchString(call) || call == "CtxPushCurrent"
	mayBeLost := result == driver.CUDA_ERROR_OUT_OF_MEMORY || releasing || dispensable.MatchString(call) || unheard.MatchString(fake.FailedIn())
	switch {
	case errors.Is(err, errWrongResult):
		fail("%v", err)
	case err == nil && !mayBeLost:
		fail("the error was lost in %s", fake.FailedIn())
	case err != nil && (driverErr == nil || !errors.Is(err, result)):
		fail("the error is not the driver's: %v", err)
	case retryErr != nil:
		fail("the device did not recover: %v", retryErr)
	}
	if live := fake.Live(); len(live) > 0 && !releasing {
		fail("leaked %v", live)
	}
	if misuses := fake.Misuses(); len(misuses) > 0 && !releasing {
		fail("misused the driver: %v", misuses)
	}
	return true
}

// A caller takes its memory back, and gouda releases what the work used, once a wait has returned.
func TestAWaitThatFailsOutlastsTheWork(t *testing.T) {
	wait := func(s *cuda.Stream, _ cuda.Buffer[int32]) error { return s.Sync() }
	stage := func(s *cuda.Stream, b cuda.Buffer[int32]) error { return b.CopyFrom(s, large) }
	for name, c := range map[string]struct {
		failing string
		call    func(*cuda.Stream, cuda.Buffer[int32]) error
	}{
		"spinning":         {"StreamQuery", wait},
		"making the event": {"EventCreate", wait},
		"recording it":     {"EventRecord", wait},
		"sleeping":         {"EventSynchronize", wait},
		"staging":          {"EventRecord", stage},
	} {
		t.Run(name, func(t *testing.T) {
			fake := fakedriver.Install(t, fakedriver.Config{GPUs: 1})
			dev := must(cuda.Open("gpu"))
			defer func() { check(t, dev.Close()) }()
			s := dev.Stream()
			b := must(cuda.Upload(s, large))
			release := fake.Hold()
			defer release()
			check(t, s.Call(func() error { return nil }))

			defer fake.FailNth(c.failing, 1, driver.CUDA_ERROR_OPERATING_SYSTEM)()
			returned := make(chan error, 1)
			go func() { returned <- c.call(s, b) }()
			if !eventually(func() bool { return fake.FailedIn() != "" }) {
				t.Fatalf("%s was not called", c.failing)
			}
			select {
			case err := <-returned:
				t.Fatalf("it returned %v while the stream had work", err)
			case <-time.After(20 * time.Millisecond):
			}
			release()
			wantError(t, "the wait", <-returned, driver.CUDA_ERROR_OPERATING_SYSTEM)
		})
	}
}

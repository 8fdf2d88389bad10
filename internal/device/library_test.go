package device_test

import (
	"errors"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/driver"
	"github.com/gouda-gpu/gouda/internal/device"
	"github.com/gouda-gpu/gouda/internal/device/gpu"
	"github.com/gouda-gpu/gouda/internal/test/devtest"
)

// These tests cover what only the libraries use. The rest is tested through package cuda.

func each(t *testing.T, test func(*testing.T, *device.Device)) {
	devtest.Each(t, func(t *testing.T, dev *cuda.Device) { test(t, (*device.Device)(dev)) })
}

func check(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

func TestAttachmentsAreMadeOnceAndClosedWithTheirOwner(t *testing.T) {
	each(t, func(t *testing.T, d *device.Device) {
		var key device.Attachment[int32]
		var made, closed atomic.Int32
		create := func() (int32, func() error, error) {
			return made.Add(1), func() error { closed.Add(1); return nil }, nil
		}
		want := func(when string, wantMade, wantClosed int32) {
			t.Helper()
			if made.Load() != wantMade || closed.Load() != wantClosed {
				t.Errorf("%s, %d were made and %d closed; want %d and %d", when, made.Load(), closed.Load(), wantMade, wantClosed)
			}
		}
		s, err := d.NewStream("test", 0)
		check(t, err)
		refusal := errors.New("no library")
		if _, err := key.OnStream(s, func() (int32, func() error, error) { return 0, nil, refusal }); !errors.Is(err, refusal) {
			t.Errorf("got %v, want the error of create", err)
		}
		var group sync.WaitGroup
		for range 8 {
			group.Go(func() {
				if value, err := key.OnStream(s, create); value != 1 || err != nil {
					t.Errorf("got %d, %v", value, err)
				}
			})
		}
		group.Wait()
		_, err = key.OnDevice(d, create)
		g, recordErr := d.Record(func(s *device.Stream) error { _, err := key.OnStream(s, create); return err })
		check(t, err, recordErr)
		want("at first", 3, 0)
		check(t, s.Close())
		want("after the stream's Close", 3, 1)
		check(t, g.Close())
		want("after the graph's Close", 3, 2)
		check(t, d.Close())
		want("after the device's Close", 3, 3)
	})
}

func TestScratchIsEachCallersAlone(t *testing.T) {
	each(t, func(t *testing.T, d *device.Device) {
		const callers = 16
		out, err := device.Make[byte]("test", d.Stream(), callers)
		check(t, err)
		// Each caller passes its number through scratch memory of another size.
		work := func(s *device.Stream) error {
			errs := make([]error, callers)
			var group sync.WaitGroup
			for i := range callers {
				group.Go(func() {
					errs[i] = s.Scratch("test", 1+100*i, func(b device.Buffer[byte]) error {
						return errors.Join(s.Fill("test", b.Span(), []byte{byte(i)}), s.Copy("test", device.Slice(out, i, i+1).Span(), device.Slice(b, 0, 1).Span()))
					})
				})
			}
			group.Wait()
			return errors.Join(errs...)
		}
		g, err := d.Record(work)
		check(t, err)
		for _, run := range []func(*device.Stream) error{work, g.Launch} {
			s, got := d.Stream(), make([]byte, callers)
			check(t, s.Fill("test", out.Span(), []byte{99}), run(s), s.Download("test", got, out.Span()))
			for i, v := range got {
				if int(v) != i {
					t.Fatalf("got %v", got)
				}
			}
		}
		if usage := d.Usage(); usage.Bytes != callers {
			t.Errorf("scratch memory counts as the program's: %+v", usage)
		}
		runtime.KeepAlive(out)
	})
}

func TestResourcesAreReleasedAfterTheirWorkAndBeforeWhatTheyHold(t *testing.T) {
	each(t, func(t *testing.T, d *device.Device) {
		events := make(chan string, 3)
		resource := func(kind string, holds ...*device.Resource) *device.Resource {
			r, err := d.NewResource(device.ResourceSpec{Kind: kind, Holds: holds, Release: func() error { events <- kind; return nil }})
			check(t, err)
			return r
		}
		array := resource("array")
		texture := resource("texture", array)
		freed := make(chan struct{})
		check(t, d.Stream().Queue("test", func() error { <-freed; events <- "work"; return nil }, texture))
		err := errors.Join(array.Free("test"), texture.Close("test"), texture.Close("test"))
		close(freed)
		check(t, err)
		if got, want := []string{<-events, <-events, <-events}, []string{"work", "texture", "array"}; !slices.Equal(got, want) {
			t.Errorf("the order was %v, want %v", got, want)
		}
		if _, err := d.NewResource(device.ResourceSpec{Kind: "texture", Holds: []*device.Resource{array}}); !errors.Is(err, device.ErrClosed) {
			t.Errorf("holding a freed resource gave %v", err)
		}
	})
}

func TestAResourcesErrorFailsTheWorkThatUsedIt(t *testing.T) {
	d := (*device.Device)(devtest.GPU(t))
	aborted := errors.New("aborted")
	for _, inGraph := range []bool{false, true} {
		var failure atomic.Value
		var ran atomic.Bool
		r, err := d.NewResource(device.ResourceSpec{Kind: "communicator", Err: func() error { err, _ := failure.Load().(error); return err }})
		check(t, err)
		work := func(s *device.Stream) error {
			return errors.Join(
				s.Queue("test", func() error { failure.Store(aborted); return nil }),
				s.Exchange("test", r, func(driver.Stream) error { return nil }, []*device.Resource{r}),
				s.Call("test", func() error { ran.Store(true); return nil }))
		}
		if inGraph {
			g, err := d.Record(work)
			check(t, err)
			work = g.Launch
		}
		s := d.Stream()
		check(t, work(s))
		behind, err := s.Fork()
		check(t, err)
		for _, err := range []error{behind.Close(), s.Recover()} {
			if !errors.Is(err, aborted) || ran.Load() {
				t.Errorf("in a graph: %t; got %v, and the function behind ran: %t", inGraph, err, ran.Load())
			}
		}
		check(t, s.Wait("test"))
	}
}

func TestTheGPUSeesThatItsStreamHasFailed(t *testing.T) {
	d := (*device.Device)(devtest.GPU(t))
	s, failure := d.Stream(), errors.New("failed")
	word, err := device.MakeKind[uint32]("test", d, device.KindPinned, 1)
	check(t, err)
	comm, err := d.NewResource(device.ResourceSpec{Kind: "communicator", Err: func() error { return nil }})
	check(t, err)
	load := func(s *device.Stream) error {
		return gpu.Exchange("test", s, comm, 0, func(handle driver.Stream, words gpu.FaultWords) error {
			return driver.MemcpyAsync(driver.DevicePtr(word.Span().Addr()), words.Own, gpu.FaultWordBytes, handle)
		}, []*device.Resource{comm, word.Span().Resource()})
	}
	g, err := d.Record(load)
	check(t, err)
	fail := func(s *device.Stream) error { return s.Queue("test", func() error { return failure }) }
	after := func(work func(*device.Stream) error) func(*device.Stream) error {
		return func(s *device.Stream) error {
			other, err := s.Fork()
			check(t, err)
			defer other.Close()
			return errors.Join(work(other), s.WaitFor("test", other))
		}
	}
	nothing := func(*device.Stream) error { return nil }
	for _, load := range []func(*device.Stream) error{load, g.Launch} {
		for i, work := range []func(*device.Stream) error{nothing, fail, after(nothing), after(fail)} {
			device.Host(word)[0] = 9
			check(t, work(s), load(s))
			if err, want := s.Recover(), uint32(i%2); device.Host(word)[0] != want || errors.Is(err, failure) != (want == 1) {
				t.Errorf("case %d: the word is %d, and the stream's fault %v", i, device.Host(word)[0], err)
			}
		}
	}
}

func TestStreamsThatNobodyWaitsForKeepNoHistoryAndLoseNoFault(t *testing.T) {
	each(t, func(t *testing.T, d *device.Device) {
		a, errA := d.NewStream("test", 0)
		b, errB := d.NewStream("test", 0)
		failure := errors.New("failed")
		check(t, errA, errB, a.Queue("test", func() error { return failure }))
		for range 2000 {
			check(t, b.WaitFor("test", a), a.WaitFor("test", b), a.AwaitAll("test")) // which looks nothing up
		}
		if n := a.PendingDependencies() + b.PendingDependencies(); n > 1024 {
			t.Errorf("%d of 4000 waits are remembered", n)
		}
		if err := b.Close(); !errors.Is(err, failure) || !errors.Is(a.Close(), failure) {
			t.Errorf("got %v", err)
		}
	})
}

func TestAFailedReceiveLeavesNoWorkThatCouldWriteAnothersResult(t *testing.T) {
	each(t, func(t *testing.T, d *device.Device) {
		s, failure := d.Stream(), errors.New("failed")
		other, err := d.NewStream("test", 0)
		check(t, err)
		_, err = device.Receive("test", s, func(dst device.Buffer[int32]) error {
			check(t, s.Queue("test", func() error { time.Sleep(10 * time.Millisecond); return nil }), s.Fill("test", dst.Span(), []byte{0xff}))
			return failure
		})
		if !errors.Is(err, failure) {
			t.Errorf("got %v", err)
		}
		got, err := device.Receive("test", other, func(dst device.Buffer[int32]) error {
			device.Host(dst)[0] = 7
			return s.Wait("test")
		})
		if check(t, err); got != 7 {
			t.Errorf("got %d, want 7", got)
		}
	})
}

func TestFreeOfBorrowedMemoryWaitsForTheWorkOfWhatHoldsIt(t *testing.T) {
	each(t, func(t *testing.T, d *device.Device) {
		pinned, err := device.Pin("test", d, make([]int32, 1))
		check(t, err)
		holder := pinned.Span().Resource()
		for range 2 { // as a graph holds a texture that holds the memory
			holder, err = d.NewResource(device.ResourceSpec{Kind: "holder", Holds: []*device.Resource{holder}})
			check(t, err)
			defer holder.Close("test") //nolint:errcheck // devtest reports a leak
		}
		var ran atomic.Bool
		check(t, d.Stream().Queue("test", func() error { time.Sleep(10 * time.Millisecond); ran.Store(true); return nil }, holder))
		if check(t, pinned.Span().Free("test")); !ran.Load() {
			t.Error("Free returned before the work had run")
		}
	})
}

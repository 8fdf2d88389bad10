package device_test

import (
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/internal/device"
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
						return errors.Join(s.Fill("test", b.Span(), []byte{byte(i)}), s.Copy("test", out.Slice(i, i+1).Span(), b.Slice(0, 1).Span()))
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

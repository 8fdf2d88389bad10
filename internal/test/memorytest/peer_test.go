package memorytest

import (
	"errors"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/driver"
	"github.com/gouda-gpu/gouda/internal/test/devtest"
	"github.com/gouda-gpu/gouda/internal/test/fakedriver"
)

// eachPair runs f for a device with the CPU and with another opening of itself,
// both ways round, and for two scripted GPUs.
func eachPair(t *testing.T, f func(t *testing.T, a, b *cuda.Device)) {
	devtest.Each(t, func(t *testing.T, dev *cuda.Device) {
		f(t, dev, open(t, dev.Info().ID))
		f(t, dev, open(t, "cpu"))
		f(t, open(t, "cpu"), dev)
	})
	t.Run("two scripted GPUs", func(t *testing.T) {
		script(t, fakedriver.Config{GPUs: 2})
		f(t, open(t, "gpu:0"), open(t, "gpu:1"))
	})
}

// script installs a scripted driver, which must hold nothing when the test's devices have closed.
func script(t *testing.T, config fakedriver.Config) *fakedriver.Driver {
	d := fakedriver.Install(t, config)
	t.Cleanup(func() {
		if live := d.Live(); len(live) > 0 {
			t.Errorf("left in the driver: %v", live)
		}
	})
	return d
}

func TestCopyPeerKeepsBothStreamsInOrder(t *testing.T) {
	eachPair(t, func(t *testing.T, a, b *cuda.Device) {
		to, from := a.Stream(), b.Stream()
		dst, src := made(cuda.Make[int32](to, 4))(t), made(cuda.Upload(from, count(4)))(t)
		addTo(t, to, dst, -1)
		addTo(t, from, src, 10)
		must(t, cuda.CopyPeer(to, from, dst.Slice(0, 3), src.Slice(1, 4)))
		addTo(t, from, src, 1000)
		must(t, src.Free())
		addTo(t, to, dst, 100)
		holds(t, to, dst, 111, 112, 113, 99)

		src = made(cuda.Upload(from, count(4)))(t)
		refused(t, cuda.CopyPeer(to, from, dst, src.Slice(0, 3)), cuda.ErrInvalid, "4", "3")
		refused(t, cuda.CopyPeer(from, to, dst, src), cuda.ErrInvalid, "another Device")
		refused(t, cuda.CopyPeer(to, to, dst.Slice(0, 2), dst.Slice(1, 3)), cuda.ErrInvalid, "overlap")
		must(t, cuda.CopyPeer(to, to, dst.Slice(0, 2), dst.Slice(2, 4)))
		must(t, cuda.CopyPeer(to, from, cuda.Buffer[int32]{}, src.Slice(0, 0)))
		holds(t, to, dst, 113, 99, 113, 99)
	})
}

func TestCopyRegionPeer(t *testing.T) {
	eachPair(t, func(t *testing.T, a, b *cuda.Device) {
		to, from, size := a.Stream(), b.Stream(), cuda.Dim3{X: 2, Y: 2, Z: 2}
		dst := made(cuda.MakePitched[int32](to, size))(t)
		src := made(cuda.PitchedOf(made(cuda.Upload(from, count(27)))(t), size, cuda.Strides{Row: 3, Layer: 9}))(t)
		got := make([]int32, 8)
		must(t, errors.Join(cuda.CopyRegionPeer(to, from, dst, src), dst.CopyTo(to, got, cuda.Strides{})))
		same(t, got, 0, 1, 3, 4, 9, 10, 12, 13)
	})
}

func TestMappedPeerIsTheSameMemory(t *testing.T) {
	eachPair(t, func(t *testing.T, user, owner *cuda.Device) {
		original := made(cuda.Upload(owner.Stream(), count(4)))(t)
		link := made(user.Link(owner))(t)
		if link.Access != (user.IsGPU() == owner.IsGPU()) {
			t.Fatalf("link is %+v", link)
		}
		if !link.Access {
			refused(t, errorOf(cuda.MapPeer(user, original)), errors.ErrUnsupported, "CopyPeer")
			return
		}
		s := user.Stream()
		first, second := made(cuda.MapPeer(user, original.Slice(1, 3)))(t), made(cuda.MapPeer(user, original))(t)
		addTo(t, s, first, 10)
		must(t, first.Free()) // which waits
		holds(t, owner.Stream(), original, 0, 11, 12, 3)

		must(t, original.Free())
		addTo(t, s, second, 1)
		holds(t, s, second, 1, 12, 13, 4)

		addTo(t, s, second, 1)
		must(t, owner.Close())
		refused(t, launchAdd(s, cuda.Over(4), second, 1), cuda.ErrClosed)
		must(t, s.Sync())
	})
}

func TestGPUsWithNoLinkStillCopy(t *testing.T) {
	d := script(t, fakedriver.Config{GPUs: 2, NoPeers: true})
	a, b := open(t, "gpu:0"), open(t, "gpu:1")
	dst, src := made(cuda.Make[int32](a.Stream(), 2))(t), made(cuda.Upload(b.Stream(), count(2)))(t)
	if link := made(a.Link(b))(t); link != (cuda.Link{}) {
		t.Errorf("link is %+v", link)
	}
	refused(t, errorOf(cuda.MapPeer(a, src)), errors.ErrUnsupported)

	release := d.Hold() // the copy must only queue
	err := cuda.CopyPeer(a.Stream(), b.Stream(), dst, src)
	release()
	must(t, err)
	holds(t, a.Stream(), dst, 0, 1)
	if !slices.ContainsFunc(d.Calls(), func(call string) bool { return strings.Contains(call, "MemcpyPeerAsync") }) {
		t.Error("the driver was not told the two contexts")
	}
}

// Each driver call that makes a kind of memory fails in turn.
func TestFailedAllocationsLeakNothing(t *testing.T) {
	d := script(t, fakedriver.Config{GPUs: 1})
	dev := open(t, "gpu")
	for _, maker := range append(slices.Collect(maps.Values(makers)), cuda.MakeShareable[int32]) {
		for n, happened := 1, true; happened; n++ {
			stop := d.FailNth("", n, driver.CUDA_ERROR_UNKNOWN)
			b, err := maker(dev, 16)
			if happened = stop(); err == nil {
				must(t, b.Free())
			} else if !happened || !errors.Is(err, driver.CUDA_ERROR_UNKNOWN) {
				t.Errorf("with call %d failing: %v", n, err)
			}
		}
	}
}

package cuda_test

import (
	"errors"
	"fmt"
	"math"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/internal/test/devtest"
)

func TestMakeZeroesMemoryThatIsUsedAgain(t *testing.T) {
	devtest.Each(t, func(t *testing.T, dev *cuda.Device) {
		s := dev.Stream()
		for range 3 {
			b := try(cuda.Make[int32](s, 1001)).must(t)
			holds(t, s, b, make([]int32, 1001))
			ok(t, b.Fill(s, -1))
			ok(t, b.Free())
		}
	})
}

// The sizes lie on both sides of each change in how a copy travels.
func TestCopiesOfEverySizeArrive(t *testing.T) {
	devtest.Each(t, func(t *testing.T, dev *cuda.Device) {
		s := dev.Stream()
		sizes := []int{1, 7, 16 << 10, 16<<10 + 1, 64 << 10, 64<<10 + 1, 1<<20 + 3, 4 << 20, 4<<20 + 1, bySpeed(dev, 16, 300)<<20 + 5}
		pattern := make([]byte, 65521) // a prime, so that a misplaced chunk shows
		for i := range pattern {
			pattern[i] = byte(i*7 + i>>8)
		}
		for _, size := range sizes {
			src := slices.Repeat(pattern, size/len(pattern)+1)[:size]
			whole := try(cuda.Make[byte](s, size+2)).must(t)
			ok(t, whole.Slice(1, size+1).CopyFrom(s, src))
			got := try(cuda.Download(s, whole)).must(t)
			if got[0] != 0 || got[size+1] != 0 || !slices.Equal(got[1:size+1], src) {
				t.Errorf("%d bytes came back changed", size)
			}
			ok(t, whole.Free())
		}
	})
}

func TestSourceIsTheCallersAgainOnReturn(t *testing.T) {
	devtest.Each(t, func(t *testing.T, dev *cuda.Device) {
		s := dev.Stream()
		for _, n := range []int{1, 1 << 10, 1 << 14, 1<<14 + 1, 1 << 20} {
			copied := try(cuda.Make[int32](s, n)).must(t)
			resume := stall(t, s)
			src := count(n)
			uploaded := try(cuda.Upload(s, src)).must(t)
			ok(t, copied.CopyFrom(s, src))
			clear(src)
			resume()
			holds(t, s, uploaded, count(n))
			holds(t, s, copied, count(n))
		}
	})
}

func TestLargeCopyFromKeepsItsPlaceInTheStream(t *testing.T) {
	devtest.Each(t, func(t *testing.T, dev *cuda.Device) {
		const n = 4<<20 + 1
		s := dev.Stream()
		b, src := try(cuda.Make[int32](s, n)).must(t), count(n)
		ok(t, b.Fill(s, 7))
		ok(t, b.CopyFrom(s, src))
		clear(src)
		holds(t, s, b.Slice(n-2, n), []int32{n - 2, n - 1})
	})
}

func fillsView[T comparable](t *testing.T, s *cuda.Stream, v T) {
	t.Helper()
	for _, n := range []int{1, 2, 3, 1000, 20001} {
		b := try(cuda.Make[T](s, n+2)).must(t)
		ok(t, b.Slice(1, n+1).Fill(s, v))
		holds(t, s, b, slices.Concat(make([]T, 1), repeat(v, n), make([]T, 1)))
		ok(t, b.Free())
	}
}

func TestFillTakesAnyElementAndStaysInItsView(t *testing.T) {
	type padded struct {
		A bool
		B float64
		C [3]int16
	}
	devtest.Each(t, func(t *testing.T, dev *cuda.Device) {
		s := dev.Stream()
		fillsView(t, s, byte(9))
		fillsView(t, s, int16(0x0102))
		fillsView(t, s, float32(1.5))
		fillsView(t, s, 1.5)
		fillsView(t, s, int64(-1))
		fillsView(t, s, complex64(2+2i))
		fillsView(t, s, 1-3i)
		fillsView(t, s, [3]byte{1, 2, 3})
		fillsView(t, s, [3]int16{1, 2, 1})
		fillsView(t, s, padded{true, 2.5, [3]int16{1, 2, 3}})
		fillsView(t, s, struct{}{})
	})
}

func TestViewsShareMemory(t *testing.T) {
	devtest.Each(t, func(t *testing.T, dev *cuda.Device) {
		s := dev.Stream()
		b := try(cuda.Upload(s, count(10))).must(t)
		ok(t, cuda.Copy(s, b.Slice(0, 3), b.Slice(2, 10).Slice(1, 4)))
		holds(t, s, b, []int32{3, 4, 5, 3, 4, 5, 6, 7, 8, 9})
		if got := try(b.Slice(5, 10).Get(s, 4)).must(t); got != 9 {
			t.Errorf("Get gave %d, want 9", got)
		}
	})
}

func TestSlicePanicsAsSlicingDoes(t *testing.T) {
	dev := try(cuda.Open("cpu")).must(t)
	defer dev.Close()
	b := try(cuda.Make[int32](dev.Stream(), 10)).must(t).Slice(0, 4)
	panicOf := func(f func()) (text string) {
		defer func() { text = fmt.Sprint(recover()) }()
		f()
		return
	}
	for _, c := range [][2]int{{-1, 2}, {3, 2}, {0, 5}, {0, -1}, {4, 4}} {
		want := panicOf(func() { _ = make([]int32, 4)[c[0]:c[1]] })
		if got := panicOf(func() { b.Slice(c[0], c[1]) }); got != want {
			t.Errorf("Slice%v: got %q, want %q", c, got, want)
		}
	}
}

func TestLengthZeroDoesNothing(t *testing.T) {
	devtest.Each(t, func(t *testing.T, dev *cuda.Device) {
		s := dev.Stream()
		full := try(cuda.Make[int32](s, 4)).must(t)
		for _, b := range []cuda.Buffer[int32]{
			{},
			try(cuda.Make[int32](s, 0)).must(t),
			try(cuda.Upload[int32](s, nil)).must(t),
			full.Slice(4, 4),
		} {
			ok(t, b.Fill(s, 1))
			ok(t, b.CopyFrom(s, nil))
			ok(t, b.CopyTo(s, nil))
			ok(t, cuda.Copy(s, b, b.Slice(0, 0)))
			holds(t, s, b, nil)
			holds(t, s, full, make([]int32, 4))
			ok(t, b.Free())
		}
		ok(t, cuda.Buffer[int32]{}.Free())
	})
}

func TestBadBufferArgumentsAreRefused(t *testing.T) {
	type node struct {
		Values [2]struct{ Name string }
	}
	devtest.Each(t, func(t *testing.T, dev *cuda.Device) {
		s := dev.Stream()
		b := try(cuda.Upload(s, count(8))).must(t)
		foreign := try(cuda.Make[int32](reopen(t, dev).Stream(), 8)).must(t)
		invalid := func(err error, phrases ...string) { t.Helper(); refused(t, err, cuda.ErrInvalid, phrases...) }
		invalid(try(cuda.Make[int32](s, -1)).err, "-1", "negative")
		invalid(try(cuda.Make[int64](s, math.MaxInt/4)).err, "overflows")
		invalid(try(cuda.Make[*int](s, 1)).err, "pointers")
		invalid(try(cuda.Make[node](s, 0)).err, "field Name is a string")
		invalid(try(cuda.Upload(s, [][]int{{1}})).err, "pointers")
		invalid(try(cuda.Make[int32](nil, 1)).err, "nil")
		invalid(try(cuda.Make[int32](new(cuda.Stream), 1)).err, "not made by a Device")
		invalid(b.CopyFrom(s, count(7)), "8", "7")
		invalid(b.CopyTo(s, count(9)), "8", "9")
		invalid(cuda.Copy(s, b, b.Slice(0, 4)), "8", "4")
		invalid(cuda.Copy(s, b.Slice(0, 4), b.Slice(3, 7)), "overlap")
		invalid(cuda.Copy(s, b, b), "overlap")
		invalid(cuda.Copy(s, b, foreign), "another Device")
		invalid(foreign.Fill(s, 1), "another Device")
		invalid(try(cuda.Download(s, foreign)).err, "another Device")
		invalid(try(b.Get(s, 8)).err, "[8] with length 8")
		invalid(try(b.Get(s, -1)).err, "[-1]")
		refused(t, try(cuda.Make[byte](s, 1<<50)).err, cuda.ErrOutOfMemory, fmt.Sprint(dev.Info().Memory))
		holds(t, s, b, count(8))
	})
}

func TestMoreThan2GiElements(t *testing.T) {
	dev := devtest.RealGPU(t)
	const n = 1<<32 + 10
	s := dev.Stream()
	b := try(cuda.Make[byte](s, n)).must(t)
	ok(t, b.Slice(5, n-1).Fill(s, 3))
	ok(t, b.Slice(n-4, n-2).CopyFrom(s, []byte{1, 2}))
	ok(t, cuda.Copy(s, b.Slice(0, n/2), b.Slice(n/2, n)))
	holds(t, s, b.Slice(n/2-5, n/2), []byte{3, 1, 2, 3, 0})
}

func TestStalledUploadsDoNotHoldUpOtherStreams(t *testing.T) {
	devtest.Each(t, func(t *testing.T, dev *cuda.Device) {
		const n, uploads = 1 << 15, 40
		stalled, other := dev.Stream(), try(dev.NewStream()).must(t)
		b := try(cuda.Make[int32](stalled, n*uploads)).must(t)
		resume := stall(t, stalled)
		finished := make(chan error, 1)
		go func() {
			var err error
			for i := range uploads {
				err = errors.Join(err, b.Slice(i*n, i*n+n).CopyFrom(stalled, repeat(int32(i), n)))
			}
			finished <- err
		}()
		time.Sleep(50 * time.Millisecond)
		holds(t, other, try(cuda.Upload(other, count(8*n))).must(t), count(8*n))
		resume()
		ok(t, <-finished)
		for i := range uploads {
			holds(t, stalled, b.Slice(i*n+n-1, i*n+n), []int32{int32(i)})
		}
	})
}

// The GPU reads pinned memory only when its turn comes.
func TestPinnedSourceIsTheCallersAgainOnReturn(t *testing.T) {
	devtest.Each(t, func(t *testing.T, dev *cuda.Device) {
		s := dev.Stream()
		for _, n := range []int{1, 1<<10 + 1} {
			src, b := try(cuda.MakePinned[int32](dev, n)).must(t).Host(), try(cuda.Make[int32](s, n)).must(t)
			src[n-1] = 7
			time.AfterFunc(10*time.Millisecond, stall(t, s))
			ok(t, b.CopyFrom(s, src))
			clear(src)
			holds(t, s, b.Slice(n-1, n), []int32{7})
		}
	})
}

func TestLargeCopiesAndFillsAreSharedAmongCoresExactly(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(5))
	dev := try(cuda.Open("cpu")).must(t)
	defer dev.Close()
	type pixel [3]uint8
	const side = 1301
	s, want := dev.Stream(), make([]pixel, side*side)
	for i := range want {
		want[i] = pixel{uint8(i), uint8(i >> 8), uint8(i >> 16)}
	}
	src, dst := try(cuda.Upload(s, want)).must(t), try(cuda.Make[pixel](s, len(want))).must(t)
	inner := try(cuda.PitchedOf(dst, cuda.Dim3{X: side - 1, Y: side / 3, Z: 3}, cuda.Strides{Row: side, Layer: side / 3 * side})).must(t)
	agree := func(step string, err error) {
		if err != nil || !slices.Equal(try(cuda.Download(s, dst)).must(t), want) {
			t.Fatalf("%s: wrong contents, or %v", step, err)
		}
	}
	agree("copy", cuda.Copy(s, dst, src))
	original := slices.Clone(want)
	for i := range side / 3 * 3 * side {
		if i%side < side-1 {
			want[i] = pixel{1, 2, 3}
		}
	}
	agree("fill of rows", inner.Fill(s, pixel{1, 2, 3}))
	want = original
	agree("upload of rows", inner.CopyFrom(s, original, inner.Strides()))
	want = slices.Repeat([]pixel{{4, 5, 6}}, len(want))
	agree("fill", dst.Fill(s, pixel{4, 5, 6}))
}

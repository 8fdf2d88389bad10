package robust

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/internal/test/devtest"
)

func TestLengthZeroSucceedsAndDoesNothing(t *testing.T) {
	devtest.Each(t, func(t *testing.T, dev *cuda.Device) {
		s := dev.Stream()
		whole := must(cuda.Upload(s, ramp(4, 1)))
		empties := []cuda.Buffer[int32]{
			{}, must(cuda.Make[int32](s, 0)), must(cuda.Upload[int32](s, nil)), must(cuda.MakePinned[int32](dev, 0)),
			whole.Slice(0, 0), whole.Slice(4, 4),
		}
		for _, b := range empties {
			queue := func(s *cuda.Stream) error {
				return errors.Join(
					b.Fill(s, 9), cuda.Copy(s, b, b), cuda.Copy(s, b, whole.Slice(2, 2)),
					launchAdd(s, cuda.Over(0), b, b, 9), launchAdd(s, cuda.Over(4), b, b, 9), launchPoke(s, grid(0, 1), b, 0),
					launchNumber(s, cuda.Over2D(0, 5), b, 0, 5), launchNumber(s, cuda.Over2D(5, 5), b, 5, 0),
				)
			}
			g, err := dev.Record(queue)
			check(t, err, queue(s), b.CopyFrom(s, nil), b.CopyTo(s, nil), holds(s, b, nil))
			check(t, g.Launch(s), g.Close(), s.Sync())
		}
		nothing := must(dev.Record(func(*cuda.Stream) error { return nil }))
		check(t, nothing.Launch(s), holds(s, whole, ramp(4, 1)), empties[0].Free(), empties[1].Free(), empties[2].Free())
	})
}

func TestMoreRowsThanAGridHasBlocks(t *testing.T) {
	devtest.Each(t, func(t *testing.T, dev *cuda.Device) {
		s, heights := dev.Stream(), []int{65536 + 5, 16*65536 + 5, 256*65536 + 5}
		if scaled(dev, 1) == 0 {
			heights = heights[:1]
		}
		for _, h := range heights {
			b := must(cuda.Make[int32](s, h))
			check(t, launchNumber(s, cuda.Cover(cuda.Dim3{X: 1, Y: h}, cuda.Dim3{X: 1, Y: 1}), b, 1, h), holds(s, b, ramp(h, 0)))
			check(t, b.Fill(s, 0), launchNumber(s, cuda.Over2D(1, h), b, 1, h), holds(s, b, ramp(h, 0)), b.Free())
		}
	})
}

func TestMoreThanTwoBillionElements(t *testing.T) {
	devtest.Each(t, func(t *testing.T, dev *cuda.Device) {
		if devtest.Simulated(dev) || !dev.IsGPU() && !*alone {
			t.Skip("needs a real GPU, or -alone")
		}
		s := dev.Stream()
		for _, n := range []int{1<<31 - 1, 1<<31 + 9, 1<<32 + 9} {
			b := must(cuda.Make[uint8](s, n))
			check(t, b.Fill(s, 3), launchStamp(s, cuda.Over(n), b))
			for _, lo := range []int{0, 1 << 30, 1<<31 - 5, 1<<32 - 5, n - 10} {
				if lo+10 > n {
					continue
				}
				for j, got := range must(cuda.Download(s, b.Slice(lo, lo+10))) {
					if i := lo + j; got != 3+uint8(i>>24+i) {
						t.Errorf("element %d of %d is %d", i, n, got)
					}
				}
			}
			check(t, b.Free(), dev.TrimPool(0))
		}
	})
}

func TestALaunchPastALimitIsRefusedWithThatLimit(t *testing.T) {
	devtest.Each(t, func(t *testing.T, dev *cuda.Device) {
		s, info := dev.Stream(), dev.Info()
		b, one := must(cuda.Make[int32](s, 1)), cuda.Dim3{X: 1}
		for _, c := range []struct {
			grid  cuda.Grid
			limit int
		}{
			{grid(1, 1025), 1024},
			{cuda.Grid{Blocks: one, Threads: cuda.Dim3{X: 32, Y: 33}}, 1024},
			{cuda.Grid{Blocks: one, Threads: cuda.Dim3{X: 1 << 32, Y: 1 << 32}}, 1024},
			{cuda.Grid{Blocks: one, Threads: cuda.Dim3{X: 1, Z: 65}}, 64},
			{grid(1<<31, 1), 1<<31 - 1},
			{grid(1<<32+1, 1), 1<<31 - 1},
			{cuda.Grid{Blocks: cuda.Dim3{X: 1, Y: 65536}, Threads: one}, 65535},
			{cuda.Grid{Blocks: cuda.Dim3{X: 1, Z: 65536}, Threads: one}, 65535},
			{cuda.Grid{Blocks: one, Threads: one, SharedBytes: info.MaxSharedBytes + 1}, info.MaxSharedBytes},
			{cuda.Grid{Blocks: one, Threads: one, SharedBytes: 1<<32 + 1}, info.MaxSharedBytes},
		} {
			err := launchPoke(s, c.grid, b, 0)
			if !errors.Is(err, cuda.ErrInvalid) || !strings.Contains(err.Error(), fmt.Sprint(c.limit)) {
				t.Errorf("%+v: got %v, want the limit %d", c.grid, err, c.limit)
			}
		}
		for _, g := range []cuda.Grid{grid(-1, 1), grid(1, -1), grid(1, 0), cuda.Over(-1), {Blocks: one, Threads: one, SharedBytes: -1}} {
			wantError(t, fmt.Sprintf("%+v", g), launchPoke(s, g, b, 0), cuda.ErrInvalid)
		}
		together := cuda.Grid{Blocks: one, Threads: one, SharedBytes: info.MaxSharedBytes - 4*largeStatic + 1}
		wantError(t, "Shared and SharedBytes together", launchReverseStatic(s, together, b), cuda.ErrInvalid)
		check(t, holds(s, b, []int32{0}))
	})
}

func TestLargeSharedMemoryNeedsNoExtraCall(t *testing.T) {
	devtest.Each(t, func(t *testing.T, dev *cuda.Device) {
		s := dev.Stream()
		try := func(n, sharedBytes int, launch func(*cuda.Stream, cuda.Grid, cuda.Buffer[int32]) error) {
			t.Helper()
			g, want := grid(1, 96), ramp(n, 0)
			g.SharedBytes = sharedBytes
			b := must(cuda.Upload(s, want))
			slices.Reverse(want)
			check(t, launch(s, g, b), holds(s, b, want), b.Free())
		}
		for _, bytes := range []int{1 << 10, 48<<10 + 4, dev.Info().MaxSharedBytes, 50 << 10} {
			try(bytes/4, bytes, launchReverse)
		}
		try(largeStatic, 0, launchReverseStatic)
	})
}

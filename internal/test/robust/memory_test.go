package robust

import (
	"errors"
	"flag"
	"math"
	"runtime/debug"
	"testing"

	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/internal/test/devtest"
)

var alone = flag.Bool("alone", false, "nothing else uses the GPU: tests may fill its memory, and measure what is free")

func TestForgottenBuffersNeverExhaustARealGPU(t *testing.T) {
	const size = 1 << 30
	if !*alone {
		t.Skip("needs -alone")
	}
	dev := devtest.RealGPU(t)
	defer debug.SetGCPercent(debug.SetGCPercent(-1)) // as if the Go heap never grew
	for range 4 * dev.Info().Memory / size {
		_, err := cuda.Make[byte](dev.Stream(), size)
		check(t, err)
	}
	check(t, dev.Stream().Sync())
}

func TestImpossibleRequestsAreRefusedAndTheDeviceLivesOn(t *testing.T) {
	devtest.Each(t, func(t *testing.T, dev *cuda.Device) {
		s := dev.Stream()
		makers := map[string]func(n int) (cuda.Buffer[int64], error){
			"Make":       func(n int) (cuda.Buffer[int64], error) { return cuda.Make[int64](s, n) },
			"MakePinned": func(n int) (cuda.Buffer[int64], error) { return cuda.MakePinned[int64](dev, n) },
		}
		for name, allocate := range makers {
			for _, n := range []int{-1, math.MinInt, 1 << 45, 1 << 60, 1<<61 + 1, math.MaxInt} {
				_, err := allocate(n)
				if n < 0 && !errors.Is(err, cuda.ErrInvalid) || !errors.Is(err, cuda.ErrInvalid) && !errors.Is(err, cuda.ErrOutOfMemory) {
					t.Errorf("%s of %d elements: %v", name, n, err)
				}
			}
		}
		_, err := cuda.Make[byte](s, dev.Info().Memory+1)
		wantError(t, "one byte more than the device has", err, cuda.ErrOutOfMemory)
		check(t, s.Sync(), inOrder(steps(dev, 0)...))
	})
}

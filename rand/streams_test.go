package rand_test

import (
	"errors"
	"slices"
	"testing"

	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/internal/dl"
	"github.com/gouda-gpu/gouda/internal/test/devtest"
	"github.com/gouda-gpu/gouda/rand"
)

func TestStreamsAndGraphsThatShareAGeneratorTakeItsNumbersInTurn(t *testing.T) {
	devtest.Each(t, func(t *testing.T, dev *cuda.Device) {
		takeTurns(t, dev, func() rand.Generator { return must(rand.NewPhilox(dev.Stream(), seed)) })
	})
	t.Run("cuRAND", func(t *testing.T) {
		dev := devtest.RealGPU(t)
		devtest.Need(t, dl.CuRAND)
		for _, algorithm := range []rand.Algorithm{rand.XORWOW, rand.MRG32k3a} {
			takeTurns(t, dev, func() rand.Generator { return must(rand.NewCuRAND(dev.Stream(), algorithm, seed)) })
		}
	})
}

// takeTurns wants from two streams, two graphs and a graph's two branches what one stream would get.
func takeTurns(t *testing.T, dev *cuda.Device, newGenerator func() rand.Generator) {
	n := 1 << 17
	if devtest.Simulated(dev) {
		n = 1 << 8
	} else if dev.IsGPU() {
		n = 1 << 24
	}
	draw := func(a, b *cuda.Stream) (tails []uint32) {
		g, all := newGenerator(), must(cuda.Make[uint32](a, 7*n))
		fill := func(i int) func(*cuda.Stream) error {
			return func(s *cuda.Stream) error { return rand.Bits(s, all.Slice(i*n, (i+1)*n), g) }
		}
		first, second := must(dev.Record(fill(2))), must(dev.Record(fill(3)))
		forked := must(dev.Record(func(s *cuda.Stream) error {
			branch := s
			if a != b {
				branch = must(s.Fork())
			}
			return errors.Join(fill(4)(branch), fill(5)(s))
		}))
		must(0, errors.Join(fill(0)(a), fill(1)(b), first.Launch(a), fill(6)(b),
			g.Close(), second.Launch(b), forked.Launch(a), b.Sync())) // graphs outlive their generator
		for i := range 7 {
			tails = append(tails, must(cuda.Download(a, all.Slice((i+1)*n-8, (i+1)*n)))...)
		}
		return tails
	}
	s := dev.Stream()
	got, want := draw(s, must(dev.NewStream())), draw(s, s)
	if different := len(slices.Compact(slices.Sorted(slices.Values(got)))); !slices.Equal(got, want) || different != len(got) {
		t.Errorf("two streams got %x, and one got %x", got, want)
	}
}

func TestSharingAGeneratorSharesNoFaults(t *testing.T) {
	devtest.Each(t, func(t *testing.T, dev *cuda.Device) {
		a, b := must(dev.NewStream()), dev.Stream()
		g, x, y := must(rand.NewPhilox(b, seed)), must(cuda.Make[uint32](a, 8)), must(cuda.Make[uint32](b, 8))
		failure := errors.New("a's own")
		must(0, errors.Join(a.Call(func() error { return failure }), rand.Bits(a, x, g), rand.Bits(b, y, g)))
		if own, other := a.Recover(), b.Sync(); !errors.Is(own, failure) || other != nil {
			t.Errorf("the streams gave %v and %v", own, other)
		}
	})
}

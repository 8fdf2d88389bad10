package kernel_test

import (
	"errors"
	"sync/atomic"
	"testing"

	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/internal/test/devtest"
	"github.com/gouda-gpu/gouda/kernel"
)

type tally struct {
	sum, compared, and, or, xor, swapped, displaced, stored int64
	least, most                                             float64
}

//gouda:kernel
func tallyAcrossDevices(t kernel.Thread, n int, out []tally) {
	r := &out[0]
	for i := range t.Range(n) {
		v := int64(i)
		kernel.AtomicAddSystem(&r.sum, v)
		kernel.AtomicAndSystem(&r.and, ^v)
		kernel.AtomicOrSystem(&r.or, v)
		kernel.AtomicXorSystem(&r.xor, v+1)
		kernel.AtomicAddSystem(&r.displaced, kernel.AtomicSwapSystem(&r.swapped, v))
		kernel.AtomicStoreSystem(&r.stored, 7)
		kernel.AtomicMinSystem(&r.least, -float64(i))
		kernel.AtomicMaxSystem(&r.most, float64(i))
		for old := kernel.AtomicLoadSystem(&r.compared); !kernel.AtomicCompareAndSwapSystem(&r.compared, old, old+v); {
			old = kernel.AtomicLoadSystem(&r.compared)
		}
	}
}

func TestSystemAtomicsLoseNoUpdateBetweenDevices(t *testing.T) {
	devtest.Each(t, func(t *testing.T, dev *cuda.Device) {
		other, err := cuda.Open(dev.Info().ID)
		check(t, err)
		defer other.Close()
		out := upload(t, dev.Stream(), []tally{{and: -1}})
		mapped, err := cuda.MapPeer(other, out)
		check(t, errors.Join(err,
			launchTallyAcrossDevices(dev.Stream(), cuda.Over(128), 128, out),
			launchTallyAcrossDevices(other.Stream(), cuda.Over(64), 64, mapped), other.Stream().Sync()))
		const sum = 127*128/2 + 63*64/2
		got := download(t, dev.Stream(), out)[0]
		if want := (tally{sum, sum, ^127, 127, 128 ^ 64, got.swapped, sum - got.swapped, 7, -127, 127}); got != want {
			t.Errorf("got %+v, want %+v", got, want)
		}
	})
}

//gouda:kernel
func countWithHost(t kernel.Thread, n int, count []int64) {
	for range t.Range(n) {
		kernel.AtomicAddSystem(&count[0], 1)
	}
}

func TestSystemAtomicsLoseNoUpdateOfTheHost(t *testing.T) {
	devtest.Each(t, func(t *testing.T, dev *cuda.Device) {
		if dev.IsGPU() && !devtest.Simulated(dev) {
			t.Skip("over PCI Express a GPU's atomics are not atomic with the host's")
		}
		const n = 20_000
		count, err := cuda.MakePinned[int64](dev, 1)
		check(t, err)
		check(t, launchCountWithHost(dev.Stream(), cuda.Over(n), n, count))
		want := int64(n)
		for done := false; !done; done, err = dev.Stream().Done() {
			check(t, err)
			for range 100 {
				atomic.AddInt64(&count.Host()[0], 1)
				want++
			}
		}
		if got := download(t, dev.Stream(), count)[0]; got != want {
			t.Errorf("got %d, want %d", got, want)
		}
	})
}

package robust

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/internal/test/devtest"
)

var (
	soakTime       = flag.Duration("soak", 500*time.Millisecond, "how long the soak test runs on each device")
	soakGoroutines = flag.Int("goroutines", 100, "how many goroutines it runs")
)

// A level is what the process holds while it is idle.
type level struct {
	cuda.Usage
	PoolUsed, PoolReserved, DeviceFree int
	Heap, Goroutines, Threads          int
}

func measure(t *testing.T, dev *cuda.Device) level {
	check(t, dev.Sync(), dev.TrimPool(0))
	pool := must(dev.PoolStats())
	runtime.GC()
	return level{
		dev.Usage(), pool.Used, pool.Reserved, must(dev.AvailableMemory()),
		metric("/gc/heap/live:bytes"), runtime.NumGoroutine(), osThreads(),
	}
}

// backAt allows for what is kept on purpose. Go keeps the descriptors of dead goroutines, and
// never ends a thread that was not locked.
func (l level) backAt(start level) bool {
	return l.Usage == start.Usage && l.PoolUsed <= start.PoolUsed && l.PoolReserved <= start.PoolReserved &&
		(!*alone || l.DeviceFree >= start.DeviceFree-8<<20) &&
		l.Heap <= start.Heap+2<<20 && l.Goroutines <= start.Goroutines+2 && l.Threads <= start.Threads+runtime.GOMAXPROCS(0)+4
}

func TestSoak(t *testing.T) {
	devtest.Each(t, func(t *testing.T, dev *cuda.Device) {
		cold := measure(t, dev)
		// A short run first loads the kernels, and fills the caches that the device keeps. The driver
		// keeps memory for the most streams and graphs that it has had at once, so this run sets that peak.
		soak(t, dev, 2**soakGoroutines, *soakTime/20)
		eventually(func() bool { return dev.Sync() == nil && dev.Usage() == cold.Usage })
		start := measure(t, dev)
		rounds := soak(t, dev, *soakGoroutines, *soakTime)
		var end level
		settled := eventually(func() bool { end = measure(t, dev); return end.backAt(start) && end.Usage == cold.Usage })
		t.Logf("%d rounds by %d goroutines in %v\n cold %+v\nstart %+v\n  end %+v", rounds, *soakGoroutines, *soakTime, cold, start, end)
		if !settled {
			t.Error("the process did not return to its starting level")
		}
	})
}

func soak(t *testing.T, dev *cuda.Device, goroutines int, d time.Duration) int64 {
	common := []*cuda.Stream{dev.Stream(), must(dev.NewStream()), must(dev.NewStream())}
	deadline := time.Now().Add(d)
	var rounds, lastCollection atomic.Int64
	var all sync.WaitGroup
	for id := range goroutines {
		all.Go(func() {
			rng := rand.New(rand.NewPCG(uint64(id), uint64(d)))
			for first := true; first || time.Now().Before(deadline) && !t.Failed(); first = false {
				if err := round(dev, common[rng.IntN(len(common))], rng); err != nil {
					t.Errorf("goroutine %d: %v", id, err)
				}
				if n := rounds.Add(1); n > lastCollection.Load()+500 || n == 20 {
					lastCollection.Store(n)
					runtime.GC()
				}
			}
		})
	}
	all.Wait()
	check(t, common[0].Sync(), common[1].Close(), common[2].Close())
	return rounds.Load()
}

// A worker keeps a buffer whose contents it can predict.
type worker struct {
	rng     *rand.Rand
	s       *cuda.Stream
	private bool // no other goroutine uses s
	b       cuda.Buffer[int32]
	first   int32 // b holds ramp(b.Len(), first)
}

// round does a few random things to one buffer, and checks it.
func round(dev *cuda.Device, common *cuda.Stream, rng *rand.Rand) (err error) {
	w := &worker{rng: rng, s: common, private: rng.IntN(2) == 0, first: rng.Int32N(1000)}
	if w.private {
		if w.s, err = dev.NewStream(); err != nil {
			return err
		}
		defer func() { err = errors.Join(err, w.s.Close()) }()
	}
	n := 1 + rng.IntN(200)
	if rng.IntN(50) == 0 {
		n = 1 + rng.IntN(scaled(dev, 400_000))
	}
	if w.b, err = cuda.Upload(w.s, ramp(n, w.first)); err != nil {
		return err
	}
	actions := []func() error{w.launch, w.copy, w.replay, w.fault, w.cancelWait, w.detour}
	for range 1 + rng.IntN(4) {
		i := rng.IntN(len(actions))
		if err := actions[i](); err != nil {
			return fmt.Errorf("action %d: %w", i, err)
		}
	}
	return errors.Join(holds(w.s, w.b, ramp(n, w.first)), w.discard(w.b.Free))
}

// discard sometimes leaves a thing to the garbage collector.
func (w *worker) discard(release func() error) error {
	if w.rng.IntN(4) == 0 {
		return nil
	}
	return release()
}

func (w *worker) increment(s *cuda.Stream) error {
	return launchAdd(s, cuda.Over(w.b.Len()), w.b, w.b, 1)
}

func (w *worker) launch() error {
	w.first++
	return w.increment(w.s)
}

func (w *worker) copy() (err error) {
	old := w.b
	if w.b, err = cuda.Make[int32](w.s, old.Len()); err != nil {
		return err
	}
	return errors.Join(cuda.Copy(w.s, w.b, old), old.Fill(w.s, -1), w.discard(old.Free))
}

func (w *worker) replay() error {
	g, err := w.s.Device().Record(func(s *cuda.Stream) error { return errors.Join(w.increment(s), w.increment(s)) })
	if err != nil {
		return err
	}
	w.first += 4
	return errors.Join(g.Launch(w.s), g.Launch(w.s), w.discard(g.Close))
}

func (w *worker) fault() error {
	if !w.private {
		return nil // the fault could reach any of the stream's users
	}
	i := w.b.Len() + w.rng.IntN(1000)
	return errors.Join(launchPoke(w.s, grid(2, 33), w.b, i), isPokeFault(w.s.Recover(), i, w.b.Len()))
}

func (w *worker) cancelWait() error {
	ctx, cancel := context.WithTimeout(context.Background(), time.Duration(w.rng.IntN(200))*time.Microsecond)
	defer cancel()
	if err := errors.Join(w.launch(), w.s.SyncContext(ctx)); !errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	return nil
}

// detour does one launch on another stream.
func (w *worker) detour() error {
	other, err := w.s.Fork()
	if err != nil {
		return err
	}
	w.first++
	return errors.Join(w.increment(other), w.s.WaitFor(other), other.Close())
}

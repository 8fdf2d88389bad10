package robust

import (
	"errors"
	"runtime"
	"sync"
	"testing"

	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/internal/test/devtest"
)

// onNewThread runs f on an OS thread that ends with it.
func onNewThread(f func() error) error {
	done := make(chan error)
	go func() {
		runtime.LockOSThread()
		done <- f()
	}()
	return <-done
}

// steps returns a small program, one call to a step.
func steps(dev *cuda.Device, first int32) []func() error {
	var s *cuda.Stream
	var b cuda.Buffer[int32]
	var g *cuda.Graph
	return []func() error{
		func() (err error) { s, err = dev.NewStream(); return err },
		func() (err error) { b, err = cuda.Upload(s, ramp(100, first)); return err },
		func() error { return launchAdd(s, cuda.Over(100), b, b, 1) },
		func() (err error) {
			g, err = dev.Record(func(s *cuda.Stream) error { return launchAdd(s, cuda.Over(100), b, b, 2) })
			return err
		},
		func() error { return g.Launch(s) },
		func() error { return s.Sync() },
		func() error { return holds(s, b, ramp(100, first+3)) },
		func() error { return g.Close() },
		func() error { return b.Free() },
		func() error { return s.Close() },
	}
}

func TestEachCallMayComeFromAnotherThread(t *testing.T) {
	devtest.Each(t, func(t *testing.T, dev *cuda.Device) {
		for _, step := range append(steps(dev, 0), dev.Close) {
			check(t, onNewThread(step))
		}
	})
}

func TestCloseMayRaceWithAnything(t *testing.T) {
	devtest.Each(t, func(t *testing.T, anchor *cuda.Device) {
		for round := range 60 {
			dev := must(cuda.Open(anchor.Info().ID))
			s := must(dev.NewStream())
			a, b := must(cuda.Upload(s, ramp(64, 0))), must(cuda.Make[int32](s, 64))
			g := must(dev.Record(func(s *cuda.Stream) error { return launchAdd(s, cuda.Over(64), b, a, 1) }))
			uses := []func() error{
				func() error { return launchAdd(s, cuda.Over(64), b, a, 1) },
				func() error { return cuda.Copy(s, b, a) },
				func() error { return b.CopyFrom(s, ramp(64, 0)) },
				func() error { return b.Fill(s, 7) },
				func() error { return holds(s, a, ramp(64, 0)) },
				func() error { return g.Launch(s) },
				func() error { return s.WaitFor(dev.Stream()) },
				s.Sync,
				func() error { _, err := cuda.Make[int32](s, 8); return err },
				func() error { return inOrder(steps(dev, 0)...) },
			}
			closers := []func() error{dev.Close, s.Close, g.Close, a.Free, b.Free}
			var all sync.WaitGroup
			run := func(times int, f func() error) {
				all.Go(func() {
					for range times {
						if err := f(); err != nil && !errors.Is(err, cuda.ErrClosed) {
							t.Errorf("round %d: %v", round, err)
						}
						runtime.Gosched()
					}
				})
			}
			for _, use := range uses {
				run(8, use)
			}
			for range round % 7 {
				runtime.Gosched()
			}
			run(2, closers[round%len(closers)])
			run(2, closers[round/len(closers)%len(closers)])
			all.Wait()
			check(t, dev.Close())
		}
	})
}

// inOrder runs the steps until one fails.
func inOrder(steps ...func() error) error {
	for _, step := range steps {
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}

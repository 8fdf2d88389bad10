package robust

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"

	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/internal/test/devtest"
)

func TestAFaultAmongWaitingThreadsIsWholeAndHangsNothing(t *testing.T) {
	const blocks, threads = 3, 70
	devtest.Each(t, func(t *testing.T, dev *cuda.Device) {
		s := dev.Stream()
		counts := must(cuda.Make[int32](s, blocks))
		for place := range places {
			for _, culprit := range []int{-1, 0, 31, 32, threads - 1, blocks*threads - 1} {
				check(t, launchMeet(s, grid(blocks, threads), counts, culprit, place))
				err := s.Recover()
				f, ok := errors.AsType[*cuda.Fault](err)
				if !ok || culprit >= 0 && f.Block.X*threads+f.Thread.X != culprit ||
					f.Message != fmt.Sprintf("index out of range [%d] with length %d", 1000*(f.Block.X+1)+f.Thread.X, blocks) {
					t.Errorf("culprit %d at place %d: %#v", culprit, place, err)
				}
				check(t, counts.Fill(s, 0), launchMeet(s, grid(blocks, threads), counts, 0, places))
				check(t, holds(s, counts, []int32{threads, threads, threads}))
			}
		}
	})
}

func TestAFaultEndsThoseWhoPollForItsThread(t *testing.T) {
	devtest.Each(t, func(t *testing.T, dev *cuda.Device) {
		s := dev.Stream()
		state := must(cuda.Make[int32](s, 2))
		check(t, launchRelay(s, grid(20, 1), state, 5))
		if f, ok := errors.AsType[*cuda.Fault](s.Recover()); !ok || f.Message != "dropped the baton" {
			t.Errorf("got %v", f)
		}
		check(t, state.Fill(s, 0), launchRelay(s, grid(20, 1), state, -1), holds(s, state, []int32{20, 20}))
	})
}

// Work queued behind a fault still runs, polling loops included.
func TestAnEarlierFaultDoesNotEndALaterPoll(t *testing.T) {
	devtest.Each(t, func(t *testing.T, dev *cuda.Device) {
		s := dev.Stream()
		state := must(cuda.Make[int32](s, 2))
		fault := func(s *cuda.Stream) error { return launchPoke(s, oneThread, state, 2) }
		poll := func(s *cuda.Stream) error { return launchRelay(s, grid(20, 1), state, -1) }
		both := func(s *cuda.Stream) error { return errors.Join(fault(s), poll(s)) }
		for name, queue := range map[string][]func(*cuda.Stream) error{
			"launches":   {both},
			"one graph":  {must(dev.Record(both)).Launch},
			"two graphs": {must(dev.Record(fault)).Launch, must(dev.Record(poll)).Launch},
		} {
			err := state.Fill(s, 0)
			for _, q := range queue {
				err = errors.Join(err, q(s))
			}
			if err := errors.Join(err, isPokeFault(s.Recover(), 2, 2), holds(s, state, []int32{20, 20})); err != nil {
				t.Errorf("%s: %v", name, err)
			}
		}
	})
}

// A real GPU gives a graph's kernel the same grid number in every launch of the graph.
func TestAGraphsFaultDoesNotEndThePollsOfItsNextLaunch(t *testing.T) {
	devtest.Each(t, func(t *testing.T, dev *cuda.Device) {
		s := dev.Stream()
		first, second := must(cuda.Make[int32](s, 2)), must(cuda.Make[int32](s, 2))
		g := must(dev.Record(func(s *cuda.Stream) error {
			return errors.Join(launchRelay(s, grid(20, 1), first, 5), launchRelay(s, grid(20, 1), second, -1))
		}))
		check(t, g.Launch(s), first.Fill(s, 100), g.Launch(s)) // the second time, nobody holds ticket 5
		if f, ok := errors.AsType[*cuda.Fault](s.Recover()); !ok || f.Message != "dropped the baton" {
			t.Errorf("got %v", f)
		}
		check(t, holds(s, first, []int32{120, 120}), holds(s, second, []int32{40, 40}))
	})
}

func TestEachFaultReachesTheStreamThatRanIt(t *testing.T) {
	devtest.Each(t, func(t *testing.T, dev *cuda.Device) {
		b := must(cuda.Make[int32](dev.Stream(), 1))
		g := must(dev.Record(func(s *cuda.Stream) error { return launchPoke(s, oneThread, b, 99) }))
		var all sync.WaitGroup
		for i := range 6 {
			s, own := must(dev.NewStream()), must(cuda.Make[int32](dev.Stream(), 1))
			all.Go(func() {
				for round := range 30 {
					var err error
					switch (i + round) % 3 {
					case 0:
						err = errors.Join(launchPoke(s, grid(2, 40), b, i+1), isPokeFault(s.Recover(), i+1, 1))
					case 1:
						err = errors.Join(g.Launch(s), isPokeFault(s.Recover(), 99, 1))
					default:
						err = errors.Join(launchPoke(s, oneThread, own, 0), s.Sync())
					}
					if err != nil {
						t.Errorf("stream %d, round %d: %v", i, round, err)
					}
				}
			})
		}
		all.Wait()
		check(t, dev.Stream().Sync())
	})
}

func TestTheFirstFaultIsKeptAndLaterWorkRuns(t *testing.T) {
	devtest.Each(t, func(t *testing.T, dev *cuda.Device) {
		s := dev.Stream()
		b := must(cuda.Make[int32](s, 1))
		ways := []func(i int) error{
			func(i int) error { return launchPoke(s, oneThread, b, i) },
			func(i int) error {
				g := must(dev.Record(func(s *cuda.Stream) error { return launchPoke(s, oneThread, b, i) }))
				return errors.Join(g.Launch(s), g.Close())
			},
		}
		for _, first := range ways {
			for _, second := range ways {
				check(t, b.Fill(s, 0), first(5), second(6), second(0))
				got, err := cuda.Download(s, b)
				check(t, isPokeFault(err, 5, 1), isPokeFault(s.Err(), 5, 1), isPokeFault(s.Recover(), 5, 1), s.Sync())
				if got[0] != 1 {
					t.Error("the launch behind the faults did not run")
				}
			}
		}
	})
}

func TestAHundredThousandFaultsLeaveTheDeviceUsable(t *testing.T) {
	devtest.Each(t, func(t *testing.T, dev *cuda.Device) {
		s, n := dev.Stream(), 100_000
		if !*alone && (!dev.IsGPU() || devtest.Simulated(dev)) {
			n = 2000
		}
		b := must(cuda.Make[int32](s, 1))
		before := dev.Usage()
		for i := 1; i <= n; i++ {
			check(t, launchPoke(s, oneThread, b, i), isPokeFault(s.Recover(), i, 1))
		}
		for i := 1; i <= n; i++ {
			check(t, launchPoke(s, oneThread, b, i))
		}
		check(t, isPokeFault(s.Recover(), 1, 1))
		if dev.Usage() != before {
			t.Errorf("the device holds %+v, and held %+v", dev.Usage(), before)
		}
		check(t, b.Free(), inOrder(steps(dev, 0)...))
		t.Logf("%d faults taken one by one, and %[1]d more in a row", n)
	})
}

// inChild runs the calling test again in a process of its own, and reports whether this is it.
func inChild(t *testing.T) bool {
	const variable = "GOUDA_TEST_CHILD"
	if os.Getenv(variable) != "" {
		return true
	}
	cmd := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$", "-test.v")
	cmd.Env = append(os.Environ(), variable+"=1")
	if out, err := cmd.CombinedOutput(); err != nil || !strings.Contains(string(out), "--- PASS: "+t.Name()) {
		t.Errorf("%v\n%s", err, out)
	}
	return false
}

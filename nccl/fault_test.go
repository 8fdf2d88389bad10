package nccl

import (
	"errors"
	"fmt"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/kernel"
)

//go:generate go tool gouda gen

//gouda:kernel
func touch(t kernel.Thread, x []int, i int) { x[i] = 1 }

var errHost = errors.New("a host function failed")

type work func(s *cuda.Stream) error

// sources are the ways in which a stream may come to fail, or with bad false, not to.
func sources(x cuda.Buffer[int], bad bool, branches *[]*cuda.Stream) map[string]work {
	index, result := 0, error(nil)
	if bad {
		index, result = x.Len(), errHost
	}
	launch := func(s *cuda.Stream) error { return launchTouch(s, cuda.Over(1), x, index) }
	return map[string]work{
		"kernel": launch,
		"call":   func(s *cuda.Stream) error { return s.Call(func() error { return result }) },
		"branch": func(s *cuda.Stream) error {
			branch, err := s.Fork()
			if err != nil {
				return err
			}
			*branches = append(*branches, branch)
			return errors.Join(launch(branch), s.WaitFor(branch))
		},
	}
}

// exerciseFaults has rank 1 fail before each kind of operation. All ranks of a job call it.
func (r rank) exerciseFaults() {
	me, last := r.rank, r.size-1
	x, all := upload(r, 1), upload(r, make([]int, r.size)...)
	var branches []*cuda.Stream
	defer func() {
		for _, branch := range branches {
			_ = branch.Close() // its fault has been checked
		}
	}()
	queue := func(ops ...Op) work {
		return func(s *cuda.Stream) error { return r.Queue(r.t.Context(), s, ops...) }
	}
	relay := func(s *cuda.Stream) (err error) { // from each rank to the next, so rank 0 takes nothing
		if me > 0 {
			err = queue(Recv(x, me-1))(s)
		}
		if me < last {
			err = errors.Join(err, queue(Send(x, me+1))(s))
		}
		return err
	}
	for _, c := range []struct {
		name    string
		op      work
		reached bool
	}{
		{"AllReduce", queue(AllReduce(x, x, Max)), true},
		{"Reduce", queue(Reduce(x, x, Max, 0)), true},
		{"Broadcast and AllGather", queue(Broadcast(x, 1), AllGather(all, all.Slice(me, me+1))), true},
		{"a relay", relay, me > 1},
		{"a ring", queue(Send(x, (me+1)%r.size), Recv(all.Slice(0, 1), (me+last)%r.size)), me == 2%r.size},
	} {
		for _, source := range []string{"kernel", "call", "branch"} {
			before := sources(x, me == 1, &branches)[source]
			for form, run := range []func(){
				func() { r.must(errors.Join(before(r.s), c.op(r.s))) },
				func() { r.inGraph(func(s *cuda.Stream) error { return errors.Join(before(s), c.op(s)) }) },
				func() { r.must(before(r.s)); r.inGraph(c.op) },
			} {
				run()
				_, err := x.Get(r.s, 0)
				if peer := errors.Is(err, ErrPeerFault); peer != (c.reached && me != 1) || (err != nil) != (peer || me == 1) {
					r.t.Errorf("rank %d, after a %s and %s in form %d: got %v", me, source, c.name, form, err)
				}
				_ = r.s.Recover() // it is err again
			}
		}
	}
	r.must(sources(x, me == 1, nil)["kernel"](r.s))
	if _, err := r.Inventory(r.t.Context(), r.s); err == nil || r.s.Recover() == nil {
		r.t.Errorf("rank %d: Inventory missed the fault", me)
	}
	y := upload(r, 1)
	r.run(AllReduce(y, y, Sum))
	expect(r, "a sum after Recover", y, r.size)
}

func (r rank) inGraph(w work) {
	g, err := r.device.Record(w)
	if r.must(err); err == nil {
		r.must(errors.Join(g.Launch(r.s), g.Close()))
	}
}

func together(ranks []rank, f func(rank)) {
	var wg sync.WaitGroup
	for _, r := range ranks {
		wg.Go(func() { f(r) })
	}
	wg.Wait()
}

func TestFaultReachesTheRanksThatTakeItsData(t *testing.T) {
	for _, n := range []int{2, 4} {
		t.Run(fmt.Sprint(n), func(t *testing.T) {
			_, ranks := scriptedJob(t, n)
			together(ranks, rank.exerciseFaults)
		})
	}
}

func TestPeerFaultSparesEarlierEvents(t *testing.T) {
	_, ranks := scriptedJob(t, 2)
	together(ranks, func(r rank) {
		x := upload(r, 1)
		var events [2]*cuda.Event
		for i := range events {
			events[i], _ = r.device.NewEvent()
			r.must(errors.Join(launchTouch(r.s, cuda.Over(1), x, i*r.rank), r.Queue(t.Context(), r.s, AllReduce(x, x, Sum)), events[i].Record(r.s)))
		}
		if late, early := events[1].Sync(), events[0].Sync(); late == nil || early != nil {
			t.Errorf("rank %d: the events have %v, then %v", r.rank, early, late)
		}
		_ = r.s.Recover()
	})
}

func TestAbortIsTheFaultOfItsStreams(t *testing.T) {
	for _, graph := range []bool{false, true} {
		t.Run(fmt.Sprint("graph=", graph), func(t *testing.T) {
			d, ranks := scriptedJob(t, 2)
			r := ranks[0]
			x := upload(r, 1)
			begun := make(chan bool, 2)
			run := func(s *cuda.Stream) error {
				return errors.Join(s.Call(func() error { begun <- true; return nil }), r.Queue(t.Context(), s, AllReduce(x, x, Sum)))
			}
			bystander, err := r.s.Fork()
			if r.must(err); graph {
				g, err := r.device.Record(run)
				r.must(err)
				run = g.Launch
			}
			r.must(errors.Join(run(r.s), r.s.Call(func() error { t.Error("a Call ran behind the abort"); return nil })))
			behind, err := r.s.Fork()
			r.must(err)
			<-begun
			r.Abort()
			for _, err := range []error{x.CopyTo(r.s, []int{0}), r.s.Sync(), behind.Close(), r.s.Recover()} {
				wantError(t, err, ErrAborted)
			}
			r.must(errors.Join(r.s.Sync(), bystander.Close()))

			d.Calls()
			wantError(t, errors.Join(run(r.s), r.s.Recover()), ErrAborted)
			for _, call := range d.Calls() {
				if call == "GraphLaunch" || call == "AllReduce" {
					t.Error(call, "after the abort")
				}
			}
		})
	}
}

// The scripted NCCL, like the real one over NVLink, lets an aborted rank go on sending.
func TestLateRankTakesNothingFromAnAbortedOne(t *testing.T) {
	_, ranks := scriptedJob(t, 2)
	late, arrive := ranks[1], make(chan struct{})
	sums := []cuda.Buffer[int]{upload(ranks[0], 1), upload(late, 1)}
	late.must(late.s.Call(func() error { <-arrive; return nil }))
	for i, r := range ranks {
		sum := AllReduce(sums[i], sums[i], Sum)
		r.must(errors.Join(r.Queue(t.Context(), r.s, sum), r.Queue(t.Context(), r.s, sum)))
	}
	ranks[0].Abort()
	wantError(t, ranks[0].s.Sync(), ErrAborted)
	close(arrive)
	_, err := sums[1].Get(late.s, 0)
	wantText(t, err, "rank 0 has aborted")
	if left, _ := filepath.Glob(late.link.notice.file.Name()); left != nil {
		t.Error("left behind:", left)
	}
}

func TestAbortAfterARanksWorkSparesTheOthers(t *testing.T) {
	_, ranks := scriptedJob(t, 2)
	r, x := ranks[1], upload(ranks[1], 1)
	r.must(r.Queue(t.Context(), r.s, AllReduce(x, x, Sum)))
	y := upload(ranks[0], 1)
	ranks[0].run(AllReduce(y, y, Sum))
	ranks[0].Abort()
	ranks[0].must(ranks[0].Close())
	expect(r, "the sum", x, 2)
}

func TestAbortTravelsOnThroughAnotherJob(t *testing.T) {
	for form, run := range []func(r rank, first, second work){
		func(r rank, first, second work) { r.must(errors.Join(first(r.s), second(r.s))) },
		func(r rank, first, second work) { r.inGraph(first); r.must(second(r.s)) },
		func(r rank, first, second work) { r.must(first(r.s)); r.inGraph(second) },
		func(r rank, first, second work) {
			r.inGraph(func(s *cuda.Stream) error { return errors.Join(first(s), second(s)) })
		},
	} {
		t.Run(fmt.Sprint(form), func(t *testing.T) {
			_, ranks := scriptedJob(t, 2)
			r, other := ranks[0], ranks[1]
			stuck, err := JoinAll(t.Context(), r.device, other.device)
			if err != nil {
				t.Fatal(err)
			}
			x, y := upload(r, 1), upload(other, 1)
			sum := func(c *Comm) work {
				return func(s *cuda.Stream) error { return c.Queue(t.Context(), s, AllReduce(x, x, Sum)) }
			}
			run(r, sum(stuck[0]), sum(r.Comm))
			other.must(other.Queue(t.Context(), other.s, AllReduce(y, y, Sum)))
			stuck[0].Abort()
			wantError(t, other.s.Recover(), ErrPeerFault)
			wantError(t, r.s.Recover(), ErrAborted)
		})
	}
}

func TestAbortDoesNotWaitForTheStreamToEmpty(t *testing.T) {
	d, r, _ := stuck(t)
	defer d.Hold()()
	time.AfterFunc(5*time.Millisecond, r.Abort)
	wantError(t, r.Sync(t.Context(), r.s), ErrAborted)
	wantError(t, r.Close(), ErrAborted)
}

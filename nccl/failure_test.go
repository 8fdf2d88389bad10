package nccl

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/driver"
	"github.com/gouda-gpu/gouda/internal/bindings/nccl"
	"github.com/gouda-gpu/gouda/internal/test/fakedriver"
)

func eventually(holds func() bool) bool {
	for start := time.Now(); !holds(); time.Sleep(time.Millisecond) {
		if time.Since(start) > 20*time.Second {
			return false
		}
	}
	return true
}

func within(t *testing.T, d time.Duration) context.Context {
	ctx, cancel := context.WithTimeout(t.Context(), d)
	t.Cleanup(cancel)
	return ctx
}

func wantError(t *testing.T, err error, kinds ...error) {
	t.Helper()
	for _, kind := range kinds {
		if !errors.Is(err, kind) {
			t.Errorf("got %v, want %v", err, kind)
		}
	}
}

func TestRankThatNeverComes(t *testing.T) {
	_, devs := scriptedGPUs(t, 1)
	id, err := NewID()
	if err != nil {
		t.Fatal(err)
	}
	_, err = JoinID(within(t, 20*time.Millisecond), devs[0], id, 0, 2)
	wantError(t, err, context.DeadlineExceeded)
}

func TestRankThatFailsToJoinReleasesTheOthers(t *testing.T) {
	d, devs := scriptedGPUs(t, 3)
	d.FailNth("CommInitRankConfig", 2, driver.Result(nccl.SystemError))
	_, err := JoinAll(t.Context(), devs...)
	wantError(t, err, nccl.SystemError)
}

// stuck returns a rank whose stream waits for a peer that does nothing.
func stuck(t *testing.T) (*fakedriver.Driver, rank, Op) {
	d, ranks := scriptedJob(t, 2)
	r := ranks[0]
	x := upload(r, 1)
	r.must(r.Queue(t.Context(), r.s, AllReduce(x, x, Sum)))
	return d, r, AllReduce(x, x, Sum)
}

func TestWaitGivesUpAndFreesTheStream(t *testing.T) {
	_, r, op := stuck(t)
	wantError(t, r.Sync(within(t, 10*time.Millisecond), r.s), ErrAborted, context.DeadlineExceeded)
	wantError(t, r.Queue(t.Context(), r.s, op), ErrAborted, context.DeadlineExceeded)
	wantError(t, r.s.Recover(), ErrAborted, context.DeadlineExceeded)
	r.must(errors.Join(r.s.Sync(), r.Close(), r.Close()))
	wantError(t, r.Queue(t.Context(), r.s, op), cuda.ErrClosed)
}

func TestQueueThatBlocksIsAbortedAtItsDeadline(t *testing.T) {
	_, r, op := stuck(t)
	r.link.calls.Lock() // as a call does that waits for a peer, until the abort
	context.AfterFunc(r.link.broken, r.link.calls.Unlock)
	wantError(t, r.Queue(within(t, 200*time.Millisecond), r.s, op), context.DeadlineExceeded)
	r.Abort() // in case the deadline passed before Queue began
}

func TestFailureThatNCCLReportsNeedsNoDeadline(t *testing.T) {
	d, r, _ := stuck(t)
	d.ReportRemoteError()
	wantError(t, r.Sync(context.Background(), r.s), ErrAborted, nccl.RemoteError)
}

func TestAbortReleasesAWait(t *testing.T) {
	_, r, _ := stuck(t)
	time.AfterFunc(5*time.Millisecond, r.Abort)
	wantError(t, r.Sync(context.Background(), r.s), ErrAborted)
}

func TestCloseDoesNotHang(t *testing.T) {
	_, r, _ := stuck(t)
	patience := closePatience
	closePatience = 500 * time.Millisecond
	defer func() { closePatience = patience }()
	wantError(t, r.Close(), ErrAborted)
}

func TestRefusalInAGroupAborts(t *testing.T) {
	d, r, op := stuck(t)
	d.FailNth("AllReduce", 2, driver.Result(nccl.InvalidUsage))
	wantError(t, r.Queue(t.Context(), r.s, op, op), ErrAborted, nccl.InvalidUsage)
}

// NCCL's own closing would wait for the graph for ever.
func TestGraphKeepsTheCommunicator(t *testing.T) {
	d, ranks := scriptedJob(t, 2)
	r := ranks[0]
	x := upload(r, 1)
	g, err := r.device.Record(func(s *cuda.Stream) error { return r.Queue(t.Context(), s, AllReduce(x, x, Sum)) })
	r.must(errors.Join(err, r.Close(), ranks[1].Close()))
	if n := d.Live()["communicator"]; n != 1 {
		t.Errorf("%d communicators while the graph lives", n)
	}
	if r.must(g.Close()); !eventually(func() bool { return d.Live()["communicator"] == 0 }) {
		t.Error("the communicator outlives the graph")
	}
}

func TestBadJoins(t *testing.T) {
	_, devs := scriptedGPUs(t, 1)
	cpu, err := cuda.Open("cpu")
	if err != nil {
		t.Fatal(err)
	}
	defer cpu.Close()
	id, _ := NewID()
	errorOf := func(_ any, err error) error { return err }
	wantError(t, errorOf(JoinID(t.Context(), devs[0], id, 2, 2)), cuda.ErrInvalid)
	wantError(t, errorOf(JoinID(t.Context(), devs[0], ID{}, 0, 2)), cuda.ErrInvalid)
	wantError(t, errorOf(JoinID(t.Context(), nil, id, 0, 1)), cuda.ErrInvalid)
	wantError(t, errorOf(JoinID(t.Context(), cpu, id, 0, 2)), cuda.ErrNoGPU)
	wantError(t, errorOf(JoinID(within(t, 0), devs[0], id, 0, 2)), context.DeadlineExceeded)
	wantError(t, errorOf(JoinAll(t.Context())), cuda.ErrInvalid)
	wantError(t, errorOf(JoinAll(t.Context(), devs[0], devs[0])), cuda.ErrInvalid)
}

func TestLocalRankPicksTheGPU(t *testing.T) {
	t.Setenv("GOUDA_DEVICE", "")
	for _, c := range []struct {
		gpus, localRank int
		want            string
	}{{4, 2, "gpu:2"}, {1, 2, "gpu:0"}, {2, 2, "machine with 2 GPUs"}, {0, 0, "GPU"}} {
		d := fakedriver.New(fakedriver.Config{GPUs: c.gpus})
		dev, err := openFor("join", placement{rank: 6, size: 8, localRank: c.localRank})
		if err == nil && dev.Info().ID != c.want || err != nil && (!errors.Is(err, cuda.ErrNoGPU) || !strings.Contains(err.Error(), c.want)) {
			t.Errorf("%+v: got %v, %v", c, dev, err)
		}
		if err == nil {
			_ = dev.Close()
		}
		d.Close()
	}
}

func TestIDAsText(t *testing.T) {
	var id, back ID
	id.raw.Internal[0], id.raw.Internal[127] = 1, 2
	text, _ := id.MarshalText()
	if err := back.UnmarshalText(text); err != nil || back != id {
		t.Errorf("got %v, %v", back, err)
	}
	wantError(t, back.UnmarshalText(text[2:]), cuda.ErrInvalid)
	wantError(t, back.UnmarshalText([]byte("no")), cuda.ErrInvalid)
}

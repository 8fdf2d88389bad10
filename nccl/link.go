package nccl

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"sync"
	"sync/atomic"
	"time"
	"unsafe"

	"github.com/gouda-gpu/gouda/driver"
	"github.com/gouda-gpu/gouda/internal/bindings/nccl"
	"github.com/gouda-gpu/gouda/internal/device"
)

// A link is NCCL's communicator, from its making to its end.
//
// It is of NCCL's blocking kind, because the other kind starts a thread for each
// operation. A call that is stuck is released by ncclCommAbort, which would also
// free the communicator under that call's feet. Inside a group, though, it only
// raises the flag that calls and kernels poll, and frees at the group's end. So
// a keeper goroutine aborts at once, and ends the group when all have left.
type link struct {
	handle atomic.Uintptr // NCCL sets it early in the joining; 0 in a job of one rank
	calls  sync.Mutex     // NCCL takes one call at a time

	watched watchList // the contexts of the calls in progress

	// These two are nil in a job of one rank.
	sockets *socketWatch
	notice  *abortNotice

	resource atomic.Pointer[device.Resource] // the link's own, once it has joined

	broken context.Context // its cause says why
	abort  context.CancelCauseFunc

	unused chan struct{} // closed when no call, stream or graph needs the link any more
	ended  chan error    // the keeper's last word; nil if there is no keeper
}

const (
	oldestVersion = 22200 // the first whose abort can be part of a group
	pollInterval  = 20 * time.Millisecond
	sweepInterval = time.Second // for sockets that NCCL's own threads open

	// abortPatience bounds closing after an abort. Each queued kernel of NCCL's spins for
	// milliseconds before it looks at the flag, and nothing takes a kernel off a stream.
	abortPatience = 2 * time.Second
)

// closePatience bounds each of the waits in closing, which has no context.
var closePatience = 30 * time.Second

func checkVersion() error {
	var v int32
	if err := nccl.GetVersion(&v); err != nil || v >= oldestVersion {
		return err
	}
	path, _ := nccl.Load()
	return fmt.Errorf("%w: %s is older than NCCL 2.22", errors.ErrUnsupported, path)
}

// describe adds NCCL's latest warning, which says far more than its codes do.
func describe(err error) error {
	if _, ok := errors.AsType[nccl.Result](err); !ok {
		return err
	}
	if warning, _ := nccl.GetLastError(0); warning != "" {
		return fmt.Errorf("%w; NCCL's last warning: %s", err, warning)
	}
	return err
}

func newLink() *link {
	l := &link{unused: make(chan struct{})}
	l.broken, l.abort = context.WithCancelCause(context.Background())
	return l
}

func (l *link) comm() nccl.Comm { return nccl.Comm(l.handle.Load()) }

// err returns why the link is broken, or nil.
func (l *link) err() error {
	if l.broken.Err() == nil {
		return nil
	}
	return context.Cause(l.broken)
}

// outcome is err for work that has finished, which another rank's abort may have spoilt.
func (l *link) outcome() error {
	if l.err() == nil {
		if a, posted := l.notice.read(); posted {
			return l.fail(fmt.Errorf("rank %d has aborted it", a.Rank))
		}
	}
	return l.err()
}

// fail breaks the link, and returns the first reason why it broke.
func (l *link) fail(cause error) error {
	l.abort(fmt.Errorf("%w: %w", ErrAborted, cause))
	return l.err()
}

// connect waits until every rank has come. If it fails, nothing is left to release.
func (l *link) connect(ctx context.Context, gpu driver.Device, id nccl.UniqueId, rank, size int) error {
	if err := checkVersion(); err != nil {
		return err
	}
	notice, err := openAbortNotice(id, rank)
	if err != nil {
		return err
	}
	defer notice.unlink() // by then every rank has it open, or the job has failed
	// The link may outlive the Device, if NCCL is slow to let go.
	var primary driver.Context
	if err := driver.DevicePrimaryCtxRetain(&primary, gpu); err != nil {
		return errors.Join(err, notice.close())
	}
	l.notice, l.sockets = notice, watchSockets()
	defer l.sockets.hide()
	joined := make(chan struct{})
	l.ended = make(chan error, 1)
	go func() {
		defer close(joined)
		if err := inContext(primary, func() error { return l.initRank(id, rank, size) }); err != nil {
			_ = l.fail(describe(err))
		}
	}()
	go func() {
		l.ended <- errors.Join(l.keep(primary, joined), notice.close(), driver.DevicePrimaryCtxRelease(gpu))
	}()
	select {
	case <-joined:
	case <-ctx.Done():
		_ = l.fail(fmt.Errorf("not every rank came: %w", reason(ctx)))
	}
	if err = l.err(); err != nil {
		close(l.unused)
	}
	return err
}

func inContext(c driver.Context, f func() error) error {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	if err := driver.CtxPushCurrent(c); err != nil {
		return err
	}
	return errors.Join(f(), driver.CtxPopCurrent(&c))
}

// initRank does not use ncclCommInitRank, which frees the communicator when it
// fails, perhaps just as the keeper aborts it.
func (l *link) initRank(id nccl.UniqueId, rank, size int) error {
	return l.settle(nccl.CommInitRankConfig((*nccl.Comm)(unsafe.Pointer(&l.handle)), int32(size), id, int32(rank), 0))
}

// settle waits for a call that $NCCL_COMM_BLOCKING=0 made return early.
func (l *link) settle(err error) error {
	for errors.Is(err, nccl.InProgress) && l.err() == nil {
		runtime.Gosched()
		err = l.status()
	}
	return err
}

func (l *link) status() error {
	var status nccl.Result
	if err := nccl.CommGetAsyncError(l.comm(), &status); err != nil || status == nccl.Success {
		return err
	}
	return status
}

// keep looks out for failures until the link is broken or unused, and ends it.
func (l *link) keep(primary driver.Context, joined <-chan struct{}) error {
	tick := time.NewTicker(pollInterval)
	defer tick.Stop()
	sweep := time.NewTicker(sweepInterval)
	defer sweep.Stop()
	l.awaitHandle(joined, tick.C)
	if l.comm() == 0 {
		return nil
	}
	for l.outcome() == nil {
		select {
		case <-l.broken.Done():
		case <-l.unused:
			if l.outcome() == nil {
				return inContext(primary, func() error { return describe(nccl.CommDestroy(l.comm())) })
			}
		case <-sweep.C:
			l.sockets.hide()
		case <-tick.C:
			if err := l.status(); err != nil && !errors.Is(err, nccl.InProgress) {
				_ = l.fail(describe(err))
			} else if err := l.watched.ended(); err != nil {
				_ = l.fail(fmt.Errorf("a rank is late or dead: %w", err))
			}
		}
	}
	var noticeErr error
	if r := l.resource.Load(); r != nil && r.InUse() {
		noticeErr = l.notice.post()
	}
	// NCCL needs no context here, and must be aborted even if ours is broken.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	err := errors.Join(noticeErr, nccl.GroupStart(), nccl.CommAbort(l.comm()))
	<-joined
	<-l.unused
	return errors.Join(err, nccl.GroupEnd())
}

// awaitHandle waits until joining has ended, or has been given up and can be
// aborted. NCCL takes the handle back if its first steps fail, so that must have
// stood for a while.
func (l *link) awaitHandle(joined <-chan struct{}, tick <-chan time.Time) {
	for age := 0; age < 3 || l.err() == nil; age++ {
		if l.comm() == 0 {
			age = 0
		}
		select {
		case <-joined:
			return
		case <-tick:
		}
	}
}

func (l *link) release() error {
	close(l.unused)
	if l.ended == nil {
		return nil
	}
	select {
	case err := <-l.ended:
		return err
	case <-time.After(closePatience):
		return fmt.Errorf("nccl: the other ranks have not closed after %v", closePatience)
	}
}

package gpu

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"
	"unsafe"

	"github.com/gouda-gpu/gouda/driver"
	"github.com/gouda-gpu/gouda/internal/device"
	"github.com/gouda-gpu/gouda/internal/device/shmem"
)

// A sharedEvent counts its recordings in memory that the processes share, and streams wait for the
// count. The driver's own such events work that way too, but nothing can end a wait for one whose
// recording process has died, and they do not carry faults.
type sharedEvent struct {
	gpu    *backend
	name   shmem.Name
	page   *shmem.Page
	state  *sharedState
	mapped device.Memory

	mu            sync.RWMutex                  // of state, against Close
	ownFault      atomic.Pointer[numberedFault] // the last in this process, with its type
	stop, stopped chan struct{}
}

type numberedFault struct {
	recording uint32
	err       error
}

// sharedState is the page's layout. Recordings are numbered from 1, and are reached in order.
type sharedState struct {
	reached  atomic.Uint32 // first, where streams wait on it
	recorded atomic.Uint32
	// The recordings from firstFailed to lastFailed include all that followed a fault.
	failed, firstFailed, lastFailed atomic.Uint32
	// Once abandoned is set, no recording after lastGood counts as reached without an error.
	abandoned, lastGood atomic.Uint32
	latest              [shmem.MaxUsers]atomic.Uint32 // each user's last recording
	message             [512]atomic.Uint32            // of the last fault, a byte in each
}

// after compares the numbers of recordings, which wrap round.
func after(a, b uint32) bool { return int32(a-b) > 0 }

var errAbandoned = errors.New("a process that recorded a shared event ended before its stream reached it")

// watchEvery is how soon a process's death ends the waits for it.
const watchEvery = 100 * time.Millisecond

// openSharedEvent needs the context current.
func (g *backend) openSharedEvent(name shmem.Name, open func(shmem.Name) (*shmem.Page, error)) (*sharedEvent, error) {
	page, err := open(name)
	if err != nil {
		return nil, err
	}
	e := &sharedEvent{gpu: g, name: name, page: page, state: (*sharedState)(unsafe.Pointer(&page.Memory[0])),
		stop: make(chan struct{}), stopped: make(chan struct{})}
	if e.mapped, err = g.Register(page.Memory); err != nil {
		_ = page.Close() // err says more
		return nil, err
	}
	if e.owes(page.User) { // the last user of that number has gone
		e.state.abandon()
	}
	go e.watch()
	return e, nil
}

// owes reports whether a user has a recording that is not reached.
func (e *sharedEvent) owes(user int) bool {
	latest, reached := e.state.latest[user].Load(), e.state.reached.Load()
	return latest != 0 && after(latest, reached) && !after(latest, e.state.recorded.Load()+1)
}

func (e *sharedEvent) watch() {
	defer close(e.stopped)
	tick := time.NewTicker(watchEvery)
	defer tick.Stop()
	for {
		select {
		case <-e.stop:
			return
		case <-tick.C:
		}
		for user := range shmem.MaxUsers {
			// It may have paid and gone between the first two questions.
			if e.state.abandoned.Load() != 0 || e.owes(user) && !e.page.Has(user) && e.owes(user) {
				e.state.abandon()
				break
			}
		}
	}
}

// abandon ends every wait, now and later, with an error.
func (s *sharedState) abandon() {
	if good := s.reached.Load(); s.abandoned.Load() == 0 {
		s.lastGood.Store(good)
		s.abandoned.Store(1)
	}
	s.reached.Store(s.recorded.Load() + 1<<30)
}

func (e *sharedEvent) Record(on device.Queue, fault func() error) error {
	s := e.state
	var n uint32
	for taken := false; !taken; taken = s.recorded.CompareAndSwap(n-1, n) {
		n = s.recorded.Load() + 1
		s.latest[e.page.User].Store(n)
	}
	err := e.StreamWait(on, n-1)
	if err == nil {
		err = on.Call(func() { e.reach(n, fault()) })
	}
	if err != nil {
		s.abandon()
	}
	return err
}

func (e *sharedEvent) reach(n uint32, fault error) {
	s := e.state
	if fault != nil {
		e.ownFault.Store(&numberedFault{n, fault})
		text := fault.Error() + "\x00"
		for i := range min(len(text), len(s.message)) {
			s.message[i].Store(uint32(text[i]))
		}
		if s.lastFailed.Store(n); s.failed.Load() == 0 {
			s.firstFailed.Store(n)
			s.failed.Store(1)
		}
	}
	s.reached.CompareAndSwap(n-1, n) // unless it has been abandoned
}

func (e *sharedEvent) Latest() uint32 { return e.state.recorded.Load() }

func (e *sharedEvent) Reached(n uint32) bool { return !after(n, e.state.reached.Load()) }

func (e *sharedEvent) StreamWait(on device.Queue, n uint32) error {
	if e.Reached(n) {
		return nil
	}
	q := on.(*queue)
	return q.gpu.Bind(func() error {
		return driver.StreamWaitValue32(q.handle, driver.DevicePtr(e.mapped.Addr), n, uint32(driver.CU_STREAM_WAIT_VALUE_GEQ))
	})
}

func (e *sharedEvent) Synchronize(n uint32, mode device.WaitMode) error {
	yieldFor := time.Duration(0)
	if mode != device.WaitBlock {
		yieldFor = watchEvery
	}
	return poll(yieldFor, func() (bool, error) {
		if e.Reached(n) {
			return true, nil
		}
		// A broken context runs no host function, so this process's own recording would never be reached.
		_, err := finished(e.gpu.quick(func() error { return driver.StreamQuery(e.gpu.service) }))
		return false, err
	})
}

// Fault may be asked after Close, by a stream that waited long ago.
func (e *sharedEvent) Fault(n uint32) error {
	e.mu.RLock()
	defer e.mu.RUnlock()
	s, own := e.state, e.ownFault.Load()
	switch {
	case own != nil && own.recording == n:
		return own.err
	case s.abandoned.Load() != 0 && after(n, s.lastGood.Load()):
		return errAbandoned
	case s.failed.Load() == 0 || after(s.firstFailed.Load(), n) || after(n, s.lastFailed.Load()):
		return nil
	}
	text := make([]byte, len(s.message))
	for i := range text {
		text[i] = byte(s.message[i].Load())
	}
	text, _, _ = bytes.Cut(text, []byte{0})
	return fmt.Errorf("the stream that recorded a shared event had failed: %s", text)
}

// Close needs the context current, and comes after all work that uses the event.
func (e *sharedEvent) Close() error {
	close(e.stop)
	<-e.stopped
	e.mu.Lock()
	defer e.mu.Unlock()
	final := new(sharedState)
	copy(unsafe.Slice((*byte)(unsafe.Pointer(final)), unsafe.Sizeof(*final)), e.page.Memory)
	e.state = final
	return cmp.Or(e.mapped.Release(), e.page.Close())
}

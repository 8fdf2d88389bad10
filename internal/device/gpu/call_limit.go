package gpu

import (
	"sync"
	"sync/atomic"
	"time"
)

// A callLimiter lets only a few goroutines into the driver at once. Calls queue up behind the
// driver's own locks, each on an OS thread, and Go would start another thread for each and never
// end them. Here they queue as goroutines instead.
type callLimiter struct {
	inside atomic.Int32
	extra  atomic.Int32 // places added because those inside did not come out

	line    sync.Mutex // held by the first in line
	waiting atomic.Bool
	left    chan struct{}
}

const (
	maxDriverCalls = 8
	// Those inside may be waiting for the first in line, so it does not wait for ever.
	callLimitTimeout = 100 * time.Millisecond
)

var driverCalls = callLimiter{left: make(chan struct{}, 1)}

func (t *callLimiter) tryEnter() bool {
	for {
		inside := t.inside.Load()
		if inside >= maxDriverCalls+t.extra.Load() {
			return false
		}
		if t.inside.CompareAndSwap(inside, inside+1) {
			return true
		}
	}
}

func (t *callLimiter) enter() {
	if !t.waiting.Load() && t.tryEnter() {
		return
	}
	if isBound() { // so it is inside already, on a thread of its own
		t.inside.Add(1)
		return
	}
	t.line.Lock()
	defer t.line.Unlock()
	t.waiting.Store(true)
	defer t.waiting.Store(false)
	for !t.tryEnter() {
		select {
		case <-t.left:
		case <-time.After(callLimitTimeout):
			t.extra.Add(1)
		}
	}
}

func (t *callLimiter) leave() {
	t.inside.Add(-1)
	if t.waiting.Load() {
		select {
		case t.left <- struct{}{}:
		default:
		}
	}
}

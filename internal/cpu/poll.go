package cpu

import (
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

// pollGrace is how long a launch that has faulted waits for a thread that
// polls through sync/atomic, which nothing can interrupt.
const pollGrace = 2 * time.Second

var (
	// stopping counts the polling launches that have faulted and not yet ended.
	stopping atomic.Int32
	// pollingWorkers maps a worker's goroutine number to its *pollers.
	pollingWorkers sync.Map
)

// pollers stops the threads of one launch that wait for one that has faulted.
// An atomic operation is given no Thread, so it finds its launch by goroutine.
type pollers struct {
	faulted chan struct{}
	workers sync.Map // of goroutine numbers
}

func newPollers() *pollers { return &pollers{faulted: make(chan struct{})} }

// enrol adds the calling goroutine, and so those that it starts.
func (p *pollers) enrol() {
	self, _ := goroutineNumbers()
	pollingWorkers.Store(self, p)
	p.workers.Store(self, nil)
}

func (p *pollers) wait(done <-chan struct{}) {
	select {
	case <-done:
	case <-p.faulted:
		stopping.Add(1)
		select {
		case <-done:
		case <-time.After(pollGrace):
		}
		stopping.Add(-1)
	}
	for worker := range p.workers.Range {
		pollingWorkers.Delete(worker)
	}
}

// Poll ends the calling thread if its launch has faulted.
func Poll() {
	if stopping.Load() != 0 {
		stopIfFaulted()
	}
}

func stopIfFaulted() {
	self, parent := goroutineNumbers()
	p, ok := pollingWorkers.Load(self)
	if !ok {
		p, ok = pollingWorkers.Load(parent)
	}
	if !ok {
		return
	}
	select {
	case <-p.(*pollers).faulted:
		panic(stopped{})
	default:
	}
}

// goroutineNumbers identifies the calling goroutine and the one that started it.
func goroutineNumbers() (self, parent string) {
	buf := make([]byte, 1<<10)
	n := runtime.Stack(buf, false)
	for ; n == len(buf); n = runtime.Stack(buf, false) {
		buf = make([]byte, 4*len(buf))
	}
	trace := string(buf[:n])
	self, _, _ = strings.Cut(strings.TrimPrefix(trace, "goroutine "), " ")
	_, parent, _ = strings.Cut(trace, " in goroutine ")
	parent, _, _ = strings.Cut(parent, "\n")
	return self, parent
}

package device

import (
	"context"
	"math"
	"sync"
	"sync/atomic"
)

// progress numbers a stream's pieces of work from 1, and lets any number of goroutines wait for a
// position while only one of them, the leader, waits in the backend.
type progress struct {
	queued atomic.Uint64
	done   atomic.Uint64 // the last position known to have finished
	freed  atomic.Uint64 // the position of the last stream-ordered free

	mu      sync.Mutex
	leading bool
	round   *round // made only when somebody follows the leader
}

// countFree notes a free that has just been queued.
func (p *progress) countFree() {
	position := p.queued.Add(1)
	for last := p.freed.Load(); last < position && !p.freed.CompareAndSwap(last, position); {
		last = p.freed.Load()
	}
}

// A round is one leader's wait.
type round struct {
	over chan struct{}
	err  error
}

// retired is the position of a stream that will never run anything again.
const retired = math.MaxUint64

// end returns the position to wait for in order to wait for everything. It is a new one, which
// makes the wait ask the backend, if there may be uncounted work or news of a broken context.
func (s *Stream) end() uint64 {
	last := s.progress.queued.Load()
	if s.exposed.Load() || s.reached(last) {
		return s.progress.queued.Add(1)
	}
	return last
}

// NextPosition returns a position that is after all work that has been queued. With the stream
// locked, it is also before all work that later calls queue.
func (s *Stream) NextPosition() uint64 { return s.progress.queued.Load() + 1 }

func (s *Stream) reached(position uint64) bool { return s.progress.done.Load() >= position }

// AwaitAll waits for the work queued so far. It does not report faults.
func (s *Stream) AwaitAll(op string) error { return s.await(context.Background(), op, s.end()) }

// retire waits for a stream that takes no more work. Afterwards nobody waits in its queue, even if
// the wait failed.
func (s *Stream) retire(op string) error {
	var first error
	for !s.reached(retired) {
		if err := s.await(context.Background(), op, retired); first == nil {
			first = err
		}
	}
	return first
}

func (s *Stream) await(ctx context.Context, op string, position uint64) error {
	p := &s.progress
	for !s.reached(position) {
		p.mu.Lock()
		if s.reached(position) {
			p.mu.Unlock()
			break
		}
		if !p.leading {
			p.leading = true
			if ctx.Done() == nil {
				p.mu.Unlock()
				if err := s.lead(position); err != nil {
					return s.device.Check(op, err)
				}
				continue
			}
			go s.lead(position) //nolint:errcheck // the round carries the error
		}
		if p.round == nil {
			p.round = &round{over: make(chan struct{})}
		}
		r := p.round
		p.mu.Unlock()
		select {
		case <-r.over:
			if r.err != nil {
				return s.device.Check(op, r.err)
			}
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return s.device.contextErr(op)
}

func (s *Stream) lead(position uint64) error {
	p := &s.progress
	position = max(position, p.queued.Load())
	err := s.queue.Synchronize(s.device.WaitMode())
	p.mu.Lock()
	defer p.mu.Unlock()
	if err == nil || position == retired {
		p.done.Store(position)
	}
	p.leading = false
	if r := p.round; r != nil {
		p.round = nil
		r.err = err
		close(r.over)
	}
	return err
}

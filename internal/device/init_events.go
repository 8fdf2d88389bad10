package device

import (
	"cmp"
	"sync"
	"sync/atomic"
)

// initEvents lets other streams wait for a buffer's Make or Upload, and for nothing that was queued
// after it. An event for each buffer would slow Make down, so one is recorded only when other work
// is about to follow a run of allocations, or when another stream asks.
type initEvents struct {
	count   atomic.Uint64 // initializations are numbered from 1
	covered atomic.Uint64 // the last one with an event behind it

	mu     sync.Mutex
	events []initEvent // in stream order
	over   uint64      // the last one known to be over
}

// An initEvent is an event behind all initializations up to number last.
type initEvent struct {
	last  uint64
	event BackendEvent
}

// add numbers an initialization whose work has been queued.
func (b *initEvents) add() uint64 { return b.count.Add(1) }

func (b *initEvents) allRecorded() bool { return b.covered.Load() == b.count.Load() }

func (b *initEvents) record(initStream *Stream) error {
	if b.allRecorded() {
		return nil
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.recordLocked(initStream)
}

func (b *initEvents) recordLocked(initStream *Stream) error {
	last := b.count.Load()
	if b.covered.Load() == last {
		return nil
	}
	m, err := b.spareEvent(initStream)
	if err != nil {
		return err
	}
	if err := m.Record(initStream.queue); err != nil {
		_ = m.Close() // err says more
		return err
	}
	b.events = append(b.events, initEvent{last: last, event: m})
	b.covered.Store(last)
	return nil
}

// spareEvent takes the oldest event if the stream has reached it, or else makes one.
func (b *initEvents) spareEvent(initStream *Stream) (BackendEvent, error) {
	if len(b.events) > 0 {
		oldest := b.events[0]
		done, err := oldest.event.Query()
		if err != nil {
			return nil, err
		}
		if done {
			b.over, b.events = oldest.last, b.events[1:]
			return oldest.event, nil
		}
	}
	return initStream.device.backend.NewEvent(false)
}

// streamWait makes later work on s wait for an initialization on another stream.
func (b *initEvents) streamWait(s, initStream *Stream, initNumber uint64) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	if initNumber <= b.over || initStream.reached(retired) {
		return nil
	}
	for _, e := range b.events {
		if initNumber <= e.last {
			return e.event.StreamWait(s.queue)
		}
	}
	if err := b.recordLocked(initStream); err != nil {
		return err
	}
	return b.events[len(b.events)-1].event.StreamWait(s.queue)
}

func (b *initEvents) close() error {
	b.mu.Lock()
	defer b.mu.Unlock()
	var err error
	for _, e := range b.events {
		err = cmp.Or(err, e.event.Close())
	}
	b.events = nil
	return err
}

// MarkInit makes each other stream's first use of a new resource wait for what s holds now.
func (s *Stream) MarkInit(r *Resource) { r.life.initStream, r.life.initNumber = s, s.inits.add() }

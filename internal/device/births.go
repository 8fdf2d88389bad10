package device

import (
	"cmp"
	"sync"
	"sync/atomic"
)

// births lets other streams wait for a buffer's Make or Upload, and for nothing that was queued
// after it. A marker for each buffer would slow Make down, so one is placed only when other work
// is about to follow a run of births, or when another stream asks.
type births struct {
	count   atomic.Uint64 // births are numbered from 1
	covered atomic.Uint64 // the last one with a marker behind it

	mu     sync.Mutex
	sealed []seal // in stream order
	over   uint64 // the last birth known to be over
}

// A seal is a marker behind all births up to number last.
type seal struct {
	last   uint64
	marker marker
}

// add numbers a birth whose work has been queued.
func (b *births) add() uint64 { return b.count.Add(1) }

func (b *births) allSealed() bool { return b.covered.Load() == b.count.Load() }

func (b *births) seal(home *Stream) error {
	if b.allSealed() {
		return nil
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.sealLocked(home)
}

func (b *births) sealLocked(home *Stream) error {
	last := b.count.Load()
	if b.covered.Load() == last {
		return nil
	}
	m, err := b.spareMarker(home)
	if err != nil {
		return err
	}
	if err := m.place(home); err != nil {
		_ = m.close() // err says more
		return err
	}
	b.sealed = append(b.sealed, seal{last: last, marker: m})
	b.covered.Store(last)
	return nil
}

// spareMarker takes the oldest seal's marker if the stream has passed it, or else makes one.
func (b *births) spareMarker(home *Stream) (marker, error) {
	if len(b.sealed) > 0 {
		oldest := b.sealed[0]
		passed, err := oldest.marker.passed()
		if err != nil {
			return nil, err
		}
		if passed {
			b.over, b.sealed = oldest.last, b.sealed[1:]
			return oldest.marker, nil
		}
	}
	return home.device.backend.newMarker(false)
}

// delay makes later work on s wait for a birth on home.
func (b *births) delay(s, home *Stream, birth uint64) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	if birth <= b.over || home.reached(retired) {
		return nil
	}
	for _, seal := range b.sealed {
		if birth <= seal.last {
			return seal.marker.delay(s)
		}
	}
	if err := b.sealLocked(home); err != nil {
		return err
	}
	return b.sealed[len(b.sealed)-1].marker.delay(s)
}

func (b *births) close() error {
	b.mu.Lock()
	defer b.mu.Unlock()
	var err error
	for _, seal := range b.sealed {
		err = cmp.Or(err, seal.marker.close())
	}
	b.sealed = nil
	return err
}

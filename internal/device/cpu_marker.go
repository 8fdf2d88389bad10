package device

import (
	"sync/atomic"
	"time"
)

// A cpuMarker is the moment at which a queue reached it. One that was never placed counts as passed.
type cpuMarker struct {
	latest atomic.Pointer[moment]
}

type moment struct {
	passed chan struct{}
	at     time.Time
}

func (m *moment) pass() {
	m.at = time.Now()
	close(m.passed)
}

func (m *cpuMarker) place(s *Stream) error {
	if s.recording != nil {
		return nil // a program runs in the order of recording, which satisfies every wait
	}
	next := &moment{passed: make(chan struct{})}
	m.latest.Store(next)
	s.queue.(*cpuQueue).add(task{moment: next})
	return nil
}

func (m *cpuMarker) delay(s *Stream) error {
	latest := m.latest.Load()
	if latest == nil {
		return nil
	}
	return s.queue.call(func() error {
		<-latest.passed
		return nil
	})
}

func (m *cpuMarker) passed() (bool, error) {
	latest := m.latest.Load()
	if latest == nil {
		return true, nil
	}
	select {
	case <-latest.passed:
		return true, nil
	default:
		return false, nil
	}
}

func (m *cpuMarker) wait() error {
	m.when()
	return nil
}

func (m *cpuMarker) when() time.Time {
	latest := m.latest.Load()
	if latest == nil {
		return time.Time{}
	}
	<-latest.passed
	return latest.at
}

func (m *cpuMarker) since(start marker) (time.Duration, error) {
	return m.when().Sub(start.(*cpuMarker).when()), nil
}

func (m *cpuMarker) close() error { return nil }

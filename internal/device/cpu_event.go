package device

import (
	"sync/atomic"
	"time"
)

// A cpuEvent is the time at which a queue reached it. One that was never recorded counts as reached.
type cpuEvent struct {
	latest atomic.Pointer[timestamp]
}

type timestamp struct {
	done chan struct{}
	at   time.Time
}

func (m *timestamp) pass() {
	m.at = time.Now()
	close(m.done)
}

func (m *cpuEvent) record(s *Stream) error {
	if s.recording != nil {
		return nil // a graph runs in the order of recording, which satisfies every wait
	}
	next := &timestamp{done: make(chan struct{})}
	m.latest.Store(next)
	s.queue.(*cpuQueue).add(task{timestamp: next})
	return nil
}

func (m *cpuEvent) streamWait(s *Stream) error {
	latest := m.latest.Load()
	if latest == nil {
		return nil
	}
	return s.queue.call(func() error {
		<-latest.done
		return nil
	})
}

func (m *cpuEvent) query() (bool, error) {
	latest := m.latest.Load()
	if latest == nil {
		return true, nil
	}
	select {
	case <-latest.done:
		return true, nil
	default:
		return false, nil
	}
}

func (m *cpuEvent) wait() error {
	m.when()
	return nil
}

func (m *cpuEvent) when() time.Time {
	latest := m.latest.Load()
	if latest == nil {
		return time.Time{}
	}
	<-latest.done
	return latest.at
}

func (m *cpuEvent) since(start event) (time.Duration, error) {
	return m.when().Sub(start.(*cpuEvent).when()), nil
}

func (m *cpuEvent) close() error { return nil }

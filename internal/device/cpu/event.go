package cpu

import (
	"sync/atomic"
	"time"

	"github.com/gouda-gpu/gouda/internal/device"
)

// An event is the time at which a queue reached it. One that was never recorded counts as reached.
type event struct {
	latest atomic.Pointer[timestamp]
}

type timestamp struct {
	done chan struct{}
	at   time.Time
}

func (t *timestamp) complete() {
	t.at = time.Now()
	close(t.done)
}

func (e *event) Record(on device.Queue) error {
	q := on.(*queue)
	if q.graph != nil {
		return nil // a graph runs in the order of recording, which satisfies every wait
	}
	next := &timestamp{done: make(chan struct{})}
	e.latest.Store(next)
	q.add(task{timestamp: next})
	return nil
}

func (e *event) StreamWait(q device.Queue) error {
	latest := e.latest.Load()
	if latest == nil {
		return nil
	}
	return q.Call(func() { <-latest.done })
}

func (e *event) Query() (bool, error) {
	latest := e.latest.Load()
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

func (e *event) Synchronize(device.WaitMode) error {
	e.when()
	return nil
}

func (e *event) when() time.Time {
	latest := e.latest.Load()
	if latest == nil {
		return time.Time{}
	}
	<-latest.done
	return latest.at
}

func (e *event) Since(start device.BackendEvent) (time.Duration, error) {
	return e.when().Sub(start.(*event).when()), nil
}

func (e *event) Close() error { return nil }

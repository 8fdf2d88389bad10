package device

import (
	"cmp"
	"math"
	"runtime"
	"sync/atomic"
	"time"

	"github.com/gouda-gpu/gouda/driver"
)

// A WaitMode says how a wait spends the CPU. cuda.WaitMode documents the values.
type WaitMode int32

// The ways to wait.
const (
	WaitSpin WaitMode = iota
	WaitYield
	WaitBlock
)

// WaitMode returns the device's way of waiting.
func (d *Device) WaitMode() WaitMode { return WaitMode(d.waitMode.Load()) }

// SetWaitMode changes the way of waits that start later.
func (d *Device) SetWaitMode(mode WaitMode) error {
	const op = "cuda.Device.SetWaitMode"
	if mode < WaitSpin || mode > WaitBlock {
		return Errorf(ErrInvalid, op, "unknown mode %d", mode)
	}
	return d.Do(op, func() error {
		d.waitMode.Store(int32(mode))
		return nil
	})
}

// A wait inside the driver holds an OS thread, and Go never ends one. So only a few waits at a time
// go there, and the rest poll.
var (
	driverWaits    atomic.Int32
	maxDriverWaits = int32(min(max(2, runtime.NumCPU()/2), 16))
)

func enterDriverWait() bool {
	if driverWaits.Add(1) > maxDriverWaits {
		driverWaits.Add(-1)
		return false
	}
	return true
}

func leaveDriverWait() { driverWaits.Add(-1) }

// poll asks until done says yes. It yields to other goroutines for so long, and then sleeps.
func poll(yieldFor time.Duration, done func() (bool, error)) error {
	start := time.Now()
	for {
		if ok, err := done(); ok || err != nil {
			return err
		}
		if waited := time.Since(start); waited < yieldFor {
			runtime.Gosched()
		} else {
			time.Sleep(min(waited/8+time.Microsecond, 5*time.Millisecond))
		}
	}
}

// A waiter holds the events on which a stream's leader waits when it does not spin in the driver.
type waiter struct {
	polled, blocking *gpuEvent
}

func (w *waiter) close() error {
	var first error
	for _, m := range []*gpuEvent{w.polled, w.blocking} {
		if m != nil {
			first = cmp.Or(first, m.close())
		}
	}
	return first
}

func (q *gpuQueue) drain() (err error) {
	mode := q.gpu.owner.WaitMode()
	if mode == WaitSpin && enterDriverWait() {
		defer leaveDriverWait()
		return q.gpu.try(func() error { return driver.StreamSynchronize(q.handle) })
	}
	// Asking the stream itself might never succeed, while others keep adding to it.
	end, flags := &q.waiter.polled, driver.CU_EVENT_DISABLE_TIMING
	if mode == WaitBlock {
		end, flags = &q.waiter.blocking, flags|driver.CU_EVENT_BLOCKING_SYNC
	}
	if *end == nil {
		if *end, err = q.gpu.createEvent(uint32(flags)); err != nil {
			return err
		}
	}
	if err := (*end).record(q.stream); err != nil {
		return err
	}
	return (*end).wait()
}

// A gpuEvent is a CUDA event.
type gpuEvent struct {
	gpu      *gpuBackend
	handle   driver.Event
	blocking bool // the driver sleeps when it waits for this one
}

func (g *gpuBackend) newEvent(timed bool) (event, error) {
	if timed {
		return g.createEvent(uint32(driver.CU_EVENT_DEFAULT))
	}
	return g.createEvent(uint32(driver.CU_EVENT_DISABLE_TIMING))
}

func (g *gpuBackend) createEvent(flags uint32) (*gpuEvent, error) {
	m := &gpuEvent{gpu: g, blocking: flags&uint32(driver.CU_EVENT_BLOCKING_SYNC) != 0}
	if err := g.bind(func() error { return driver.EventCreate(&m.handle, flags) }); err != nil {
		return nil, err
	}
	return m, nil
}

func (m *gpuEvent) record(s *Stream) error {
	q := s.queue.(*gpuQueue)
	return q.quick(func() error { return driver.EventRecord(m.handle, q.handle) })
}

func (m *gpuEvent) streamWait(s *Stream) error {
	q := s.queue.(*gpuQueue)
	return q.quick(func() error { return driver.StreamWaitEvent(q.handle, m.handle, 0) })
}

func (m *gpuEvent) query() (bool, error) {
	return finished(m.gpu.quick(func() error { return driver.EventQuery(m.handle) }))
}

func (m *gpuEvent) wait() error {
	mode := m.gpu.owner.WaitMode()
	switch {
	case mode == WaitYield:
		return poll(time.Duration(math.MaxInt64), m.query)
	case (mode == WaitSpin || m.blocking) && enterDriverWait():
		defer leaveDriverWait()
		return m.gpu.try(func() error { return driver.EventSynchronize(m.handle) })
	}
	return poll(0, m.query)
}

func (m *gpuEvent) since(start event) (time.Duration, error) {
	var milliseconds float32
	err := m.gpu.bind(func() error { return driver.EventElapsedTime(&milliseconds, start.(*gpuEvent).handle, m.handle) })
	return time.Duration(float64(milliseconds) * float64(time.Millisecond)), err
}

func (m *gpuEvent) close() error {
	return m.gpu.bind(func() error { return driver.EventDestroy(m.handle) })
}

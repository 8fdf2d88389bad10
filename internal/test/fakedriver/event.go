package fakedriver

import (
	"maps"
	"sync/atomic"
	"time"

	"github.com/gouda-gpu/gouda/driver"
)

type event struct {
	context *context
	flags   driver.EventFlags
	at      point
	time    *atomic.Int64 // of its latest recording, in nanoseconds

	// Where its latest recording was captured.
	capture *capture
	clock   clock
}

var epoch = time.Now()

// outsideCapture returns an event whose latest recording is not in a graph.
func (d *Driver) outsideCapture(handle driver.Event) *event {
	e := find[event](d, handle)
	if e.capture != nil && !e.capture.ended {
		e.capture.forbid(driver.CUDA_ERROR_CAPTURED_EVENT)
	}
	valid(e.capture == nil)
	return e
}

func (d *Driver) recordEvent(handle driver.Event, on driver.Stream) {
	e, s := find[event](d, handle), d.stream(on)
	require(e.context == s.context, driver.CUDA_ERROR_INVALID_HANDLE)
	if e.capture = s.capture; s.capture != nil {
		s.capture.check()
		e.clock = maps.Clone(s.clock)
		return
	}
	stamp := new(atomic.Int64)
	d.enqueue(s, func() error {
		stamp.Store(int64(time.Since(epoch)))
		return nil
	})
	e.at, e.time = s.end(), stamp
}

func (d *Driver) waitEvent(on driver.Stream, handle driver.Event, flags uint32) {
	e, s := find[event](d, handle), d.stream(on)
	switch {
	case flags != 0:
		misused(driver.CUDA_ERROR_NOT_SUPPORTED, "the scripted driver has no external event nodes")
	case e.capture != nil:
		valid(!e.capture.ended)
		e.capture.join(s, e.clock)
	case e.at.stream != nil:
		s.capture.forbid(driver.CUDA_ERROR_STREAM_CAPTURE_ISOLATION)
		d.enqueue(s, d.after(e.at))
	}
}

func init() {
	handle2(driver.EventCreate, func(d *Driver, handle *driver.Event, flags uint32) {
		c, f := d.current(), driver.EventFlags(flags)
		valid(f&driver.CU_EVENT_INTERPROCESS == 0 || f&driver.CU_EVENT_DISABLE_TIMING != 0)
		*handle = driver.Event(d.add("event", c, &event{context: c, flags: f}))
	})
	handle1(driver.EventDestroy, func(d *Driver, handle driver.Event) { remove[event](d, handle) })
	handle2(driver.EventRecord, (*Driver).recordEvent)
	handle3(driver.StreamWaitEvent, (*Driver).waitEvent)
	handle1(driver.EventSynchronize, func(d *Driver, handle driver.Event) { d.await(d.outsideCapture(handle).at) })
	handle1(driver.EventQuery, func(d *Driver, handle driver.Event) {
		require(d.outsideCapture(handle).at.passed(), driver.CUDA_ERROR_NOT_READY)
	})
	handle3(driver.EventElapsedTime, func(d *Driver, milliseconds *float32, from, to driver.Event) {
		start, end := d.outsideCapture(from), d.outsideCapture(to)
		timed := (start.flags|end.flags)&driver.CU_EVENT_DISABLE_TIMING == 0
		require(timed && start.time != nil && end.time != nil && start.context == end.context, driver.CUDA_ERROR_INVALID_HANDLE)
		require(start.at.passed() && end.at.passed(), driver.CUDA_ERROR_NOT_READY)
		*milliseconds = float32(end.time.Load()-start.time.Load()) / 1e6
	})
}

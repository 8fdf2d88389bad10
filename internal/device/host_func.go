package device

import (
	"errors"
	"fmt"
	"sync/atomic"
)

// Queue runs f on the host, in stream order. Its error or panic becomes the stream's fault.
func (s *Stream) Queue(op string, f func() error, uses ...*Resource) error {
	if f == nil {
		return NilFunction(op)
	}
	return s.Locked(op, uses, func() error { return s.queue.Call(s.HostFunc(f)) })
}

// HostFunc turns f into what Queue.Call takes, for the next piece of work. The stream is locked.
func (s *Stream) HostFunc(f func() error) func() {
	if r := s.recording; r != nil {
		return r.hostFunc(f)
	}
	return func() { runHostFunc(f, s.Fail) }
}

// runHostFunc calls f, and gives fail its error, or says how else it ended.
func runHostFunc(f func() error, fail func(error)) {
	err := errGoexit
	defer func() {
		switch value := recover().(type) {
		case nil:
		case error:
			err = fmt.Errorf("host function panicked: %w", value)
		default:
			err = fmt.Errorf("host function panicked: %v", value)
		}
		if err != nil {
			fail(err)
		}
	}()
	err = f()
}

var errGoexit = errors.New("host function called runtime.Goexit")

// A graphLaunch tells a graph's host functions which stream they run on. Each runs once in each
// launch, and launches never overlap, so each follows the list at its own pace.
type graphLaunch struct {
	stream *Stream
	next   atomic.Pointer[graphLaunch]
}

func (r *recording) hostFunc(f func() error) func() {
	r.hasHostFuncs.Store(true)
	last := r.lastLaunch
	return func() {
		launch := last.next.Load()
		if launch == nil {
			runHostFunc(f, func(error) {}) // launched through its raw handle, so no stream is known
			return
		}
		last = launch
		runHostFunc(f, launch.stream.Fail)
	}
}

// launchOn is called with s and the graph locked.
func (r *recording) launchOn(s *Stream) error {
	if !r.hasHostFuncs.Load() {
		return r.graph.Launch(s.queue)
	}
	launch := &graphLaunch{stream: s}
	r.lastLaunch.next.Store(launch)
	if err := r.graph.Launch(s.queue); err != nil {
		r.lastLaunch.next.Store(nil)
		return err
	}
	r.lastLaunch = launch
	return nil
}

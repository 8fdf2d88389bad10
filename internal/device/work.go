package device

import (
	"errors"
	"runtime"

	"github.com/gouda-gpu/gouda/driver"
)

// Check reports whether the stream would accept work that uses the resources.
func (s *Stream) Check(op string, uses ...*Resource) error {
	if err := s.usable(op); err != nil {
		return err
	}
	for _, r := range uses {
		if r == nil {
			continue
		}
		if err := r.life.usableOn(op, s.device); err != nil {
			return err
		}
	}
	return nil
}

// locked is the one way onto a stream. It calls f, which queues work that uses the resources, with
// the stream locked and with the resources safe from Free until that work is done.
func (s *Stream) locked(op string, uses []*Resource, f func() error) error {
	if err := s.lock(op, uses); err != nil {
		return err
	}
	defer s.unlock(uses)
	return s.device.Check(op, f())
}

// lock and unlock are the two halves of locked. They do not count as active calls: Close takes
// each stream's lock before it releases anything.
func (s *Stream) lock(op string, uses []*Resource) error {
	if s.Device() == nil {
		return s.usable(op)
	}
	s.mu.Lock()
	if !s.takesWork() {
		s.mu.Unlock()
		return s.usable(op)
	}
	if len(uses) == 0 && s.inits.allRecorded() {
		return nil
	}
	if err := refAll(op, s.device, uses); err != nil {
		s.mu.Unlock()
		return err
	}
	if err := s.prepare(uses); err != nil {
		s.unlock(uses)
		return s.device.Check(op, err)
	}
	return nil
}

func (s *Stream) unlock(uses []*Resource) {
	s.finish(uses)
	s.mu.Unlock()
}

// using calls f with the resources safe from Free, and then counts what f queued as one piece of work.
func (s *Stream) using(op string, uses []*Resource, f func() error) error {
	if err := s.usable(op); err != nil {
		return err
	}
	d := s.device
	if err := d.enter(op); err != nil {
		return err
	}
	defer d.active.leave()
	if err := refAll(op, d, uses); err != nil {
		return err
	}
	defer s.finish(uses)
	return d.Check(op, f())
}

// prepare orders the next piece of work after the making of what it uses. The stream is locked.
func (s *Stream) prepare(uses []*Resource) error {
	if s.recording != nil {
		s.recording.hold(uses)
		return nil
	}
	if err := s.inits.record(s); err != nil {
		return err
	}
	for _, r := range uses {
		if r == nil {
			continue
		}
		if err := r.life.waitForInit(s); err != nil {
			return err
		}
	}
	return nil
}

func (s *Stream) finish(uses []*Resource) {
	last := use{stream: s, position: s.progress.queued.Add(1)}
	if s.recording != nil {
		last = use{} // the graph holds them instead
	}
	for _, r := range uses {
		if r != nil {
			r.life.unref(last)
		}
	}
	runtime.KeepAlive(uses)
}

// Do calls f, which queues work on a GPU stream, with the context current and the stream locked.
// The work may use the given resources. f must make no other call on s.
func (s *Stream) Do(op string, f func(driver.Stream) error, uses ...*Resource) error {
	return s.locked(op, uses, func() error {
		q, ok := s.queue.(*gpuQueue)
		if !ok {
			return needsGPU(op)
		}
		return q.gpu.bind(func() error { return f(q.handle) })
	})
}

// Lend is Do without the lock, so f may make other calls on s.
func (s *Stream) Lend(op string, f func() error, uses ...*Resource) error {
	return s.using(op, uses, func() error {
		if !s.IsGPU() {
			return needsGPU(op)
		}
		if err := s.locked(op, uses, func() error { return nil }); err != nil {
			return err
		}
		return s.device.backend.bind(f)
	})
}

// Handle returns the driver's stream, or 0 on the CPU and after Close.
func (s *Stream) Handle() driver.Stream {
	if !s.IsGPU() || s.closed.Load() {
		return 0
	}
	s.exposed.Store(true)
	return s.queue.(*gpuQueue).handle
}

// Queue runs f on the host, in stream order. Its error or panic becomes the stream's fault.
func (s *Stream) Queue(op string, f func() error, uses ...*Resource) error {
	if f == nil {
		return NilFunction(op)
	}
	return s.locked(op, uses, func() error { return s.queue.call(f) })
}

// WaitFor makes later work on s wait for the work that other holds now.
func (s *Stream) WaitFor(op string, other *Stream) error {
	if err := s.usable(op); err != nil {
		return err
	}
	if err := other.usable(op); err != nil {
		return err
	}
	switch {
	case s == other:
		return nil
	case s.recording != other.recording:
		return Errorf(errors.ErrUnsupported, op, "a stream that records a graph can be ordered only with its own branches, which Fork makes")
	case s.IsGPU() != other.IsGPU():
		return mixedDevices(op)
	}
	return other.using(op, nil, func() error {
		m, err := other.device.backend.newEvent(false)
		if err != nil {
			return err
		}
		defer m.close() //nolint:errcheck // the wait is queued; nothing is left to fail
		if err := other.locked(op, nil, func() error { return m.record(other) }); err != nil {
			return err
		}
		return s.locked(op, nil, func() error { return m.streamWait(s) })
	})
}

func mixedDevices(op string) error {
	return Errorf(ErrInvalid, op, "a GPU and the CPU device cannot wait for each other; call Sync instead")
}

// Fork makes a stream whose work waits for what s holds now. In a recording it is a branch.
func (s *Stream) Fork() (*Stream, error) {
	const op = "cuda.Stream.Fork"
	var branch *Stream
	err := s.using(op, nil, func() (err error) {
		if s.recording != nil {
			branch, err = s.recording.newBranch(op, s.priority)
		} else {
			branch, err = s.device.newStream(op, s.priority, nil)
		}
		if err != nil {
			return err
		}
		if err = branch.WaitFor(op, s); err != nil {
			_ = branch.Close() // err says more
			branch = nil
		}
		return err
	})
	return branch, err
}

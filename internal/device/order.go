package device

import "errors"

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
	case !s.device.backend.CanWaitFor(other.device.backend):
		return mixedDevices(op)
	}
	return other.Using(op, nil, func() error {
		m, err := other.device.backend.NewEvent(false)
		if err != nil {
			return err
		}
		defer m.Close() //nolint:errcheck // the wait is queued; nothing is left to fail
		if err := other.Locked(op, nil, func() error { return m.Record(other.queue) }); err != nil {
			return err
		}
		return s.Locked(op, nil, func() error { return m.StreamWait(s.queue) })
	})
}

func mixedDevices(op string) error {
	return Errorf(ErrInvalid, op, "a GPU and the CPU device cannot wait for each other; call Sync instead")
}

// Fork makes a stream whose work waits for what s holds now. In a recording it is a branch.
func (s *Stream) Fork() (*Stream, error) {
	const op = "cuda.Stream.Fork"
	var branch *Stream
	err := s.Using(op, nil, func() (err error) {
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

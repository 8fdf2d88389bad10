package device

// A SharedEvent is the back end's half of an event that several processes record. Its recordings
// are numbered, since no one process knows their points.
type SharedEvent interface {
	// Record adds a recording at the end of q. When q gets there, fault says whether it has failed.
	Record(q Queue, fault func() error) error
	Latest() uint32
	StreamWait(q Queue, recording uint32) error
	Reached(recording uint32) bool
	Synchronize(recording uint32, mode WaitMode) error
	// Fault returns why the work before a recording failed, as far as is known.
	Fault(recording uint32) error
	Close() error
}

// AdoptSharedEvent makes an event of m, which it closes if it fails.
func (d *Device) AdoptSharedEvent(m SharedEvent) (*Event, error) {
	r, err := d.NewResource(ResourceSpec{Kind: "event", Release: m.Close})
	if err != nil {
		_ = m.Close() // err says more
		return nil, err
	}
	return &Event{resource: r, shared: m}, nil
}

// DoShared calls f with the event safe from Close, and its shared half or nil.
func (e *Event) DoShared(op string, f func(SharedEvent) error) error {
	return e.do(op, func() error { return f(e.shared) })
}

// Resource returns what stands for the event's life.
func (e *Event) Resource() *Resource { return e.resource }

// recordShared needs the stream locked.
func (e *Event) recordShared(s *Stream) error {
	defer e.usedBy(s)
	return e.shared.Record(s.queue, s.hostPoint().fault)
}

// waitShared needs the stream locked.
func (e *Event) waitShared(s *Stream) error {
	defer e.usedBy(s)
	shared, n := e.shared, e.shared.Latest()
	if err := shared.StreamWait(s.queue, n); err != nil {
		return err
	}
	s.order.unflushed = true
	return s.depend(dependency{err: func() error { return shared.Fault(n) }})
}

// usedBy keeps the event's memory for what has just been queued on s, which may be of another Device.
func (e *Event) usedBy(s *Stream) { e.resource.life.usedAt(use{stream: s, position: s.NextPosition()}) }

// awaitShared is Done, or with wait, Sync.
func (e *Event) awaitShared(op string, wait bool) (done bool, fault error) {
	err := e.do(op, func() (err error) {
		n := e.shared.Latest()
		if wait {
			err = e.shared.Synchronize(n, e.resource.Device().WaitMode())
		}
		if done = e.shared.Reached(n); done {
			fault = e.shared.Fault(n)
		}
		return err
	})
	if err != nil {
		return false, err
	}
	return done, fault
}

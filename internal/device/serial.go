package device

import (
	"cmp"
	"sync"
	"sync/atomic"
)

// A Serial guards state on a device, such as a generator's position, that streams must not use at
// once. The work that goes through it runs in the order in which it was queued, whatever its stream,
// and so do the launches of graphs that record such work. It passes no faults on.
type Serial struct {
	resource *Resource
	number   uint64 // a graph locks its Serials in this order

	mu   sync.Mutex // held around whole calls on a stream
	last lastUse
}

var serialCount atomic.Uint64

// A lastUse is where some state was last used, and the end of that use.
type lastUse struct {
	stream *Stream
	end    BackendEvent
}

// NewSerial makes a Serial for an object of the given kind.
func (d *Device) NewSerial(op, kind string) (*Serial, error) {
	o := &Serial{number: serialCount.Add(1)}
	err := d.Do(op, func() (err error) {
		if o.last.end, err = d.backend.NewEvent(false); err != nil {
			return err
		}
		if o.resource, err = d.NewResource(ResourceSpec{Kind: kind, Release: o.last.end.Close, Internal: true}); err != nil {
			_ = o.last.end.Close() // err says more
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return o, nil
}

// Do calls f, which queues work on s.
func (o *Serial) Do(op string, s *Stream, f func() error) error {
	return s.Using(op, []*Resource{o.resource}, func() error {
		o.mu.Lock()
		defer o.mu.Unlock()
		if s.recording == nil {
			return o.last.follow(op, s, f)
		}
		var amongBranches *lastUse
		err := s.Locked(op, []*Resource{o.resource}, func() (err error) {
			amongBranches, err = s.recording.hooks.addSerial(o, s.device)
			return err
		})
		if err != nil {
			return err
		}
		return amongBranches.follow(op, s, f)
	})
}

// Close releases o, once no graph needs it.
func (o *Serial) Close(op string) error { return o.resource.Close(op) }

// follow puts the work that f queues on s behind the last use, and makes it the last.
func (u *lastUse) follow(op string, s *Stream, f func() error) error {
	if u.stream != nil && u.stream != s {
		if err := s.Locked(op, nil, func() error { return u.end.StreamWait(s.queue) }); err != nil {
			return err
		}
	}
	err := f() // which may have queued work even if it fails
	return cmp.Or(err, s.Locked(op, nil, func() error {
		u.stream = s
		return u.end.Record(s.queue)
	}))
}

package device

import "sync/atomic"

// A WriteCount counts the work that may have written some resources, so that what has been found
// out about their contents need not be found out again. All work that uses a resource counts, unless
// it is known only to read: a Go kernel that says so, or work that is queued inside Reading.
type WriteCount struct{ n atomic.Uint64 }

// Watch makes c count the writes of r, if there is one, from now on.
func (c *WriteCount) Watch(r *Resource) {
	if r != nil {
		r.life.writes.Store(c)
	}
}

// Load returns the count. Work in a graph counts at each launch.
func (c *WriteCount) Load() uint64 { return c.n.Load() }

// RecordedOn reports whether s records a graph that so far may write the resources.
func (c *WriteCount) RecordedOn(s *Stream) bool { return s.Recording() && s.recording.hooks.writes(c) }

// add counts work that has been queued on s.
func (c *WriteCount) add(s *Stream) {
	if s.recording != nil {
		s.recording.hooks.addWrite(c)
	} else {
		c.n.Add(1)
	}
}

// Reading calls f, which queues work on s that reads the resources and does not name them itself.
func (s *Stream) Reading(op string, f func() error, uses ...*Resource) error {
	return s.whileReady(op, uses, len(uses), f)
}

package device

import (
	"cmp"
	"slices"
	"sync"
)

// graphHooks is what the host must do at each launch of a graph, for the work recorded in it.
type graphHooks struct {
	mu      sync.Mutex // held briefly while recording, and later around each launch
	checks  map[any]func(*Stream) error
	serials []recordedSerial // in the order of their numbers
	written map[*WriteCount]bool
}

type recordedSerial struct {
	*Serial
	amongBranches *lastUse
}

// BeforeLaunches has check called before each launch of the graph that s records, with the stream
// of that launch. Its error stops the launch. Of checks with equal keys, one is kept.
func (s *Stream) BeforeLaunches(key any, check func(*Stream) error) {
	h := &s.recording.hooks
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.checks == nil {
		h.checks = map[any]func(*Stream) error{}
	}
	h.checks[key] = check
}

func (h *graphHooks) addSerial(o *Serial, d *Device) (amongBranches *lastUse, err error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	i, found := slices.BinarySearchFunc(h.serials, o.number, func(r recordedSerial, number uint64) int { return cmp.Compare(r.number, number) })
	if !found {
		end, err := d.backend.NewEvent(false)
		if err != nil {
			return nil, err
		}
		h.serials = slices.Insert(h.serials, i, recordedSerial{o, &lastUse{end: end}})
	}
	return h.serials[i].amongBranches, nil
}

func (h *graphHooks) addWrite(c *WriteCount) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.written == nil {
		h.written = map[*WriteCount]bool{}
	}
	h.written[c] = true
}

func (h *graphHooks) writes(c *WriteCount) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.written[c]
}

func (h *graphHooks) empty() bool { return len(h.checks)+len(h.serials)+len(h.written) == 0 }

// around calls launch, which queues the graph on s.
func (h *graphHooks) around(op string, s *Stream, launch func() error) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, check := range h.checks {
		if err := check(s); err != nil {
			return err
		}
	}
	for _, o := range h.serials {
		o.mu.Lock()
		defer o.mu.Unlock()
		inner := launch
		launch = func() error { return o.last.follow(op, s, inner) }
	}
	err := launch()
	for c := range h.written {
		c.add(s)
	}
	return err
}

func (h *graphHooks) close() (err error) {
	for _, o := range h.serials {
		err = cmp.Or(err, o.amongBranches.end.Close())
	}
	return err
}

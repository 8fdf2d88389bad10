package device

import (
	"cmp"
	"context"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"weak"

	"github.com/gouda-gpu/gouda/driver"
)

// life is the state of a Resource. The device refers to this and not to the Resource, so that the
// garbage collector can tell when the program has forgotten one.
type life struct {
	device  *Device
	kind    string
	bytes   int
	holds   []*life
	release func() error
	pooled  driver.DevicePtr // memory from a GPU's pool, which is freed in stream order instead

	home  *Stream // where its first contents are queued, if other streams must wait for them
	birth uint64

	owner            weak.Pointer[Resource]
	origin           origin
	prev, next       *life // in the registry
	manual, internal bool

	freed    atomic.Bool            // set under mu
	revoked  atomic.Pointer[string] // why, if it was not by the program
	mu       sync.Mutex
	pins     int32
	disposed bool
	uses     []use
	firstUse [1]use
}

// A use is the last piece of work on one stream that needs a resource.
type use struct {
	stream   *Stream
	position uint64
}

func (u use) over() bool { return u.stream.reached(u.position) }

func (l *life) gone(op string) error {
	if reason := l.revoked.Load(); reason != nil {
		return Errorf(ErrClosed, op, "the %s is gone: %s", l.kind, *reason)
	}
	if l.kind == kindBuffer || l.kind == kindArray {
		return Errorf(ErrClosed, op, "the %s has been freed", l.kind)
	}
	return Errorf(ErrClosed, op, "the %s is closed", l.kind)
}

func (l *life) usableOn(op string, d *Device) error {
	switch {
	case l.freed.Load():
		return l.gone(op)
	case l.device != d:
		return Errorf(ErrInvalid, op, "the %s belongs to another Device (%s) than the one it is used on (%s)", l.kind, l.device.info.ID, d.info.ID)
	}
	return nil
}

// pin keeps the resource from being released until unpin.
func (l *life) pin(op string, d *Device) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if err := l.usableOn(op, d); err != nil {
		return err
	}
	l.pins++
	return nil
}

func pinAll(op string, d *Device, resources []*Resource) error {
	for i, r := range resources {
		if r == nil {
			continue
		}
		if err := r.life.pin(op, d); err != nil {
			for _, pinned := range resources[:i] {
				if pinned != nil {
					pinned.life.unpin(use{})
				}
			}
			return err
		}
	}
	runtime.KeepAlive(resources)
	return nil
}

// unpin undoes pin, and notes the work that was queued meanwhile, if any.
func (l *life) unpin(last use) {
	_ = l.drop("cuda: releasing a resource", last) // Free has returned, so nobody is left to tell
}

func (l *life) drop(op string, last use) error {
	l.mu.Lock()
	if last.stream != nil {
		l.note(last)
	}
	l.pins--
	return l.unlockAndDispose(op)
}

func (l *life) note(last use) {
	for i := range l.uses {
		if u := &l.uses[i]; u.stream == last.stream {
			u.position = max(u.position, last.position)
			return
		}
	}
	if l.uses == nil {
		l.uses = l.firstUse[:0]
	}
	l.uses = slices.DeleteFunc(l.uses, func(u use) bool { return u.stream.reached(retired) })
	l.uses = append(l.uses, last)
}

// awaitBirth makes s wait for the first contents of the resource and of those it holds, unless s
// has used it before.
func (l *life) awaitBirth(s *Stream) error {
	if l.home == s || l.home == nil && len(l.holds) == 0 {
		return nil
	}
	l.mu.Lock()
	known := slices.ContainsFunc(l.uses, func(u use) bool { return u.stream == s })
	l.mu.Unlock()
	if known {
		return nil
	}
	for _, held := range l.holds {
		if err := held.awaitBirth(s); err != nil {
			return err
		}
	}
	if l.home == nil {
		return nil
	}
	return l.home.births.delay(s, l.home, l.birth)
}

func (l *life) free(op string) error {
	return l.markFreed(op, l.unlockAndDispose)
}

// markFreed calls unlockAndFinish with l.mu held, unless the resource was freed before or its device is closed.
func (l *life) markFreed(op string, unlockAndFinish func(op string) error) error {
	if !l.device.gate.enter() {
		return Errorf(ErrClosed, op, "the device is closed")
	}
	defer l.device.gate.leave()
	l.mu.Lock()
	if l.freed.Swap(true) {
		l.mu.Unlock()
		return l.gone(op)
	}
	return unlockAndFinish(op)
}

// evict releases the resource whoever holds it. The device is closing and its streams are done.
func (l *life) evict(op string) error {
	l.mu.Lock()
	l.freed.Store(true)
	l.pins = 0
	return l.unlockAndDispose(op)
}

// unlockAndDispose starts the release of a resource that nothing refers to any more.
func (l *life) unlockAndDispose(op string) error {
	due := l.pins == 0 && l.freed.Load() && !l.disposed
	l.disposed = l.disposed || due
	l.mu.Unlock()
	if !due {
		return nil
	}
	d := l.device
	d.registry.remove(l)
	if l.pooled != 0 {
		return d.gpu().freeAfter(op, l.pooled, l.uses)
	}
	if !slices.ContainsFunc(l.uses, func(u use) bool { return !u.over() }) {
		return l.releaseNow(op)
	}
	done := d.registry.beginRelease(l)
	d.releasing.Go(func() {
		defer done()
		// Free has returned, so nobody is left to tell. A wait fails only if no work runs any more.
		_ = awaitUses(op, l.uses)
		_ = l.releaseNow(op)
	})
	return nil
}

func (l *life) releaseNow(op string) error {
	var err error
	if l.release != nil {
		err = l.device.Check(op, l.device.backend.bind(l.release))
	}
	for _, held := range l.holds {
		held.unpin(use{})
	}
	l.release = nil
	return err
}

func awaitUses(op string, uses []use) error {
	var err error
	for _, u := range uses {
		err = cmp.Or(err, u.stream.await(context.Background(), op, u.position))
	}
	return err
}

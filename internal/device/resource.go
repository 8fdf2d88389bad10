package device

import (
	"cmp"
	"context"
	"errors"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"weak"

	"github.com/gouda-gpu/gouda/driver"
)

// A Resource is anything that queued work may use: memory, a module, a texture, a graph.
// It is released once it has been freed, or forgotten, and no stream or other resource needs it.
type Resource struct {
	life *life
}

// A ResourceSpec describes a new Resource.
type ResourceSpec struct {
	Kind  string      // its name in errors and leak reports, such as "texture"
	Bytes int         // the memory that it owns
	Holds []*Resource // what must outlast it
	// Release is called once, with the context current. It may be nil. It must not refer to the
	// Resource, or the garbage collector will never find that forgotten.
	Release func() error
	// Manual keeps a forgotten resource until the device closes. Memory that is seen through a Go
	// slice needs this, since the slice does not keep the Resource alive.
	Manual bool
	// Internal leaves the resource out of Usage and leak reports.
	Internal bool
}

// life is the state of a Resource. The device refers to this and not to the Resource, so that the
// garbage collector can tell when the program has forgotten one.
type life struct {
	device   *Device
	kind     string
	bytes    int
	internal bool
	holds    []*life
	release  func() error
	pooled   driver.DevicePtr // memory from a GPU's pool, which is freed in stream order instead

	home  *Stream // where its first contents are queued, if other streams must wait for them
	birth uint64

	owner      weak.Pointer[Resource]
	manual     bool
	origin     origin
	prev, next *life // in the registry

	freed    atomic.Bool            // set under mu
	revoked  atomic.Pointer[string] // why, if it was not by the program
	mu       sync.Mutex
	pins     int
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

// NewResource tracks a driver object. Call it inside Do. If it fails, Release is not called.
func (d *Device) NewResource(spec ResourceSpec) (*Resource, error) {
	r := new(Resource)
	if err := d.track(r, spec); err != nil {
		return nil, err
	}
	return r, nil
}

func (d *Device) track(r *Resource, spec ResourceSpec) error {
	op := "cuda: making a " + spec.Kind
	if err := d.enter(op); err != nil {
		return err
	}
	defer d.gate.leave()
	if err := pinAll(op, d, spec.Holds); err != nil {
		return err
	}
	r.life = &life{device: d, kind: spec.Kind, bytes: spec.Bytes, internal: spec.Internal, manual: spec.Manual, release: spec.Release}
	for _, held := range spec.Holds {
		if held != nil {
			r.life.holds = append(r.life.holds, held.life)
		}
	}
	d.registry.add(r)
	return nil
}

// Device returns the device that the resource belongs to.
func (r *Resource) Device() *Device { return r.life.device }

// Check reports whether the resource can still be used.
func (r *Resource) Check(op string) error { return r.life.usableOn(op, r.life.device) }

// Do is Device.Do with the resource safe from Free meanwhile.
func (r *Resource) Do(op string, f func() error) error {
	return r.pinned(op, func() error { return r.life.device.backend.bind(f) })
}

// pinned is Do without the context, and so without holding on to a thread.
func (r *Resource) pinned(op string, f func() error) error {
	d := r.life.device
	if err := d.enter(op); err != nil {
		return err
	}
	defer d.gate.leave()
	if err := r.life.pin(op, d); err != nil {
		return err
	}
	defer runtime.KeepAlive(r)
	defer r.life.unpin(use{})
	return d.Check(op, f())
}

// Free ends the program's use of the resource, without waiting. A second Free is ErrClosed.
func (r *Resource) Free(op string) error {
	defer runtime.KeepAlive(r)
	return r.life.free(op)
}

// FreeAndWait is Free for memory that someone else takes back: when it returns, no stream uses the
// resource, and it has been released unless a graph or another resource holds it.
func (r *Resource) FreeAndWait(op string) error {
	l := r.life
	if !l.device.gate.enter() {
		return Errorf(ErrClosed, op, "the device is closed")
	}
	defer l.device.gate.leave()
	l.mu.Lock()
	if l.freed.Swap(true) {
		l.mu.Unlock()
		return l.gone(op)
	}
	l.pins++
	uses := slices.Clone(l.uses)
	l.mu.Unlock()
	return cmp.Or(awaitUses(op, uses), l.drop(op, use{}))
}

// Close is Free for objects, whose second Close does nothing.
func (r *Resource) Close(op string) error {
	if err := r.Free(op); !errors.Is(err, ErrClosed) {
		return err
	}
	return nil
}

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
	if !l.device.gate.enter() {
		return Errorf(ErrClosed, op, "the device is closed")
	}
	defer l.device.gate.leave()
	l.mu.Lock()
	if l.freed.Swap(true) {
		l.mu.Unlock()
		return l.gone(op)
	}
	return l.unlockAndDispose(op)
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

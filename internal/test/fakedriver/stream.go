package fakedriver

import (
	"errors"
	"runtime"

	"github.com/gouda-gpu/gouda/driver"
	"github.com/gouda-gpu/gouda/internal/dl"
)

const highestPriority = -5

// An op is queued work. It runs without Driver.mu. An error kills the context,
// and counts as a misuse unless it is a bare driver.Result.
type op func() error

type stream struct {
	context  *context
	flags    uint32
	priority int32

	ops          []op // the first is running
	queued, done int

	capture *capture
	clock   clock // while capturing
}

// A point is a place in a stream. The zero point has been passed.
type point struct {
	stream *stream
	count  int
}

func (s *stream) end() point { return point{s, s.queued} }

func (p point) passed() bool { return p.stream == nil || p.stream.done >= p.count }

// stream looks up a handle. The null stream, unlike CUDA's, orders nothing but
// its own work.
func (d *Driver) stream(handle driver.Stream) *stream {
	if handle <= driver.CU_STREAM_PER_THREAD {
		return d.current().null
	}
	s := find[stream](d, handle)
	require(!d.config.StreamsNeedContext || d.current() == s.context, driver.CUDA_ERROR_INVALID_CONTEXT)
	return s
}

// enqueue adds work to a stream, or to the graph that it is capturing.
func (d *Driver) enqueue(s *stream, work op) {
	if s.capture != nil {
		s.capture.add(s, work)
		return
	}
	s.queued++
	if s.ops = append(s.ops, work); len(s.ops) == 1 {
		d.busy++
		go d.serve(s)
	}
}

func (d *Driver) serve(s *stream) {
	d.mu.Lock()
	defer d.mu.Unlock()
	for ; len(s.ops) > 0; s.ops = s.ops[1:] {
		for d.holds > 0 {
			d.changed.Wait()
		}
		if work := s.ops[0]; s.context.sticky == 0 {
			d.mu.Unlock()
			err := work()
			d.mu.Lock()
			d.kill(s.context, err)
		}
		s.ops[0] = nil
		s.done++
		d.changed.Broadcast()
	}
	d.busy--
}

func (d *Driver) kill(c *context, err error) {
	if err == nil || c.sticky != 0 {
		return
	}
	if !errors.As(err, &c.sticky) {
		c.sticky = driver.CUDA_ERROR_ILLEGAL_ADDRESS
		d.misuses = append(d.misuses, err.Error())
	}
}

// await waits for a point, and fails the call if its context dies.
func (d *Driver) await(p point) {
	for !p.passed() && p.stream.context.sticky == 0 {
		d.changed.Wait()
	}
	if p.stream != nil {
		require(p.stream.context.sticky == 0, p.stream.context.sticky)
	}
}

// after returns work that waits for a point.
func (d *Driver) after(p point) op {
	return func() error {
		d.mu.Lock()
		defer d.mu.Unlock()
		for !p.passed() {
			d.changed.Wait()
		}
		return nil
	}
}

func (d *Driver) createStream(handle *driver.Stream, flags uint32, priority int32) {
	c := d.current()
	valid(flags <= uint32(driver.CU_STREAM_NON_BLOCKING))
	*handle = driver.Stream(d.add("stream", c, &stream{context: c, flags: flags, priority: min(max(priority, highestPriority), 0)}))
}

func (d *Driver) hostFunc(key uintptr) op {
	mark := func(inside bool) {
		d.mu.Lock()
		defer d.mu.Unlock()
		d.thread().inHostFunc = inside
	}
	return func() error {
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		mark(true)
		defer mark(false)
		dl.RunCallback(key)
		return nil
	}
}

func init() {
	handle2(driver.StreamCreate, func(d *Driver, handle *driver.Stream, flags uint32) { d.createStream(handle, flags, 0) })
	handle3(driver.StreamCreateWithPriority, (*Driver).createStream)
	handle1(driver.StreamDestroy, func(d *Driver, handle driver.Stream) {
		if remove[stream](d, handle).capture != nil {
			misused(driver.CUDA_ERROR_ILLEGAL_STATE, "the stream is capturing")
		}
	})
	handle1(driver.StreamSynchronize, func(d *Driver, handle driver.Stream) {
		s := d.stream(handle)
		s.capture.forbid(driver.CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED)
		d.await(s.end())
	})
	handle1(driver.StreamQuery, func(d *Driver, handle driver.Stream) {
		s := d.stream(handle)
		s.capture.forbid(driver.CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED)
		require(s.end().passed(), driver.CUDA_ERROR_NOT_READY)
	})
	handle2(driver.StreamGetPriority, func(d *Driver, handle driver.Stream, priority *int32) { *priority = d.stream(handle).priority })
	handle2(driver.StreamGetFlags, func(d *Driver, handle driver.Stream, flags *uint32) { *flags = d.stream(handle).flags })
	handle2(driver.StreamGetCtx, func(d *Driver, handle driver.Stream, c *driver.Context) { *c = d.stream(handle).context.handle() })
	handle3(driver.LaunchHostFunc, func(d *Driver, handle driver.Stream, fn driver.HostFn, key uintptr) {
		valid(fn != 0)
		d.enqueue(d.stream(handle), d.hostFunc(key))
	})
}

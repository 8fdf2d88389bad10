package fakedriver

import "github.com/gouda-gpu/gouda/driver"

// A graph is its work in the order of capture, which respects every dependency.
type graph struct{ ops []op }

type executable struct {
	ops   []op
	last  point  // the end of its latest launch
	stack uint64 // the limit that it was made for
}

// A clock counts, for each stream of a capture, its ops that come before some point.
type clock map[*stream]int

type capture struct {
	origin         *stream
	members        []*stream
	thread         *thread
	mode           driver.StreamCaptureMode
	ops            []op
	invalid, ended bool
}

func (c *capture) check() { require(!c.invalid, driver.CUDA_ERROR_STREAM_CAPTURE_INVALIDATED) }

func (c *capture) add(s *stream, work op) {
	c.check()
	c.ops = append(c.ops, work)
	s.clock[s]++
}

// forbid fails the call and spoils the capture, if there is one.
func (c *capture) forbid(result driver.Result) {
	if c != nil {
		c.invalid = true
		panic(result)
	}
}

// join makes s part of the capture, and later than the ops that other counts.
func (c *capture) join(s *stream, other clock) {
	c.check()
	if s.capture == nil {
		s.capture, s.clock = c, clock{}
		c.members = append(c.members, s)
	} else if s.capture != c {
		s.capture.forbid(driver.CUDA_ERROR_STREAM_CAPTURE_MERGE)
	}
	for member, count := range other {
		s.clock[member] = max(s.clock[member], count)
	}
}

func (d *Driver) forbidCaptures(affected func(*capture) bool) {
	for _, o := range d.objects {
		if s, ok := o.value.(*stream); ok && s.capture != nil && affected(s.capture) {
			s.capture.forbid(driver.CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED)
		}
	}
}

// unsafeInCapture is for the calls, such as MemAlloc, that capture modes govern.
func (d *Driver) unsafeInCapture() {
	t := d.thread()
	d.forbidCaptures(func(c *capture) bool {
		const relaxed, global = driver.CU_STREAM_CAPTURE_MODE_RELAXED, driver.CU_STREAM_CAPTURE_MODE_GLOBAL
		return t.captureMode != relaxed && c.mode != relaxed && (c.thread == t || c.mode == global && t.captureMode == global)
	})
}

func (d *Driver) endCapture(on driver.Stream, handle *driver.Graph) {
	s := d.stream(on)
	c := s.capture
	require(c != nil, driver.CUDA_ERROR_ILLEGAL_STATE)
	require(c.origin == s, driver.CUDA_ERROR_STREAM_CAPTURE_UNMATCHED)
	require(c.mode == driver.CU_STREAM_CAPTURE_MODE_RELAXED || c.thread == d.thread(), driver.CUDA_ERROR_STREAM_CAPTURE_WRONG_THREAD)
	joined := true
	for _, member := range c.members {
		joined = joined && s.clock[member] == member.clock[member]
		member.capture = nil
	}
	c.ended, *handle = true, 0
	c.check()
	require(joined, driver.CUDA_ERROR_STREAM_CAPTURE_UNJOINED)
	*handle = driver.Graph(d.add("graph", s.context, &graph{c.ops}))
}

func init() {
	handle2(driver.StreamBeginCapture, func(d *Driver, on driver.Stream, mode driver.StreamCaptureMode) {
		s := d.stream(on)
		require(s != s.context.null, driver.CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED)
		require(s.capture == nil, driver.CUDA_ERROR_ILLEGAL_STATE)
		(&capture{origin: s, thread: d.thread(), mode: mode}).join(s, nil)
	})
	handle2(driver.StreamEndCapture, (*Driver).endCapture)
	handle2(driver.StreamIsCapturing, func(d *Driver, on driver.Stream, status *driver.StreamCaptureStatus) {
		switch c := d.stream(on).capture; {
		case c == nil:
			*status = driver.CU_STREAM_CAPTURE_STATUS_NONE
		case c.invalid:
			*status = driver.CU_STREAM_CAPTURE_STATUS_INVALIDATED
		default:
			*status = driver.CU_STREAM_CAPTURE_STATUS_ACTIVE
		}
	})
	handle1(driver.ThreadExchangeStreamCaptureMode, func(d *Driver, mode *driver.StreamCaptureMode) {
		t := d.thread()
		t.captureMode, *mode = *mode, t.captureMode
	})

	handle1(driver.GraphDestroy, func(d *Driver, handle driver.Graph) { remove[graph](d, handle) })
	handle3(driver.GraphGetNodes, func(d *Driver, handle driver.Graph, nodes *driver.GraphNode, count *uint64) {
		if nodes != nil {
			misused(driver.CUDA_ERROR_NOT_SUPPORTED, "the scripted driver only counts nodes")
		}
		*count = uint64(len(find[graph](d, handle).ops))
	})
	handle3(driver.GraphInstantiateWithFlags, func(d *Driver, handle *driver.GraphExec, g driver.Graph, _ uint64) {
		*handle = driver.GraphExec(d.add("executable graph", d.current(), &executable{ops: find[graph](d, g).ops, stack: d.current().limits[driver.CU_LIMIT_STACK_SIZE]}))
	})
	handle1(driver.GraphExecDestroy, func(d *Driver, handle driver.GraphExec) { remove[executable](d, handle) })
	handle2(driver.GraphUpload, func(d *Driver, handle driver.GraphExec, on driver.Stream) {
		find[executable](d, handle)
		d.stream(on)
	})
	handle2(driver.GraphLaunch, func(d *Driver, handle driver.GraphExec, on driver.Stream) {
		e, s := find[executable](d, handle), d.stream(on)
		s.capture.forbid(driver.CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED)
		if e.stack != s.context.limits[driver.CU_LIMIT_STACK_SIZE] {
			misused(driver.CUDA_ERROR_ILLEGAL_ADDRESS, "the graph was instantiated for another stack size")
		}
		d.enqueue(s, d.after(e.last))
		for _, work := range e.ops {
			d.enqueue(s, work)
		}
		e.last = s.end()
	})
}

package fakedriver

import (
	"maps"
	"slices"

	"github.com/gouda-gpu/gouda/driver"
)

// A context is a GPU and its primary context, the only kind there is here.
type context struct {
	device   driver.Device
	retained int
	sticky   driver.Result // what killed it
	flags    uint32
	cache    driver.FuncCache
	limits   map[driver.Limit]uint64
	peers    map[*context]bool // whose memory its kernels can reach
	used     int               // bytes of device memory, pools' reserves included
	null     *stream
	pool     driver.MemoryPool // the default pool, once asked for
}

func newContext(dev driver.Device) *context {
	c := &context{device: dev, peers: map[*context]bool{}, limits: map[driver.Limit]uint64{
		driver.CU_LIMIT_STACK_SIZE:                       1024,
		driver.CU_LIMIT_PRINTF_FIFO_SIZE:                 1 << 20,
		driver.CU_LIMIT_MALLOC_HEAP_SIZE:                 8 << 20,
		driver.CU_LIMIT_DEV_RUNTIME_PENDING_LAUNCH_COUNT: 2048,
		driver.CU_LIMIT_MAX_L2_FETCH_GRANULARITY:         64,
		driver.CU_LIMIT_PERSISTING_L2_CACHE_SIZE:         0,
	}}
	c.null = &stream{context: c}
	return c
}

const firstContext driver.Context = 0xc0c0_0000_0000

func (c *context) handle() driver.Context {
	if c == nil {
		return 0
	}
	return firstContext + driver.Context(c.device)
}

func (d *Driver) context(handle driver.Context) *context {
	require(handle-firstContext < driver.Context(len(d.contexts)), driver.CUDA_ERROR_INVALID_CONTEXT)
	return d.contexts[handle-firstContext]
}

func (c *context) check() {
	require(c.retained > 0, driver.CUDA_ERROR_CONTEXT_IS_DESTROYED)
	require(c.sticky == 0, c.sticky)
}

// A thread is the state that CUDA keeps for each OS thread.
type thread struct {
	stack       []*context
	captureMode driver.StreamCaptureMode
	inHostFunc  bool
	group       *group
}

func (d *Driver) thread() *thread {
	id := threadID()
	if d.threads[id] == nil {
		d.threads[id] = &thread{}
	}
	return d.threads[id]
}

func (t *thread) top() *context {
	if len(t.stack) == 0 {
		return nil
	}
	return t.stack[len(t.stack)-1]
}

func (t *thread) pop() { t.stack = t.stack[:max(len(t.stack)-1, 0)] }

// current returns the calling thread's context, which must be alive.
func (d *Driver) current() *context {
	c := d.thread().top()
	require(c != nil, driver.CUDA_ERROR_INVALID_CONTEXT)
	c.check()
	return c
}

// finish waits for all the work that is in a context's streams now.
func (d *Driver) finish(c *context) {
	ends := []point{c.null.end()}
	for _, o := range d.objects {
		if s, ok := o.value.(*stream); ok && s.context == c {
			ends = append(ends, s.end())
		}
	}
	for _, p := range ends {
		d.await(p)
	}
}

func (d *Driver) release(dev driver.Device) {
	c := d.gpu(dev)
	if c.retained == 0 {
		misused(driver.CUDA_ERROR_INVALID_CONTEXT, "the context is not retained")
	}
	if c.retained--; c.retained > 0 {
		return
	}
	clear(c.peers)
	if c.sticky != 0 {
		c.sticky, c.used, c.pool = 0, 0, 0
		maps.DeleteFunc(d.objects, func(_ uintptr, o object) bool { return o.context == c })
		for _, a := range slices.Backward(d.memory.all()) {
			if a.context == c {
				d.memory.remove(a)
			}
		}
	}
}

func init() {
	handle2(driver.DevicePrimaryCtxRetain, func(d *Driver, handle *driver.Context, dev driver.Device) {
		d.gpu(dev).retained++
		*handle = d.gpu(dev).handle()
	})
	handle1(driver.DevicePrimaryCtxRelease, (*Driver).release)
	handle2(driver.DevicePrimaryCtxSetFlags, func(d *Driver, dev driver.Device, flags uint32) { d.gpu(dev).flags = flags })
	handle3(driver.DevicePrimaryCtxGetState, func(d *Driver, dev driver.Device, flags *uint32, active *int32) {
		*flags, *active = d.gpu(dev).flags, int32(min(d.gpu(dev).retained, 1))
	})

	handle1(driver.CtxGetCurrent, func(d *Driver, handle *driver.Context) { *handle = d.thread().top().handle() })
	handle1(driver.CtxSetCurrent, func(d *Driver, handle driver.Context) {
		t := d.thread()
		if t.pop(); handle != 0 {
			t.stack = append(t.stack, d.context(handle))
		}
	})
	handle1(driver.CtxPushCurrent, func(d *Driver, handle driver.Context) {
		t := d.thread()
		t.stack = append(t.stack, d.context(handle))
	})
	handle1(driver.CtxPopCurrent, func(d *Driver, handle *driver.Context) {
		t := d.thread()
		require(t.top() != nil, driver.CUDA_ERROR_INVALID_CONTEXT)
		if handle != nil {
			*handle = t.top().handle()
		}
		t.pop()
	})
	handle0(driver.CtxSynchronize, func(d *Driver) {
		c := d.current()
		d.forbidCaptures(func(capture *capture) bool { return capture.origin.context == c })
		d.finish(c)
	})

	handle1(driver.CtxGetDevice, func(d *Driver, dev *driver.Device) { *dev = d.current().device })
	handle1(driver.CtxGetFlags, func(d *Driver, flags *uint32) { *flags = d.current().flags })
	handle1(driver.CtxSetFlags, func(d *Driver, flags uint32) { d.current().flags = flags })
	handle1(driver.CtxGetCacheConfig, func(d *Driver, cache *driver.FuncCache) { *cache = d.current().cache })
	handle1(driver.CtxSetCacheConfig, func(d *Driver, cache driver.FuncCache) { d.current().cache = cache })
	handle2(driver.CtxGetLimit, func(d *Driver, value *uint64, limit driver.Limit) {
		v, ok := d.current().limits[limit]
		require(ok, driver.CUDA_ERROR_UNSUPPORTED_LIMIT)
		*value = v
	})
	handle2(driver.CtxSetLimit, func(d *Driver, limit driver.Limit, value uint64) {
		_, ok := d.current().limits[limit]
		require(ok, driver.CUDA_ERROR_UNSUPPORTED_LIMIT)
		d.current().limits[limit] = value
	})
	handle2(driver.CtxGetStreamPriorityRange, func(d *Driver, least, greatest *int32) {
		d.current()
		put(least, 0)
		put(greatest, highestPriority)
	})

	handle2(driver.CtxEnablePeerAccess, func(d *Driver, handle driver.Context, flags uint32) {
		c, peer := d.current(), d.context(handle)
		valid(flags == 0)
		require(peer.retained > 0, driver.CUDA_ERROR_INVALID_CONTEXT)
		require(d.arePeers(c.device, peer.device) == 1, driver.CUDA_ERROR_PEER_ACCESS_UNSUPPORTED)
		require(!c.peers[peer], driver.CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED)
		c.peers[peer] = true
	})
	handle1(driver.CtxDisablePeerAccess, func(d *Driver, handle driver.Context) {
		c, peer := d.current(), d.context(handle)
		require(c.peers[peer], driver.CUDA_ERROR_PEER_ACCESS_NOT_ENABLED)
		delete(c.peers, peer)
	})
}

// put sets an optional result.
func put[T any](p *T, value T) {
	if p != nil {
		*p = value
	}
}

package device

import (
	"cmp"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/gouda-gpu/gouda/driver"
	"github.com/gouda-gpu/gouda/internal/abi"
)

// A gpuQueue is a CUDA stream.
type gpuQueue struct {
	gpu    *gpuBackend
	stream *Stream
	handle driver.Stream
	status *statusBlock
	graph  *gpuGraph // nil unless the stream records; then the status block is the graph's

	forgotten atomic.Uint64 // how many kernel faults have been cleared

	// These are guarded by the stream's lock.
	rearmed    uint64 // the value of forgotten when the claim word was last freed
	lastKernel *loadedKernel
	args       *[abi.MaxArgBytes / 8]uint64
	argList    [1]unsafe.Pointer

	openMu sync.Mutex // lets Free use the handle without the stream's lock
	closed bool

	bounceMu sync.Mutex // for the status block's bounce buffer
	waiter   waiter

	callsMu sync.Mutex
	calls   map[uintptr]bool // host functions that have not run
}

func (g *gpuBackend) newQueue(s *Stream) (queue, error) {
	q := &gpuQueue{gpu: g, stream: s, args: new([abi.MaxArgBytes / 8]uint64), calls: map[uintptr]bool{}}
	q.argList[0] = unsafe.Pointer(q.args)
	err := g.bind(func() (err error) {
		if err := createStream(&q.handle, s.priority); err != nil {
			return err
		}
		if s.recording != nil {
			q.graph = s.recording.graph.(*gpuGraph)
			q.status = q.graph.status
		} else if q.status, err = g.statusBlocks.take(g.gpuContext); err != nil {
			_ = driver.StreamDestroy(q.handle) // err says more
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	openQueues.Add(1)
	return q, nil
}

// openQueues counts the process's GPU streams.
var openQueues atomic.Int32

// quick is gpuContext.quick, for callers that hold one of the stream's locks.
func (q *gpuQueue) quick(call func() error) error {
	c := q.gpu.gpuContext
	switch {
	case q.graph != nil:
		return c.bind(call) // a failed first try could spoil the recording
	case openQueues.Load() > maxDriverCalls || c.mustNotGuess():
		return c.quick(call)
	}
	// The streams' locks let few enough goroutines through, so this skips the call limit.
	if err := call(); err != nil {
		return c.retry(err, call)
	}
	return nil
}

// whileOpen calls f unless the queue has been closed.
func (q *gpuQueue) whileOpen(f func(driver.Stream) error) (open bool, err error) {
	q.openMu.Lock()
	defer q.openMu.Unlock()
	if q.closed {
		return false, nil
	}
	return true, f(q.handle)
}

func (q *gpuQueue) close() error {
	q.openMu.Lock()
	defer q.openMu.Unlock()
	q.closed = true
	openQueues.Add(-1)
	q.callsMu.Lock()
	for key := range q.calls {
		driver.FreeHostFunc(key)
	}
	q.callsMu.Unlock()
	if q.graph == nil {
		q.bounceMu.Lock()
		q.gpu.statusBlocks.put(q.status)
		q.bounceMu.Unlock()
	}
	return q.gpu.bind(func() error { return cmp.Or(q.waiter.close(), driver.StreamDestroy(q.handle)) })
}

func (q *gpuQueue) idle() (bool, error) {
	_, result := q.whileOpen(func(handle driver.Stream) error {
		return q.gpu.quick(func() error { return driver.StreamQuery(handle) })
	})
	return finished(result)
}

// finished interprets the result of a query.
func finished(result error) (bool, error) {
	if result == driver.CUDA_ERROR_NOT_READY { //nolint:errorlint // driver calls return their result bare
		return false, nil
	}
	return result == nil, result
}

func (q *gpuQueue) copy(dst, src Span) error { return q.move(dst.Addr(), src.Addr(), dst.Size) }

// move copies between any two addresses that the driver knows.
func (q *gpuQueue) move(dst, src uint64, size int) error {
	return q.quick(func() error {
		return driver.MemcpyAsync(driver.DevicePtr(dst), driver.DevicePtr(src), uint64(size), q.handle)
	})
}

func (q *gpuQueue) call(f func() error) error {
	if q.graph != nil {
		return q.graph.call(q, f)
	}
	var function driver.HostFn
	var key uintptr
	forget := func() {
		q.callsMu.Lock()
		defer q.callsMu.Unlock()
		delete(q.calls, key)
		driver.FreeHostFunc(key)
	}
	q.callsMu.Lock()
	function, key = driver.NewHostFunc(func() {
		forget()
		q.stream.Fail(runHostFunc(f))
	})
	q.calls[key] = true
	q.callsMu.Unlock()
	err := q.quick(func() error { return driver.LaunchHostFunc(q.handle, function, key) })
	if err != nil {
		forget()
	}
	return err
}

func (q *gpuQueue) fault() error {
	if q.graph != nil {
		return nil
	}
	return q.status.fault(&q.gpu.kernels)
}

func (q *gpuQueue) forgetFault() {
	if q.status.forgetFault() {
		q.forgotten.Add(1)
	}
}

// rearm comes before each Go kernel, and frees the claim word if a fault has been forgotten.
func (q *gpuQueue) rearm() error {
	if q.forgotten.Load() == q.rearmed {
		return nil
	}
	return q.freeClaim()
}

func (q *gpuQueue) freeClaim() error {
	forgotten := q.forgotten.Load()
	err := q.zeroClaim(q.status)
	if err == nil {
		q.rearmed = forgotten
	}
	return err
}

func (q *gpuQueue) zeroClaim(st *statusBlock) error {
	return q.set(st.address+uint64(unsafe.Offsetof(abi.Status{}.Claimed)), 4, []byte{0})
}

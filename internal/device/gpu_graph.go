package device

import (
	"cmp"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/gouda-gpu/gouda/driver"
	"github.com/gouda-gpu/gouda/internal/abi"
)

// A gpuGraph is a CUDA graph, made by capturing a stream.
//
// Its kernels were given the graph's own status block. Before a launch on another stream than
// last time, that record is pointed at the stream's fault record.
type gpuGraph struct {
	gpu          *gpuBackend
	status       *statusBlock
	exec         driver.GraphExec
	prints       atomic.Bool
	polls        atomic.Bool
	lastFunction atomic.Pointer[gpuFunction] // the last Go kernel recorded

	boundTo *gpuQueue
	rearmed uint64 // boundTo.rearmed when it was bound

	mu       sync.Mutex
	calls    []uintptr // its host functions
	launches uint64
	targets  []target // kept only if it has host functions
}

// A target is the stream of all launches from number first on, until the next target.
type target struct {
	first  uint64
	stream *Stream
}

func (g *gpuBackend) newGraph() (graph, error) {
	st, err := g.statusBlocks.take(g.gpuContext)
	if err != nil {
		return nil, err
	}
	return &gpuGraph{gpu: g, status: st}, nil
}

// begin captures in the relaxed mode, the only one that is tied to no thread and forbids nothing
// to other goroutines.
func (p *gpuGraph) begin(root *Stream) error {
	return driver.StreamBeginCapture(root.queue.(*gpuQueue).handle, driver.CU_STREAM_CAPTURE_MODE_RELAXED)
}

func (p *gpuGraph) end(root *Stream) error {
	q := root.queue.(*gpuQueue)
	var err error
	if p.prints.Load() {
		err = q.flushLines() // once, after the branches have joined
	}
	return cmp.Or(err, p.gpu.bind(func() error {
		var captured driver.Graph
		if err := driver.StreamEndCapture(q.handle, &captured); err != nil {
			return err
		}
		return cmp.Or(driver.GraphInstantiateWithFlags(&p.exec, captured, 0), driver.GraphDestroy(captured))
	}))
}

func (p *gpuGraph) launch(s *Stream) error {
	q := s.queue.(*gpuQueue)
	if err := q.rearm(); err != nil {
		return err
	}
	if p.boundTo != q || p.rearmed != q.rearmed {
		const claimAndFault = int(unsafe.Offsetof(abi.Status{}.Print))
		p.boundTo = nil
		if err := q.move(p.status.address, q.status.address, claimAndFault); err != nil {
			return err
		}
		p.boundTo, p.rearmed = q, q.rearmed
	}
	// A kernel has the same grid number in each launch of a graph, so its polling loops would take
	// an earlier launch's fault for their own. The fault record's Ready still keeps the first fault.
	if p.polls.Load() {
		if err := q.zeroClaim(p.status); err != nil {
			return err
		}
	}
	p.mu.Lock()
	if last := len(p.targets) - 1; len(p.calls) > 0 && (last < 0 || p.targets[last].stream != s) {
		p.targets = append(p.targets, target{first: p.launches, stream: s})
	}
	p.mu.Unlock()
	if err := q.quick(func() error { return driver.GraphLaunch(p.exec, q.handle) }); err != nil {
		return err
	}
	p.launches++
	return nil
}

// call records a host function. It runs once in each launch, so its count of runs tells it which
// stream to report to.
func (p *gpuGraph) call(q *gpuQueue, f func() error) error {
	var runs uint64
	function, key := driver.NewHostFunc(func() {
		if s := p.nextTarget(&runs); s != nil {
			s.Fail(runHostFunc(f))
		} else {
			_ = runHostFunc(f) // launched through its raw handle, so no stream is known
		}
	})
	p.mu.Lock()
	p.calls = append(p.calls, key)
	p.mu.Unlock()
	return q.quick(func() error { return driver.LaunchHostFunc(q.handle, function, key) })
}

func (p *gpuGraph) nextTarget(runs *uint64) *Stream {
	p.mu.Lock()
	defer p.mu.Unlock()
	// Launches never overlap, so earlier ones are over.
	for len(p.targets) > 1 && p.targets[1].first <= *runs {
		p.targets = p.targets[1:]
	}
	*runs++
	if len(p.targets) == 0 {
		return nil
	}
	return p.targets[0].stream
}

func (p *gpuGraph) close() error {
	for _, key := range p.calls {
		driver.FreeHostFunc(key)
	}
	p.gpu.statusBlocks.put(p.status)
	if p.exec == 0 {
		return nil
	}
	return p.gpu.bind(func() error { return driver.GraphExecDestroy(p.exec) })
}

package gpu

import (
	"cmp"
	"sync/atomic"
	"unsafe"

	"github.com/gouda-gpu/gouda/driver"
	"github.com/gouda-gpu/gouda/internal/abi"
	"github.com/gouda-gpu/gouda/internal/device"
)

// A graph is a CUDA graph, made by capturing a stream.
//
// Its kernels were given the graph's own status block. Before a launch on another stream than
// last time, that record is pointed at the stream's fault record.
type graph struct {
	gpu          *backend
	status       *statusBlock
	exec         driver.GraphExec
	prints       atomic.Bool
	polls        atomic.Bool
	lastFunction atomic.Pointer[code] // the last Go kernel recorded

	boundTo   *queue
	rearmed   uint64 // boundTo.rearmed when it was bound
	hostFuncs hostFuncs
}

func (b *backend) NewGraph() (device.BackendGraph, error) {
	st, err := b.statusBlocks.take(b.primaryContext)
	if err != nil {
		return nil, err
	}
	return &graph{gpu: b, status: st}, nil
}

// BeginCapture captures in the relaxed mode, the only one that is tied to no thread and forbids nothing
// to other goroutines.
func (g *graph) BeginCapture(root device.Queue) error {
	return driver.StreamBeginCapture(root.(*queue).handle, driver.CU_STREAM_CAPTURE_MODE_RELAXED)
}

func (g *graph) EndCapture(root device.Queue) error {
	q := root.(*queue)
	var err error
	if g.prints.Load() {
		err = q.flushLines() // once, after the branches have joined
	}
	return cmp.Or(err, g.gpu.Bind(func() error {
		var captured driver.Graph
		if err := driver.StreamEndCapture(q.handle, &captured); err != nil {
			return err
		}
		return cmp.Or(driver.GraphInstantiateWithFlags(&g.exec, captured, 0), driver.GraphDestroy(captured))
	}))
}

func (g *graph) Launch(on device.Queue) error {
	q := on.(*queue)
	if err := q.rearm(); err != nil {
		return err
	}
	if g.boundTo != q || g.rearmed != q.rearmed {
		const claimAndFault = int(unsafe.Offsetof(abi.Status{}.Print))
		g.boundTo = nil
		if err := q.move(g.status.address, q.status.address, claimAndFault); err != nil {
			return err
		}
		g.boundTo, g.rearmed = q, q.rearmed
	}
	// A kernel has the same grid number in each launch of a graph, so its polling loops would take
	// an earlier launch's fault for their own. The fault record's Ready still keeps the first fault.
	if g.polls.Load() {
		if err := q.zeroClaim(g.status); err != nil {
			return err
		}
	}
	return q.quick(func() error { return driver.GraphLaunch(g.exec, q.handle) })
}

func (g *graph) Close() error {
	g.hostFuncs.freeAll()
	g.gpu.statusBlocks.put(g.status)
	if g.exec == 0 {
		return nil
	}
	return g.gpu.Bind(func() error { return driver.GraphExecDestroy(g.exec) })
}

// GraphHandle returns the driver's executable graph, or 0 on the CPU and after Close.
func GraphHandle(b *device.Graph) driver.GraphExec {
	if g, ok := b.Backend().(*graph); ok {
		return g.exec
	}
	return 0
}

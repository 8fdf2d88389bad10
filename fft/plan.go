package fft

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/gouda-gpu/gouda/driver"
	"github.com/gouda-gpu/gouda/internal/bindings/cufft"
	"github.com/gouda-gpu/gouda/internal/bindings/handles"
	"github.com/gouda-gpu/gouda/internal/device"
)

const (
	// A device keeps at most so many plans. Their tables can grow with the lengths, so the sum of
	// those is bounded too, though the latest plan always stays.
	cachedPlans   = 64
	cachedLengths = 1 << 26

	// scratchBytes is the largest workspace that a stream keeps between calls.
	scratchBytes = 32 << 20
)

// A problem is what a plan is for: count transforms of packed data.
type problem struct {
	kind        cufft.Type
	axes        int
	lengths     [planAxes]int64
	count       int
	interleaved bool // the batch is the innermost axis
}

func (p problem) points() int {
	n := 1
	for _, length := range p.lengths[:p.axes] {
		n *= int(length)
	}
	return n
}

// A plan has no workspace of its own, so it can serve any stream.
type plan struct {
	problem problem
	users   int // the cache, and calls; guarded by the cache

	mu        sync.Mutex // held while it is made, and while it is set to a stream
	handle    cufft.Handle
	workBytes int
	resource  *device.Resource // keeps its tables for queued work and graphs; nil until it is made
}

// A planCache holds one device's plans, the most recently used last.
type planCache struct {
	mu    sync.Mutex
	plans []*plan
}

var planCaches device.Attachment[*planCache]

// The device releases the plans as it closes.
func newPlanCache() (*planCache, func() error, error) { return new(planCache), nil, nil }

// withPlan calls f with a plan that is set to s and has a workspace.
func withPlan(s *device.Stream, op string, problem problem, f func(cufft.Handle) error, uses ...*device.Resource) (err error) {
	cache, err := planCaches.OnDevice(s.Device(), newPlanCache)
	if err != nil {
		return err
	}
	p, evicted := cache.take(problem)
	defer func() { err = cmp.Or(err, cache.release(op, p)) }()
	if err := cmp.Or(cache.release(op, evicted...), p.make(s.Device(), op)); err != nil {
		return err
	}
	return withWorkspace(s, op, p.workBytes, func(work device.Buffer[byte]) error {
		return handles.Do(s, op, func(stream driver.Stream) error {
			p.mu.Lock()
			defer p.mu.Unlock()
			if err := cmp.Or(cufft.SetStream(p.handle, stream), cufft.SetWorkArea(p.handle, driver.DevicePtr(work.Span().Addr()))); err != nil {
				return err
			}
			return f(p.handle)
		}, append(uses, p.resource, work.Span().Resource())...)
	})
}

// withWorkspace takes a large one from the pool, except in a graph, whose calls would keep one each.
func withWorkspace(s *device.Stream, op string, size int, f func(device.Buffer[byte]) error) error {
	if size <= scratchBytes || s.Recording() {
		return s.Scratch(op, max(size, 1), f)
	}
	work, err := device.MakeInternal[byte](op, s, size)
	if err != nil {
		return err
	}
	return cmp.Or(f(work), work.Span().Free(op))
}

// take returns the problem's plan, and those that no longer fit. The caller releases all of them.
func (c *planCache) take(problem problem) (p *plan, evicted []*plan) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if i := slices.IndexFunc(c.plans, func(p *plan) bool { return p.problem == problem }); i >= 0 {
		p = c.plans[i]
		c.plans = slices.Delete(c.plans, i, i+1)
	} else {
		p = &plan{problem: problem, users: 1}
	}
	p.users++
	c.plans = append(c.plans, p)
	var lengths int64
	for i, older := range slices.Backward(c.plans) {
		lengths += slices.Max(older.problem.lengths[:])
		if older != p && (lengths > cachedLengths || len(c.plans)-i > cachedPlans) {
			evicted = slices.Clone(c.plans[:i+1])
			c.plans = slices.Delete(c.plans, 0, i+1)
			break
		}
	}
	return p, evicted
}

func (c *planCache) release(op string, plans ...*plan) (err error) {
	for _, p := range plans {
		c.mu.Lock()
		p.users--
		unused := p.users == 0
		c.mu.Unlock()
		if unused && p.resource != nil {
			err = cmp.Or(err, p.resource.Free(op))
		}
	}
	return err
}

var errRecording = errors.New("cuFFT cannot plan a rough length during a recording")

// make has cuFFT make the plan, unless it has.
func (p *plan) make(d *device.Device, op string) (err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch {
	case p.resource != nil:
	case !isRough(p.problem.points()):
		err = p.create(d, op)
	case !device.UnlessRecording(func() { err = p.create(d, op) }):
		err = errRecording
	}
	return err
}

func (p *plan) create(d *device.Device, op string) error {
	return d.Do(op, func() error {
		var h cufft.Handle
		if err := cufft.Create(&h); err != nil {
			return p.problem.failure(op, err)
		}
		destroy := func() error { return cufft.Destroy(h) }
		size, err := p.problem.describeTo(h)
		if err != nil {
			err = p.problem.failure(op, err)
		} else {
			p.handle, p.workBytes = h, size
			p.resource, err = d.NewResource(device.ResourceSpec{Kind: "cuFFT plan", Release: destroy, Internal: true})
		}
		if err != nil {
			_ = destroy() // err says more
		}
		return err
	})
}

func (p problem) describeTo(h cufft.Handle) (workBytes int, err error) {
	if err := cufft.SetAutoAllocation(h, 0); err != nil {
		return 0, err
	}
	var stored *int64 // nil means row-major, whatever the stride
	stride, size := int64(1), uint64(0)
	if p.interleaved {
		stored, stride = &p.lengths[0], int64(p.count)
	}
	err = cufft.MakePlanMany64(h, int32(p.axes), &p.lengths[0], stored, stride, 1, stored, stride, 1, p.kind, int64(p.count), &size)
	return int(size), err
}

func (p problem) failure(op string, err error) error {
	const text = "cuFFT cannot plan %d transforms of lengths %v: %w"
	switch lengths := p.lengths[:p.axes]; {
	case errors.Is(err, cufft.CUFFT_ALLOC_FAILED):
		return device.Errorf(device.ErrOutOfMemory, op, text, p.count, lengths, err)
	case errors.Is(err, cufft.CUFFT_INVALID_SIZE), errors.Is(err, cufft.CUFFT_NOT_SUPPORTED):
		return device.Errorf(errors.ErrUnsupported, op, text, p.count, lengths, err)
	default:
		return fmt.Errorf("%s: "+text, op, p.count, lengths, err)
	}
}

package device

import "time"

// A backend is what a GPU and the CPU each supply to a Device.
// Its methods get checked arguments, and may return bare driver errors.
type backend interface {
	// bind runs f where it may call the driver.
	bind(f func() error) error
	newQueue(s *Stream) (queue, error)
	newEvent(timed bool) (event, error)
	newGraph() (graph, error)
	maxPriority() int
	availableMemory() (int, error)
	pool(d *Device) (PoolStats, error)
	// trim gives back memory that is kept for reuse, down to keep bytes.
	trim(keep int) error
	// reclaim gives back all that any Device on this hardware keeps for reuse.
	reclaim() error
	close() error
}

// A queue is the backend's half of a Stream.
type queue interface {
	// These are called with the stream locked.
	allocate(a *Allocation) error
	// clear zeroes what allocate has just returned.
	clear(a *Allocation) error
	fill(dst Span, pattern []byte) error
	copy(dst, src Span) error
	call(f func() error) error

	// These lock the stream themselves, since they may wait.
	upload(op string, dst Span, src []byte) error
	download(op string, dst []byte, src Span) error

	idle() (bool, error)
	// drain waits for all that is queued. One goroutine at a time calls it.
	drain() error
	// fault returns a kernel's fault that has not been passed to Stream.Fail, or nil.
	fault() error
	// forgetFault drops that fault, so that later kernels can report theirs.
	forgetFault()
	close() error
}

// A event stands for one point in a stream. Placing it again moves it.
type event interface {
	record(s *Stream) error
	// streamWait makes later work on s wait until the point is passed.
	streamWait(s *Stream) error
	query() (bool, error)
	wait() error
	since(start event) (time.Duration, error)
	close() error
}

// A graph is the backend's half of a Graph.
type graph interface {
	begin(root *Stream) error
	end(root *Stream) error
	// launch is called with s and the graph locked.
	launch(s *Stream) error
	close() error
}

package device

import (
	"bytes"
	"errors"
	"sync"
	"sync/atomic"
	"unsafe"
)

// A cpuQueue runs tasks one after another, on a goroutine that exists only while there are some.
type cpuQueue struct {
	stream *Stream

	mu      sync.Mutex
	tasks   []task
	running bool
	room    sync.Cond // signals that there are fewer than maxTasks

	setAside atomic.Int64 // bytes of uploads that wait for their turn
}

// A task is a function to run, or else an event to complete.
type task struct {
	run       func() error
	timestamp *timestamp
}

// maxTasks bounds the memory of a program that queues faster than the work is done.
const maxTasks = 1 << 17

func (cpuBackend) newQueue(s *Stream) (queue, error) {
	q := &cpuQueue{stream: s}
	q.room.L = &q.mu
	return q, nil
}

func (q *cpuQueue) call(f func() error) error {
	if r := q.stream.recording; r != nil {
		r.graph.(*cpuGraph).add(f)
	} else {
		q.add(task{run: f})
	}
	return nil
}

func (q *cpuQueue) add(t task) {
	q.mu.Lock()
	defer q.mu.Unlock()
	for len(q.tasks) >= maxTasks && t.timestamp == nil {
		q.room.Wait()
	}
	q.tasks = append(q.tasks, t)
	if !q.running {
		q.running = true
		go q.run()
	}
}

func (q *cpuQueue) run() {
	returned := false
	defer func() {
		if !returned {
			q.stream.Fail(errors.New("host function called runtime.Goexit"))
			go q.run()
		}
	}()
	for f := q.next(); f != nil; f = q.next() {
		q.stream.Fail(runHostFunc(f))
	}
	returned = true
}

// next completes events under the lock, so that whoever waited for the last one finds the queue idle.
func (q *cpuQueue) next() func() error {
	q.mu.Lock()
	defer q.mu.Unlock()
	for len(q.tasks) > 0 {
		t := q.tasks[0]
		q.tasks[0], q.tasks = task{}, q.tasks[1:]
		if len(q.tasks) == maxTasks/2 {
			q.room.Broadcast()
		}
		if t.timestamp == nil {
			return t.run
		}
		t.timestamp.pass()
	}
	q.running = false
	return nil
}

func (q *cpuQueue) idle() (bool, error) { return !q.isRunning(), nil }

func (q *cpuQueue) isRunning() bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.running
}

func (q *cpuQueue) drain() error {
	if !q.isRunning() {
		return nil
	}
	var end cpuEvent
	if err := end.record(q.stream); err != nil {
		return err
	}
	return end.wait()
}

func (q *cpuQueue) allocate(a *Allocation) error {
	size := int64(a.size)
	if err := chargeHost("cuda: allocating", a.size); err != nil {
		return err
	}
	// Words, so that any element is aligned.
	words := make([]uint64, (a.size+7)/8)
	a.host.Store((*byte)(unsafe.Pointer(&words[0])))
	a.life.release = a.droppingHost(func() error {
		hostBytes.Add(-size)
		return nil
	})
	return nil
}

func (q *cpuQueue) clear(*Allocation) error { return nil }

func (q *cpuQueue) fill(dst Span, pattern []byte) error {
	memory, pattern := dst.Host(), bytes.Clone(pattern)
	return q.call(func() error {
		// Doubling stops at a size that stays in the cache.
		const longestCopy = 32 << 10
		run := copy(memory, pattern)
		for filled := run; filled < len(memory); {
			filled += copy(memory[filled:], memory[:run])
			if run < longestCopy {
				run = filled
			}
		}
		return nil
	})
}

func (q *cpuQueue) copy(dst, src Span) error { return q.copyBytes(dst.Host(), src.Host()) }

func (q *cpuQueue) copyBytes(dst, src []byte) error {
	return q.call(func() error {
		copy(dst, src)
		return nil
	})
}

func (q *cpuQueue) upload(op string, dst Span, src []byte) error {
	mustWait := false
	err := q.stream.locked(op, []*Resource{dst.Resource()}, func() error {
		switch {
		case !q.isRunning():
			copy(dst.Host(), src)
			return nil
		case len(src) <= maxBufferedUpload && q.setAside.Load() < maxBufferedUpload:
			memory, saved := dst.Host(), bytes.Clone(src)
			q.setAside.Add(int64(len(saved)))
			return q.call(func() error {
				q.setAside.Add(-int64(copy(memory, saved)))
				return nil
			})
		}
		mustWait = true
		return q.copyBytes(dst.Host(), src)
	})
	if err != nil || !mustWait {
		return err
	}
	return q.stream.awaitAll(op)
}

func (q *cpuQueue) download(op string, dst []byte, src Span) error {
	err := q.stream.locked(op, []*Resource{src.Resource()}, func() error {
		if q.isRunning() {
			return q.copyBytes(dst, src.Host())
		}
		copy(dst, src.Host())
		return nil
	})
	if err != nil {
		return err
	}
	return q.stream.awaitAll(op)
}

// Tasks hand their faults to Stream.Fail, so the queue keeps none.
func (q *cpuQueue) fault() error { return nil }
func (q *cpuQueue) forgetFault() {}
func (q *cpuQueue) close() error { return nil }

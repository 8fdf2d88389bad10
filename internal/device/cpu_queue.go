package device

import (
	"bytes"
	"errors"
	"sync"
	"sync/atomic"
	"time"
	"unsafe"
)

// A cpuQueue runs tasks one after another, on a goroutine that exists only while there are some.
type cpuQueue struct {
	stream *Stream

	mu      sync.Mutex
	tasks   []func() error
	running bool
}

func (q *cpuQueue) call(task func() error) error {
	if r := q.stream.recording; r != nil {
		r.program.(*cpuProgram).add(task)
		return nil
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	q.tasks = append(q.tasks, task)
	if !q.running {
		q.running = true
		go q.run()
	}
	return nil
}

func (q *cpuQueue) run() {
	returned := false
	defer func() {
		if !returned {
			q.stream.Fail(errors.New("host function called runtime.Goexit"))
			go q.run()
		}
	}()
	for task := q.next(); task != nil; task = q.next() {
		q.stream.Fail(guarded(task))
	}
	returned = true
}

func (q *cpuQueue) next() func() error {
	q.mu.Lock()
	defer q.mu.Unlock()
	if len(q.tasks) == 0 {
		q.running = false
		return nil
	}
	task := q.tasks[0]
	q.tasks[0], q.tasks = nil, q.tasks[1:]
	return task
}

func (q *cpuQueue) idle() (bool, error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	return !q.running || q.stream.reached(q.stream.progress.queued.Load()), nil
}

func (q *cpuQueue) isRunning() bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.running
}

func (q *cpuQueue) drain() error {
	if !q.isRunning() {
		return nil
	}
	var end cpuMarker
	if err := end.place(q.stream); err != nil {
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
		case len(src) <= patientUpload:
			return q.copyBytes(dst.Host(), bytes.Clone(src))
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
func (q *cpuQueue) fault() error      { return nil }
func (q *cpuQueue) forgetFault() bool { return false }
func (q *cpuQueue) rearm() error      { return nil }
func (q *cpuQueue) close() error      { return nil }

// A cpuMarker is the moment at which a task ran. One that was never placed counts as passed.
type cpuMarker struct {
	latest atomic.Pointer[moment]
}

type moment struct {
	passed chan struct{}
	at     time.Time
}

func (m *cpuMarker) place(s *Stream) error {
	if s.recording != nil {
		return nil // a program runs in the order of recording, which satisfies every wait
	}
	next := &moment{passed: make(chan struct{})}
	m.latest.Store(next)
	return s.queue.call(func() error {
		next.at = time.Now()
		close(next.passed)
		return nil
	})
}

func (m *cpuMarker) delay(s *Stream) error {
	latest := m.latest.Load()
	if latest == nil {
		return nil
	}
	return s.queue.call(func() error {
		<-latest.passed
		return nil
	})
}

func (m *cpuMarker) passed() (bool, error) {
	latest := m.latest.Load()
	if latest == nil {
		return true, nil
	}
	select {
	case <-latest.passed:
		return true, nil
	default:
		return false, nil
	}
}

func (m *cpuMarker) wait() error {
	m.when()
	return nil
}

func (m *cpuMarker) when() time.Time {
	latest := m.latest.Load()
	if latest == nil {
		return time.Time{}
	}
	<-latest.passed
	return latest.at
}

func (m *cpuMarker) since(start marker) (time.Duration, error) {
	return m.when().Sub(start.(*cpuMarker).when()), nil
}

func (m *cpuMarker) close() error { return nil }

// A cpuProgram is the tasks of all branches, in the order in which they were recorded.
type cpuProgram struct {
	mu    sync.Mutex
	tasks []func() error
}

func (p *cpuProgram) add(task func() error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.tasks = append(p.tasks, task)
}

func (p *cpuProgram) begin(*Stream) error { return nil }
func (p *cpuProgram) end(*Stream) error   { return nil }

func (p *cpuProgram) launch(s *Stream) error {
	tasks := p.tasks
	return s.queue.call(func() error {
		for _, task := range tasks {
			s.Fail(guarded(task))
		}
		return nil
	})
}

func (p *cpuProgram) close() error {
	p.tasks = nil
	return nil
}

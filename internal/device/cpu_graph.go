package device

import "sync"

// A cpuGraph is the tasks of all branches, in the order in which they were recorded.
type cpuGraph struct {
	mu    sync.Mutex
	tasks []func() error
}

func (p *cpuGraph) add(task func() error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.tasks = append(p.tasks, task)
}

func (p *cpuGraph) begin(*Stream) error { return nil }
func (p *cpuGraph) end(*Stream) error   { return nil }

func (p *cpuGraph) launch(s *Stream) error {
	tasks := p.tasks
	return s.queue.call(func() error {
		for _, task := range tasks {
			s.Fail(runHostFunc(task))
		}
		return nil
	})
}

func (p *cpuGraph) close() error {
	p.tasks = nil
	return nil
}

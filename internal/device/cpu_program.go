package device

import "sync"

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

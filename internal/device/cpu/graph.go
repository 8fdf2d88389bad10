package cpu

import (
	"sync"

	"github.com/gouda-gpu/gouda/internal/device"
)

// A graph is the tasks of all branches, in the order in which they were recorded.
type graph struct {
	mu    sync.Mutex // for branches that record at once
	tasks []func()
}

func (g *graph) add(task func()) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.tasks = append(g.tasks, task)
}

func (g *graph) BeginCapture(device.Queue) error { return nil }
func (g *graph) EndCapture(device.Queue) error   { return nil }

func (g *graph) Launch(q device.Queue) error {
	for _, run := range g.tasks {
		q.(*queue).add(task{run: run})
	}
	return nil
}

func (g *graph) Close() error {
	g.tasks = nil
	return nil
}

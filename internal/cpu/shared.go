package cpu

import (
	"sync"
	"sync/atomic"
	"unsafe"
)

// sharedMemory holds a block's shared variables in the order of the calls that
// declare them, which is the same in every thread.
type sharedMemory struct {
	// Readers take no lock, which the race detector would count as a barrier.
	variables atomic.Pointer[[][]uint64]
	growing   sync.Mutex
}

// Shared returns the block's next shared variable, of the given size.
func (t Thread) Shared(bytes int) unsafe.Pointer {
	m, i := &t.state.block.shared, t.state.sharedCalls
	t.state.sharedCalls++
	variables := m.load()
	if i >= len(variables) {
		variables = m.grow(i, bytes)
	}
	if len(variables[i]) != wordsFor(bytes) {
		panic("shared memory is declared in code that only some threads run")
	}
	return unsafe.Pointer(&variables[i][0])
}

// SharedBytes returns the size of the launch's dynamic shared memory.
func (t Thread) SharedBytes() int { return t.state.block.launch.SharedBytes }

func wordsFor(bytes int) int { return max(1, (bytes+7)/8) }

func (m *sharedMemory) load() [][]uint64 {
	if p := m.variables.Load(); p != nil {
		return *p
	}
	return nil
}

func (m *sharedMemory) grow(i, bytes int) [][]uint64 {
	m.growing.Lock()
	defer m.growing.Unlock()
	variables := m.load()
	if i == len(variables) {
		variables = append(variables[:i:i], make([]uint64, wordsFor(bytes)))
		m.variables.Store(&variables)
	}
	return variables
}

func (m *sharedMemory) clear() {
	for _, v := range m.load() {
		clear(v)
	}
}

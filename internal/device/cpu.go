package device

import (
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/gouda-gpu/gouda/kernel"
)

// cpuBackend runs each stream on a goroutine, and keeps buffers on the Go heap.
type cpuBackend struct{}

// hostBytes counts the buffers of all CPU devices. A make that fails ends the process, so the
// count is checked against the machine's memory first.
var hostBytes atomic.Int64

// fallbackMemory is assumed where the system does not tell.
const fallbackMemory = 8 << 30

var hostMemory = sync.OnceValue(machineMemory)

// CheckHostMemory refuses a size that the machine cannot hold.
func CheckHostMemory(op string, size int) error {
	if size > hostMemory() {
		return Errorf(ErrOutOfMemory, op, "out of memory: %d bytes are more than the host has, %d", size, hostMemory())
	}
	return nil
}

// describeCPU gives the CPU the limits of the most generous GPU, so that what runs there runs here.
func describeCPU() Info {
	return Info{
		ID:                          "cpu",
		Model:                       runtime.GOARCH + " CPU",
		Ordinal:                     -1,
		Memory:                      hostMemory(),
		Multiprocessors:             runtime.GOMAXPROCS(0),
		MaxThreadsPerBlock:          1024,
		MaxThreadsPerMultiprocessor: 1024,
		MaxThreads:                  kernel.Dim3{X: 1024, Y: 1024, Z: 64},
		MaxBlocks:                   kernel.Dim3{X: 1<<31 - 1, Y: 65535, Z: 65535},
		MaxSharedBytes:              227 << 10,
	}
}

func openCPU() (*Device, error) { return newDevice(describeCPU()).start(cpuBackend{}) }

func (cpuBackend) bind(f func() error) error     { return f() }
func (cpuBackend) newEvent(bool) (event, error)  { return new(cpuEvent), nil }
func (cpuBackend) newGraph() (graph, error)      { return new(cpuGraph), nil }
func (cpuBackend) availableMemory() (int, error) { return hostMemory() - int(hostBytes.Load()), nil }
func (cpuBackend) trim(int) error                { return nil }
func (cpuBackend) maxPriority() int              { return 5 }
func (cpuBackend) close() error                  { return nil }

func (cpuBackend) pool(d *Device) (PoolStats, error) {
	d.registry.mu.Lock()
	defer d.registry.mu.Unlock()
	g := &d.registry
	return PoolStats{Used: g.bytes, Reserved: g.bytes, PeakUsed: g.peak, PeakReserved: g.peak}, nil
}

// reclaim collects the heap memory of the buffers that were just freed.
func (cpuBackend) reclaim() error {
	runtime.GC()
	return nil
}

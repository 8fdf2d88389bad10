package gpu

import (
	"cmp"
	"sync"
	"unsafe"

	"github.com/gouda-gpu/gouda/driver"
	"github.com/gouda-gpu/gouda/internal/abi"
)

// A statusBlock is where the kernels of one stream or graph report to the host.
type statusBlock struct {
	address uint64 // the device address of an abi.Status
	shared  *mappedStatus
	mapped  uint64 // where kernels see shared

	// These are guarded by the pool's lock, since a graph's branches share them.
	lines        []uint64 // the print buffer, made for the first kernel that prints
	linesAddress uint64
}

// mappedStatus is pinned, and mapped for the GPU.
type mappedStatus struct {
	bounce    [16 << 10]byte // where small downloads land
	fault     abi.Fault
	lastClean uint64 // see Checkpoint
}

// statusPool are used again, since pinned memory is slow to get, and to free it waits for the GPU.
type statusPool struct {
	mu        sync.Mutex
	all, idle []*statusBlock
}

// take needs the context current.
func (pool *statusPool) take(c *primaryContext) (*statusBlock, error) {
	st, err := pool.idleOrNew()
	if err != nil {
		return nil, err
	}
	st.shared.fault, st.shared.lastClean = abi.Fault{}, 0
	status := abi.Status{Fault: st.mapped + uint64(unsafe.Offsetof(st.shared.fault)), Print: st.linesAddress, PrintCapacity: uint64(len(st.lines))}
	if err := c.write(st.address, unsafe.Pointer(&status), unsafe.Sizeof(status)); err != nil {
		pool.put(st)
		return nil, err
	}
	return st, nil
}

func (pool *statusPool) idleOrNew() (*statusBlock, error) {
	pool.mu.Lock()
	defer pool.mu.Unlock()
	if last := len(pool.idle) - 1; last >= 0 {
		st := pool.idle[last]
		pool.idle = pool.idle[:last]
		return st, nil
	}
	var status driver.DevicePtr
	if err := driver.MemAlloc(&status, uint64(unsafe.Sizeof(abi.Status{}))); err != nil {
		return nil, err
	}
	host, address, err := allocateMapped(int(unsafe.Sizeof(mappedStatus{})))
	if err != nil {
		_ = driver.MemFree(status) // err says more
		return nil, err
	}
	st := &statusBlock{address: uint64(status), shared: (*mappedStatus)(host), mapped: address}
	pool.all = append(pool.all, st)
	return st, nil
}

func (pool *statusPool) put(st *statusBlock) {
	pool.mu.Lock()
	defer pool.mu.Unlock()
	pool.idle = append(pool.idle, st)
}

func (pool *statusPool) close() error {
	var err error
	for _, st := range pool.all {
		err = cmp.Or(err, driver.MemFree(driver.DevicePtr(st.address)), driver.MemFreeHost(unsafe.Pointer(st.shared)))
		if st.lines != nil {
			err = cmp.Or(err, driver.MemFreeHost(unsafe.Pointer(&st.lines[0])))
		}
	}
	return err
}

// write copies a few bytes to the GPU now, outside every user's stream. It needs the context current.
func (c *primaryContext) write(dst uint64, src unsafe.Pointer, size uintptr) error {
	if err := driver.MemcpyHtoDAsync(driver.DevicePtr(dst), src, uint64(size), c.service); err != nil {
		return err
	}
	return driver.StreamSynchronize(c.service)
}

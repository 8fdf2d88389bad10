package hostmem

import (
	"fmt"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync/atomic"
)

const (
	// checkEvery is how many bytes are allocated between two looks at the process's memory.
	checkEvery = 16 << 20
	// spare is left for those, and for the Go heap to grow in its own large steps.
	spare = 128 << 20
)

var unchecked atomic.Int64

// MakeRoom comes before each allocation of size bytes from the Go heap, where running out ends the
// process. Garbage counts against the process's limits too, so near them it collects first.
func MakeRoom(size int) error { return makeRoom(size, true) }

func makeRoom(size int, onHeap bool) error {
	if err := check(size); err != nil {
		return err
	}
	if unchecked.Add(int64(size)) < checkEvery {
		return nil
	}
	if onHeap && limits().mappings {
		runtime.GC() // the heap never unmaps, so let it reuse before it grows
	}
	used, idle := heapSizes()
	if used+size > Total()/8*7 {
		debug.FreeOSMemory()
		if used, idle = heapSizes(); used+size > Total() {
			return fmt.Errorf("%d bytes wanted, with %d of the process's %d in use", size, used, Total())
		}
	}
	// The idle part of the heap may be in pieces, so only plenty of it is sure to do.
	if (!onHeap || idle < 4*size+spare) && !canMap(size+spare) {
		return fmt.Errorf("the system will not map %d more bytes for the process", size)
	}
	unchecked.Store(0)
	return nil
}

// heapSizes returns the bytes that the process holds from the system, and those that the Go heap
// can hand out without growing.
func heapSizes() (used, idle int) {
	samples := []metrics.Sample{
		{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}, {Name: "/memory/classes/heap/free:bytes"},
	}
	metrics.Read(samples)
	all, released, free := int(samples[0].Value.Uint64()), int(samples[1].Value.Uint64()), int(samples[2].Value.Uint64())
	return all - released + int(mapped.Load()), released + free
}

func canMap(size int) bool {
	_, unmap, err := mapPages(size)
	return err == nil && unmap() == nil
}

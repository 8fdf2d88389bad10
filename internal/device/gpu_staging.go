package device

import (
	"cmp"
	"sync"
	"time"
	"unsafe"

	"github.com/gouda-gpu/gouda/driver"
)

// Staging memory is made as it is needed, up to 96 MiB for each GPU.
const (
	slotBytes = 4 << 20
	maxSlots  = 24
	// A slot crosses the bus well within this time, unless its stream is busy.
	slotPatience = 2 * time.Millisecond
)

// staging is the pinned memory through which ordinary Go slices travel.
type staging struct {
	returned chan *slot // oldest first; the GPU may still be using them

	mu  sync.Mutex // held by the one goroutine that looks for a slot
	all []*slot
}

type slot struct {
	memory []byte
	done   driver.Event
	busy   bool // done has not been seen to pass
}

func (st *staging) init() { st.returned = make(chan *slot, maxSlots) }

// take returns a slot that the GPU has finished with.
func (st *staging) take(c *gpuContext) (*slot, error) {
	st.mu.Lock()
	defer st.mu.Unlock()
	var found *slot
	err := poll(slotPatience, func() (bool, error) {
		for range len(st.returned) {
			candidate := <-st.returned
			free, err := candidate.isFree(c)
			if free {
				found = candidate
				return true, nil
			}
			st.returned <- candidate
			if err != nil {
				return false, err
			}
		}
		if len(st.all) == maxSlots {
			return false, nil
		}
		return true, c.bind(func() (err error) {
			found, err = st.grow()
			return err
		})
	})
	return found, err
}

func (st *staging) put(s *slot) { st.returned <- s }

func (st *staging) grow() (*slot, error) {
	s := new(slot)
	if err := driver.EventCreate(&s.done, uint32(driver.CU_EVENT_DISABLE_TIMING)); err != nil {
		return nil, err
	}
	var host unsafe.Pointer
	if err := driver.MemHostAlloc(&host, slotBytes, 0); err != nil {
		_ = driver.EventDestroy(s.done) // err says more
		return nil, err
	}
	s.memory = unsafe.Slice((*byte)(host), slotBytes)
	st.all = append(st.all, s)
	return s, nil
}

func (st *staging) close() error {
	var err error
	for _, s := range st.all {
		err = cmp.Or(err, driver.EventDestroy(s.done), driver.MemFreeHost(unsafe.Pointer(&s.memory[0])))
	}
	return err
}

// markBusy keeps the slot from being taken until q has done what it holds now.
func (s *slot) markBusy(q *gpuQueue) error {
	s.busy = true
	return q.quick(func() error { return driver.EventRecord(s.done, q.handle) })
}

func (s *slot) isFree(c *gpuContext) (bool, error) {
	if !s.busy {
		return true, nil
	}
	free, err := finished(c.quick(func() error { return driver.EventQuery(s.done) }))
	s.busy = !free
	return free, err
}

// await spins in the driver: the wait is short, and maxSlots bounds the threads.
func (s *slot) await(c *gpuContext) error {
	err := c.quick(func() error { return driver.EventSynchronize(s.done) })
	s.busy = err != nil
	return err
}

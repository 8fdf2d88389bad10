package nccl

import (
	"context"
	"slices"
	"sync"
)

// A watchList holds contexts for someone to poll. Unlike context.AfterFunc, it
// costs the caller too little to show beside a small collective operation.
type watchList struct {
	mu    sync.Mutex
	slots []context.Context // nil if free
}

func (w *watchList) add(ctx context.Context) (slot int) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if slot = slices.Index(w.slots, nil); slot < 0 {
		slot, w.slots = len(w.slots), append(w.slots, nil)
	}
	w.slots[slot] = ctx
	return slot
}

func (w *watchList) remove(slot int) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.slots[slot] = nil
}

// ended returns the reason of a context that has ended, or nil.
func (w *watchList) ended() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, ctx := range w.slots {
		if ctx != nil && ctx.Err() != nil {
			return reason(ctx)
		}
	}
	return nil
}

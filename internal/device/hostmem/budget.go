// Package hostmem accounts for the host memory behind buffers, for the whole process.
package hostmem

import (
	"fmt"
	"sync"
	"sync/atomic"
)

// fallbackMemory is assumed where the system does not tell.
const fallbackMemory = 8 << 30

// A limit is what the system allows the process.
type limit struct {
	bytes    int
	mappings bool // it counts what is mapped, whether that is used or not
}

var (
	limits = sync.OnceValue(systemLimit)
	held   atomic.Int64
)

// Total returns the bytes that the process may have.
func Total() int { return limits().bytes }

// Available returns the part of Total that is not reserved.
func Available() int { return Total() - int(held.Load()) }

// check refuses a size that the machine cannot hold.
func check(size int) error {
	if size > Total() {
		return fmt.Errorf("%d bytes are more than the host has, %d", size, Total())
	}
	return nil
}

// Reserve counts size bytes as held, unless the machine cannot hold that much more.
func Reserve(size int) error {
	if err := check(size); err != nil {
		return err
	}
	if now := int(held.Add(int64(size))); now > Total() {
		Release(size)
		return fmt.Errorf("%d bytes wanted, with %d of the machine's %d in buffers", size, now-size, Total())
	}
	return nil
}

// Release undoes Reserve.
func Release(size int) { held.Add(-int64(size)) }

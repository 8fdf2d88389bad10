package gpu

import (
	"crypto/rand"
	"sync"

	"github.com/gouda-gpu/gouda/internal/device/shmem"
)

// exportable lists, by address, the allocations whose release gouda sees. One that has been exported
// has a token until then. An importer looks for it, since the driver opens a stale handle as
// whatever lies at the address now.
type exportable struct {
	mu      sync.Mutex
	buffers map[uint64]int // at the address; it may be wrapped twice
	tokens  map[uint64]*shmem.Token
}

func newName() (name shmem.Name) {
	_, _ = rand.Read(name[:]) // it never fails
	return name
}

// add lists a buffer, until remove is called.
func (all *exportable) add(addr uint64) (remove func() error) {
	all.mu.Lock()
	defer all.mu.Unlock()
	if all.buffers == nil {
		all.buffers, all.tokens = map[uint64]int{}, map[uint64]*shmem.Token{}
	}
	all.buffers[addr]++
	return func() error {
		all.mu.Lock()
		defer all.mu.Unlock()
		if all.buffers[addr]--; all.buffers[addr] > 0 {
			return nil
		}
		token := all.tokens[addr]
		delete(all.buffers, addr)
		delete(all.tokens, addr)
		if token == nil {
			return nil
		}
		return token.Close()
	}
}

func (all *exportable) has(addr uint64) bool {
	all.mu.Lock()
	defer all.mu.Unlock()
	return all.buffers[addr] > 0
}

// token returns the name of a listed allocation's token, which it makes if need be.
func (all *exportable) token(addr uint64) (shmem.Name, error) {
	all.mu.Lock()
	defer all.mu.Unlock()
	if all.tokens[addr] == nil {
		token, err := shmem.Hold(newName())
		if err != nil {
			return shmem.Name{}, err
		}
		all.tokens[addr] = token
	}
	return all.tokens[addr].Name, nil
}

package device

import "sync/atomic"

// A activeCalls counts the calls in progress, so that Close can wait for them and refuse later ones.
// Unlike a read lock it never blocks on entry, so calls may nest.
type activeCalls struct {
	state atomic.Int64 // the count, plus closingBit
	empty chan struct{}
}

const closingBit = 1 << 62

func (g *activeCalls) enter() bool {
	for {
		state := g.state.Load()
		if state >= closingBit {
			return false
		}
		if g.state.CompareAndSwap(state, state+1) {
			return true
		}
	}
}

func (g *activeCalls) leave() {
	if g.state.Add(-1) == closingBit {
		close(g.empty)
	}
}

func (g *activeCalls) isClosing() bool { return g.state.Load() >= closingBit }

// close waits for the calls in progress. It reports false if it was called before.
func (g *activeCalls) close() bool {
	state := g.state.Or(closingBit)
	if state >= closingBit {
		return false
	}
	if state > 0 {
		<-g.empty
	}
	return true
}

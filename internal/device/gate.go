package device

import "sync/atomic"

// A gate counts the calls in progress, so that Close can wait for them and refuse later ones.
// Unlike a read lock it never blocks on entry, so calls may nest.
type gate struct {
	state atomic.Int64 // the count, plus gateShut
	empty chan struct{}
}

const gateShut = 1 << 62

func (g *gate) enter() bool {
	for {
		state := g.state.Load()
		if state >= gateShut {
			return false
		}
		if g.state.CompareAndSwap(state, state+1) {
			return true
		}
	}
}

func (g *gate) leave() {
	if g.state.Add(-1) == gateShut {
		close(g.empty)
	}
}

func (g *gate) isShut() bool { return g.state.Load() >= gateShut }

// shut waits for the calls in progress. It reports false if the gate was shut already.
func (g *gate) shut() bool {
	state := g.state.Or(gateShut)
	if state >= gateShut {
		return false
	}
	if state > 0 {
		<-g.empty
	}
	return true
}

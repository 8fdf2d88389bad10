package opt

import (
	"slices"

	"github.com/gouda-gpu/gouda/internal/compiler/ir"
)

// counter is a phi that a loop's header tests against an invariant limit, and
// that moves towards it by an invariant step without ever wrapping.
type counter struct {
	phi, init, step, limit *ir.Value
	test                   headerTest
}

// countsUp reports whether c is an int that goes up by one while it is below its limit.
func (c *counter) countsUp() bool {
	return c.phi.Type == ir.I64 && c.step.Is(1) && !c.test.inclusive && !c.test.down
}

// headerTest is a loop's condition for going on: phi < limit, or as the fields say.
type headerTest struct {
	phi, limit      *ir.Value
	down, inclusive bool
	body, exit      *ir.Block
}

func (l loop) headerTest() (t headerTest, ok bool) {
	h := l.Header
	if h.Cond == nil || h.Cond.Op != ir.OpSLt && h.Cond.Op != ir.OpSLe || l.Contains(h.Succs[0]) == l.Contains(h.Succs[1]) {
		return t, false
	}
	t = headerTest{h.Cond.Args[0], h.Cond.Args[1], false, h.Cond.Op == ir.OpSLe, h.Succs[0], h.Succs[1]}
	if !l.Contains(t.body) {
		t = headerTest{t.limit, t.phi, false, !t.inclusive, t.exit, t.body}
	}
	if l.invariant(t.phi) {
		t.phi, t.limit, t.down = t.limit, t.phi, true
	}
	return t, l.invariant(t.limit) && l.isPhi(t.phi)
}

func (l loop) isPhi(v *ir.Value) bool { return v.Op == ir.OpPhi && v.Block == l.Header }

// stepOf returns what each iteration adds to a header phi, if that is invariant.
func (l loop) stepOf(phi *ir.Value) *ir.Value {
	next := phi.Args[fromLatch]
	for i, a := range next.Args {
		if next.Op == ir.OpAdd && a == phi && l.invariant(next.Args[1-i]) {
			return next.Args[1-i]
		}
	}
	return nil
}

// counterOf returns the loop's counter, or nil.
func (a *analysis) counterOf(l loop) *counter {
	c, known := a.counters[l.Loop]
	if !known {
		a.counters[l.Loop] = nil
		c = a.findCounter(l)
		a.counters[l.Loop] = c
	}
	return c
}

func (a *analysis) findCounter(l loop) *counter {
	t, ok := l.headerTest()
	if !ok || l.stepOf(t.phi) == nil {
		return nil
	}
	c := &counter{phi: t.phi, init: t.phi.Args[fromEntry], step: l.stepOf(t.phi), limit: t.limit, test: t}
	step, limit := a.intervalOf(c.step), a.intervalAt(c.limit, endOf(l.preheader()))
	if t.down {
		step, limit = step.negated(), limit.negated()
	}
	if step.lo < 1 {
		return nil
	}
	if !t.inclusive {
		step = step.plus(point(-1))
	}
	far := point(limit.plus(step).hi)
	if t.down {
		far = far.negated()
	}
	// One step of 1 from a value that passed a strict test cannot wrap.
	if step.hi != 0 && !far.fits(c.phi.Type) {
		return nil
	}
	return c
}

// likelyTrips guesses how often a loop's body runs.
func (a *analysis) likelyTrips(l loop) int {
	trips := 32
	switch c := a.counterOf(l); {
	case c == nil:
		trips = 4
	case a.onHost(c.limit):
	case !c.step.IsConst() || c.step.Int >= warpThreads:
		trips = 2 // threads share out a length from the data
	default:
		trips = 8
	}
	return int(min(int64(trips), a.mostTrips(l)))
}

// likelyRuns guesses how often a thread runs a block.
func (a *analysis) likelyRuns(b *ir.Block) int {
	const most = 1 << 20
	runs := 1
	for l := a.nest.LoopOf(b); l != nil; l = l.Parent {
		runs = min(runs*max(a.likelyTrips(loop{l}), 1), most)
	}
	return runs
}

// runs emits, in the preheader, whether the body runs at all.
func (l loop) runs(t headerTest) *ir.Value {
	before := l.preheader()
	first := ir.Mapping{Values: map[*ir.Value]*ir.Value{t.phi: t.phi.Args[fromEntry]}}
	runs := before.Emit(l.Header.Cond.Op, ir.Bool, first.Value(l.Header.Cond.Args[0]), first.Value(l.Header.Cond.Args[1]))
	if l.Header.Succs[0] != t.body {
		runs = atEnd(before).not(runs)
	}
	return runs
}

func (c *counter) isComparedWithStart(cond *ir.Value) bool {
	return cond.ComparesIntegers() && slices.Contains(cond.Args, c.phi) && slices.Contains(cond.Args, c.init)
}

package opt

import (
	"slices"

	"github.com/gouda-gpu/gouda/internal/compiler/ir"
)

// unrollCountedLoops runs several iterations of an inner loop for each test of
// its counter, so that their loads overlap. The loop itself takes the remainder.
func unrollCountedLoops(k *Variant) {
	if unrollEach(k, true) {
		unrollEach(k, false) // what a long step leaves over is worth a short one
	}
}

// shortStep is how many iterations run together in a loop that may be short.
const shortStep = 4

// unrollEach reports whether it has left a remainder that is still to be unrolled.
func unrollEach(k *Variant, longSteps bool) (more bool) {
	a := analyse(k)
	type plan struct {
		loop
		times int
	}
	var plans []plan
	for _, inner := range a.nest.Loops {
		l := loop{inner}
		c := a.counterOf(l)
		if c == nil || l.Header.Rolled || len(l.Children) > 0 || !a.intervalOf(c.step).inside(interval{-maxSmall, maxSmall}) {
			continue
		}
		if a.limitMayBeExtreme(c) && (c.test.down || c.test.inclusive && !finite(a.intervalOf(c.init).lo)) {
			continue // no earlier limit would keep out the least integer
		}
		times := a.unrollFactor(l, c)
		if !longSteps {
			times = min(times, shortStep)
		}
		if times > 1 && len(plans) < maxCopiedLoops {
			plans = append(plans, plan{l, times})
			// The limit goes in a holder, since unrolling an earlier loop may mend it.
			l.preheader().Emit(ir.OpCopy, ir.I64, a.earlierLimit(l, c, times))
		}
	}
	for _, p := range plans {
		p.unroll(p.times)
		if p.times > shortStep && k.Level >= Fast && !k.Checked {
			p.Header.Rolled, more = false, true
		}
	}
	Simplify(k.Func)
	return more
}

func (a *analysis) unrollFactor(l loop, c *counter) int {
	const tiny, small, medium, large = 10, 32, 100, 240
	const fewLoads, plentyOfLoads = 4, 16
	waits := l.has(func(v *ir.Value) bool {
		return synchronises(v) || v.Op == ir.OpPoll || v.Op == ir.OpPrint
	})
	// A loop whose length is in the data, that may leave early, or that threads share out, is often short.
	long := a.onHost(c.init) && a.onHost(c.limit) && len(l.Exiting()) == 1 && a.Level >= Fast
	switch size, loads := l.size(), a.loadsIn(l); {
	case waits || loads >= plentyOfLoads || c.phi.Type != ir.I64 || a.likelyTrips(l) < shortStep:
		return 1
	case size > large, size > medium && (loads == 0 || loads > fewLoads || len(l.Blocks) > 3):
		return 1
	case long && size <= tiny:
		return 16
	case long && size <= small:
		return 8
	}
	return shortStep
}

// loadsIn counts the loads that one iteration will have, once neighbours are merged into vectors.
func (a *analysis) loadsIn(l loop) int {
	type vector struct {
		root  *ir.Value
		shape string
		place int64
	}
	vectors := map[vector]bool{}
	for v := range l.Values {
		if isLoad(v) {
			at := a.addressOf(v.Args[0])
			if a.Level < Aligned {
				at.bytes.constant *= vectorBytes
			}
			vectors[vector{at.root, at.bytes.shape(), at.bytes.constant &^ (vectorBytes - 1)}] = true
		}
	}
	return len(vectors)
}

// earlierLimit is the limit that a counter must be within to have so many iterations left.
func (a *analysis) earlierLimit(l loop, c *counter, iterations int) *ir.Value {
	b := atEnd(l.preheader())
	span, limit := b.withConst(ir.OpMul, c.step, int64(iterations-1)), c.limit
	if a.limitMayBeExtreme(c) {
		limit = b.binary(ir.OpSMax, limit, b.withConst(ir.OpAdd, span, minusInfinity))
	}
	limit = b.binary(ir.OpSub, limit, span)
	// A limit that is not negative lets 32 bits hold a counter's long last step.
	if !c.step.IsConst() && !c.test.inclusive && !c.test.down && a.intervalOf(c.init).lo >= 0 {
		return b.withConst(ir.OpSMax, limit, 0)
	}
	return limit
}

// limitMayBeExtreme reports whether taking some steps off a counter's limit may wrap.
func (a *analysis) limitMayBeExtreme(c *counter) bool {
	if c.test.down {
		return a.intervalOf(c.limit).hi > infinity/2
	}
	return a.intervalOf(c.limit).lo < minusInfinity/2
}

func (l loop) unroll(times int) {
	before := l.preheader()
	limit := before.Values[len(before.Values)-1].Args[0]
	t, _ := l.headerTest()
	copies := l.chain(times)
	first, last := copies[0], copies[times-1]
	header, latch := first.Blocks[l.Header], last.Blocks[l.latch()]
	latch.Succs, header.Preds = []*ir.Block{header}, append(header.Preds, latch)
	for i, next := range phiArgs(l.Header, fromLatch, last) {
		header.Values[i].Args = append(header.Values[i].Args, next)
	}
	for _, m := range copies {
		m.Blocks[l.Header].RemoveEdge(t.exit)
	}

	// The new test comes before all else in the header, which the remainder would repeat.
	phis := header.Phis()
	body, remainder := header.Split(len(phis)), header.Func.NewBlock()
	test := ir.OpSLt
	if t.inclusive {
		test = ir.OpSLe
	}
	operands := []*ir.Value{first.Values[t.phi], limit}
	if t.down {
		slices.Reverse(operands)
	}
	header.Branch(header.Emit(test, ir.Bool, operands...), body, remainder)
	enter(l.Header, remainder, phis)
	header.Rolled, l.Header.Rolled = true, true
	l.repairExits(copies...)
}

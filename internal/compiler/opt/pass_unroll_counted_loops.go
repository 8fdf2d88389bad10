package opt

import (
	"github.com/gouda-gpu/gouda/internal/compiler/ir"
)

// unrollCountedLoops runs several iterations of an inner loop for each test of
// its counter, so that their loads overlap. The loop itself takes the remainder.
func unrollCountedLoops(k *Variant) {
	a := analyse(k)
	type plan struct {
		loop
		times int
	}
	var plans []plan
	for _, inner := range a.nest.Loops {
		l := loop{inner}
		c := a.counterOf(l)
		if c == nil || c.test.down || l.Header.Rolled || len(l.Children) > 0 || a.intervalOf(c.step).hi > maxSmall {
			continue
		}
		if c.test.inclusive && !finite(a.intervalOf(c.init).lo) && a.limitMayBeLeast(c) {
			continue // no earlier limit would keep out the least integer
		}
		if times := a.unrollFactor(l, c); times > 1 && len(plans) < maxCopiedLoops {
			plans = append(plans, plan{l, times})
			// The limit goes in a holder, since unrolling an earlier loop may mend it.
			l.preheader().Emit(ir.OpCopy, ir.I64, a.earlierLimit(l, c, times))
		}
	}
	for _, p := range plans {
		p.unroll(p.times)
	}
	Simplify(k.Func)
}

func (a *analysis) unrollFactor(l loop, c *counter) int {
	const tiny, small, medium = 10, 32, 100
	waits := l.has(func(v *ir.Value) bool {
		return synchronises(v) || v.Op == ir.OpPoll || v.Op == ir.OpPrint
	})
	// A loop whose length is in the data, or that may leave early, is often short.
	long := c.init.IsConst() && a.onHost(c.limit) && len(l.Exiting()) == 1
	switch size := l.size(); {
	case waits || l.unrolledByHand() || size > medium || c.phi.Type != ir.I64:
		return 1
	case long && size <= tiny:
		return 16
	case long && size <= small:
		return 8
	}
	return 4
}

// earlierLimit is the limit that a counter must be within to have so many iterations left.
func (a *analysis) earlierLimit(l loop, c *counter, iterations int) *ir.Value {
	b := atEnd(l.preheader())
	span, limit := b.withConst(ir.OpMul, c.step, int64(iterations-1)), c.limit
	if a.limitMayBeLeast(c) {
		limit = b.binary(ir.OpSMax, limit, b.withConst(ir.OpAdd, span, minusInfinity))
	}
	return b.binary(ir.OpSub, limit, span)
}

// limitMayBeLeast reports whether taking some steps off a counter's limit may wrap.
func (a *analysis) limitMayBeLeast(c *counter) bool {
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
	header.Branch(header.Emit(test, ir.Bool, first.Values[t.phi], limit), body, remainder)
	enter(l.Header, remainder, phis)
	header.Rolled, l.Header.Rolled = true, true
	l.repairExits(copies...)
}

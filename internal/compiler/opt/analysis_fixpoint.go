package opt

import (
	"math"

	"github.com/gouda-gpu/gouda/internal/compiler/ir"
)

// findBounds gives every integer its interval. A loop's phis start with what enters the
// loop and grow, in a few large steps, until they hold. Then they shrink to what they need.
func (a *analysis) findBounds() {
	const patientRounds, shrinkingRounds = 12, 3
	cyclic := len(a.nest.Loops) > 0 || a.nest.Irreducible
	for round, changed := 0, true; changed; round++ {
		changed = a.updateBounds(func(v *ir.Value, old, x interval) interval {
			switch _, header := a.headerLoop(v); {
			case v.Op != ir.OpPhi:
				return x
			case round > patientRounds && old.union(x) != old:
				return everyValue(v.Type)
			case header || a.nest.Irreducible:
				return old.widened(x).within(everyValue(v.Type))
			}
			return old.union(x)
		}) && cyclic
	}
	for round, changed := 0, cyclic; changed && round < shrinkingRounds; round++ {
		changed = a.updateBounds(func(v *ir.Value, old, x interval) interval {
			if l, ok := a.headerLoop(v); ok {
				x = x.within(a.accumulated(l, v))
			}
			return old.within(x)
		})
	}
}

// updateBounds computes each interval again, and lets merge say what replaces an old one.
func (a *analysis) updateBounds(merge func(v *ir.Value, old, x interval) interval) (changed bool) {
	for _, b := range a.nest.Order {
		for _, v := range b.Values {
			if !v.Type.IsInt() {
				continue
			}
			info, x := &a.values[v.ID], a.computeInterval(v)
			if info.bounded {
				x = merge(v, info.bounds, x)
			}
			changed = changed || !info.bounded || x != info.bounds
			info.bounds, info.bounded = x, true
		}
	}
	return changed
}

// widened returns an interval that holds x and y, and whose ends, if they had to move, are ones that matter.
func (x interval) widened(y interval) interval {
	for _, hi := range []int64{maxSmall, math.MaxInt32, math.MaxUint32, maxSliceLength, infinity} {
		if x.hi < y.hi && y.hi <= hi {
			x.hi = hi
		}
	}
	for _, lo := range []int64{0, -maxSmall, math.MinInt32, minusInfinity} {
		if y.lo < x.lo && lo <= y.lo {
			x.lo = lo
		}
	}
	return x
}

func (a *analysis) phiInterval(phi *ir.Value) interval {
	x, none := everyValue(phi.Type), true
	for i, arg := range phi.Args {
		if arg.Block != nil && a.isOld(arg) && !a.values[arg.ID].bounded {
			continue // it comes round a loop that has not been entered yet
		}
		from := phi.Block.Preds[i]
		y := a.intervalAt(arg, endOf(from))
		if from.Cond != nil {
			y = a.intervalWhere(arg, endOf(from), from.Cond, from.Succs[0] == phi.Block)
		}
		if none {
			x, none = y, false
		}
		x = x.union(y)
	}
	if l, ok := a.headerLoop(phi); ok {
		// A counter moves one way, even where its limit has no bound.
		if c := a.findCounter(l); c != nil && c.phi == phi && c.test.down {
			return x.within(interval{minusInfinity, a.intervalOf(c.init).hi})
		} else if c != nil && c.phi == phi {
			return x.within(interval{a.intervalOf(c.init).lo, infinity})
		}
	}
	return x
}

// accumulated bounds a header phi by how often the loop can add to it.
func (a *analysis) accumulated(l loop, phi *ir.Value) interval {
	if x := a.intervalOf(phi.Args[fromEntry]).plus(a.growth(l, phi)); x.fits(phi.Type) {
		return x
	}
	return everyValue(phi.Type)
}

// growth bounds what all the iterations of a loop add to one of its phis.
func (a *analysis) growth(l loop, phi *ir.Value) interval {
	left := 32
	var since func(v *ir.Value) interval
	since = func(v *ir.Value) interval {
		left--
		inner, header := a.headerLoop(v)
		switch {
		case v == phi:
			return point(0)
		case left < 0 || l.invariant(v) || v.Block == l.Header && header:
		case header:
			return since(v.Args[fromEntry]).plus(a.growth(inner, v))
		case v.Op == ir.OpAdd:
			if x := since(v.Args[0]); x != everyValue(ir.I64) {
				return x.plus(a.intervalOf(v.Args[1]))
			}
			return since(v.Args[1]).plus(a.intervalOf(v.Args[0]))
		case v.Op == ir.OpSelect:
			return since(v.Args[1]).union(since(v.Args[2]))
		case v.Op == ir.OpPhi:
			x := since(v.Args[0])
			for _, arg := range v.Args[1:] {
				x = x.union(since(arg))
			}
			return x
		}
		return everyValue(ir.I64)
	}
	trips := a.mostTrips(l)
	if trips == infinity {
		return everyValue(ir.I64)
	}
	return since(phi.Args[fromLatch]).times(interval{0, trips})
}

// mostTrips bounds how often a loop's body runs.
func (a *analysis) mostTrips(l loop) int64 {
	if l.isRange() {
		trips := point(1)
		for _, extent := range l.Header.Cond.Args[0].Args {
			trips = trips.times(interval{0, max(a.intervalOf(extent).hi, 0)})
		}
		return trips.hi
	}
	c := a.findCounter(l)
	if c == nil {
		return infinity
	}
	room, step := a.intervalAt(c.limit, endOf(l.preheader())).plus(a.intervalAt(c.init, endOf(l.preheader())).negated()), a.intervalOf(c.step)
	if c.test.down {
		room, step = room.negated(), step.negated()
	}
	if !c.test.inclusive {
		room = room.plus(point(-1))
	}
	switch {
	case room.hi == infinity:
		return infinity
	case room.hi < 0:
		return 0
	}
	return room.hi/step.lo + 1
}

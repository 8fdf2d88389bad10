package opt

import (
	"math"
	"slices"

	"github.com/gouda-gpu/gouda/internal/compiler/ir"
)

// site is a place in a function: just before the block's value of that index.
type site struct {
	block *ir.Block
	place int
}

func endOf(b *ir.Block) site { return site{b, math.MaxInt} }

func (a *analysis) siteOf(v *ir.Value) site { return site{v.Block, a.values[v.ID].place} }

// comparison says that "left op right" holds.
type comparison struct {
	op          ir.Op
	left, right *ir.Value
}

// comparisonsIn yields the comparisons of integers that hold when cond is as given.
func comparisonsIn(cond *ir.Value, holds bool, yield func(comparison)) {
	switch {
	case cond.Op == ir.OpAnd && holds, cond.Op == ir.OpOr && !holds:
		comparisonsIn(cond.Args[0], holds, yield)
		comparisonsIn(cond.Args[1], holds, yield)
	case !cond.ComparesIntegers():
	case holds:
		yield(comparison{cond.Op, cond.Args[0], cond.Args[1]})
	default:
		yield(comparison{negations[cond.Op], cond.Args[1], cond.Args[0]})
	}
}

// constraint is a comparison that bounds a value from some site on. The compared
// operand is that value, perhaps extended, plus a constant.
type constraint struct {
	comparison
	operand *ir.Value
	from    site
	check   *ir.Value // the check that showed it, or nil for a branch
}

// findConstraints notes what each branch and check says of the values that it compares.
func (a *analysis) findConstraints() {
	for _, b := range a.nest.Order {
		if cond, holds := entryCondition(b); cond != nil {
			comparisonsIn(cond, holds, func(c comparison) {
				a.constrain(constraint{c, c.left, site{b, 0}, nil})
				a.constrain(constraint{c, c.right, site{b, 0}, nil})
			})
		}
		for i, v := range b.Values {
			a.values[v.ID].place = i
			a.values[v.ID].ofLaunch = v.Floats() && len(v.Args) > 0 && !slices.ContainsFunc(v.Args, func(arg *ir.Value) bool { return !a.ofLaunch(arg) })
			if v.Op == ir.OpCheck {
				// A load may pass the check of an index that it does not use, so that must say nothing of the length.
				comparisonsIn(v.Args[0], true, func(c comparison) { a.constrain(constraint{c, c.left, site{b, i + 1}, v}) })
			}
		}
	}
}

func (a *analysis) ofLaunch(v *ir.Value) bool {
	return v.Block == nil && !knowsPosition(v) || a.isOld(v) && a.values[v.ID].ofLaunch
}

func (a *analysis) constrain(c constraint) {
	const maxConstraints = 32
	for v := c.operand; v != nil && !v.IsConst(); v = shifted(v) {
		if known := &a.values[v.ID].constraints; len(*known) < maxConstraints {
			*known = append(*known, c)
		}
	}
}

// shifted returns the value that v extends or adds a constant to, or nil.
func shifted(v *ir.Value) *ir.Value {
	if v.Op == ir.OpSExt || v.Op == ir.OpAdd && v.Args[1].IsConst() {
		return v.Args[0]
	}
	return nil
}

func (a *analysis) inForce(c constraint, at site) bool {
	if c.from.block == at.block {
		return c.from.place <= at.place
	}
	return a.nest.Reachable(at.block) && a.nest.Dominates(c.from.block, at.block)
}

// intervalAt bounds v at a site, by what the branches and checks before that have shown.
func (a *analysis) intervalAt(v *ir.Value, at site) interval { return a.refined(v, at, 1) }

// operandInterval bounds v's i'th argument where v uses it.
func (a *analysis) operandInterval(v *ir.Value, i int) interval {
	// The launcher computes such a value whichever way the branches would go.
	if !a.isOld(v) || a.values[v.ID].ofLaunch {
		return a.intervalOf(v.Args[i])
	}
	return a.intervalAt(v.Args[i], a.siteOf(v))
}

func (a *analysis) refined(v *ir.Value, at site, depth int) interval {
	x := a.intervalOf(v)
	if !a.isOld(v) || depth < 0 {
		return x
	}
	for _, c := range a.values[v.ID].constraints {
		if a.inForce(c, at) {
			x = a.narrowedBy(c, v, x, at, depth)
		}
	}
	return x
}

// intervalWhere bounds v at a site where cond is also known to be as given.
func (a *analysis) intervalWhere(v *ir.Value, at site, cond *ir.Value, holds bool) interval {
	x := a.intervalAt(v, at)
	comparisonsIn(cond, holds, func(c comparison) {
		for _, operand := range []*ir.Value{c.left, c.right} {
			x = a.narrowedBy(constraint{comparison: c, operand: operand}, v, x, at, 1)
		}
	})
	return x
}

// narrowedBy cuts x, which bounds v, down to what c allows.
func (a *analysis) narrowedBy(c constraint, v *ir.Value, x interval, at site, depth int) interval {
	var offset int64
	exact := true // the operand is v plus the offset, with no wrapping
	inner := c.operand
	for ; inner != nil && inner != v; inner = shifted(inner) {
		if inner.Op == ir.OpAdd {
			offset += inner.Args[1].Int
			exact = exact && offset == inner.Args[1].Int && inner.Type == c.operand.Type
		}
	}
	if inner == nil || !exact {
		return x
	}
	own := x
	if offset != 0 {
		if own = x.plus(point(offset)); !own.fits(c.operand.Type) {
			own = everyValue(c.operand.Type)
		}
	}
	isLeft, other := c.operand == c.left, c.left
	if isLeft {
		other = c.right
	}
	allowed := own.compared(c.op, a.refined(other, at, depth-1), isLeft)
	if offset != 0 {
		if allowed = allowed.plus(point(offset).negated()); !allowed.fits(c.operand.Type) {
			return x
		}
	}
	return x.within(allowed)
}

// compared returns the part of x that can stand in a comparison with some of y.
func (x interval) compared(op ir.Op, y interval, isLeft bool) interval {
	var gap int64
	if op == ir.OpSLt || op == ir.OpULt {
		gap = 1
	}
	unsigned := op == ir.OpULt || op == ir.OpULe
	switch {
	case op == ir.OpEq:
		return x.within(y)
	case op == ir.OpNe && y == point(x.lo) && x.lo < x.hi:
		return interval{x.lo + 1, x.hi}
	case op == ir.OpNe && y == point(x.hi) && x.lo < x.hi:
		return interval{x.lo, x.hi - 1}
	case op == ir.OpNe, unsigned && (y.lo < 0 || !isLeft && x.lo < 0):
		return x
	case !isLeft:
		return x.within(interval{y.plus(point(gap)).lo, infinity})
	case unsigned:
		x = x.within(interval{0, infinity})
	}
	return x.within(interval{minusInfinity, y.plus(point(-gap)).hi})
}

// ordered reports whether a comparison before the site has shown that low is at most high.
func (a *analysis) ordered(low, high *ir.Value, at site) bool {
	return a.isOld(low) && slices.ContainsFunc(a.values[low.ID].constraints, func(c constraint) bool {
		signed := c.op == ir.OpSLt || c.op == ir.OpSLe
		base, more := plusConst(c.left)
		atLeastLow := c.left == low || signed && base == low && more > 0 && a.intervalOf(low).plus(point(more)).fits(low.Type)
		return atLeastLow && c.right == high && c.op != ir.OpNe && a.inForce(c, at) && (signed || a.intervalAt(high, at).lo >= 0)
	})
}

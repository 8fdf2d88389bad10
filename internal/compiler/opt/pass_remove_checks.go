package opt

import (
	"slices"

	"github.com/gouda-gpu/gouda/internal/abi"
	"github.com/gouda-gpu/gouda/internal/compiler/ir"
)

// removeChecks drops the checks that cannot fail and, from the Fast level on,
// those that the launcher can make for the whole grid at once.
func removeChecks(k *Variant) {
	p := newProver(k)
	var testable func(*ir.Value) bool
	if k.Level >= Fast {
		testable, p.betting = p.onHost, true
	}
	promises, certain := newPromises(p, abi.GuardIndex), p.certainBlocks()
	var needless []*ir.Value
	p.eachValue(func(v *ir.Value) {
		if v.Op != ir.OpCheck {
			return
		}
		cond := v.Args[0]
		p.assumedSign = false
		c := p.implied(cond, testable)
		if c != nil && c != met && p.mayBeSkipped(v) {
			c = p.rough(c)
		}
		if c != met && !certain[v.Block] {
			c = p.simplest(either(c, p.impliedByCoordinates(cond, testable)))
		}
		exact := certain[v.Block] && !p.assumedSign && (cond.Op == ir.OpULt || cond.Op == ir.OpULe) &&
			p.spansBox(p.wrapped(cond.Args[0])) && p.spansBox(p.wrapped(cond.Args[1])) && p.cannotWrap(cond.Args[1]) &&
			p.takesEveryCount(p.wrapped(cond.Args[0]), v.Block) && p.canEvaluate(c)
		if !p.needsShortSlice(v, c) && promises.add(c, v, exact) {
			needless = append(needless, v)
		}
	})
	promises.commit()
	k.checksRemoved = true
	p.handOnReliance(needless)
	for _, v := range needless {
		v.Remove()
	}
	Simplify(k.Func)
}

// needsShortSlice reports whether c proves an index in range by capping the very length that it is
// checked against. Earlier checks do allow such proofs, but hardly any launch would meet the guard.
func (p *prover) needsShortSlice(check *ir.Value, c *condition) bool {
	cond := check.Args[0]
	if c == nil || c == met || cond.Op != ir.OpULt {
		return false
	}
	length := p.exact(cond.Args[1])
	if len(length.terms) != 1 || length.terms[0].factor < 0 {
		return false
	}
	caps := func(q poly) bool {
		return len(q.terms) == 1 && slices.ContainsFunc(q.terms, func(t term) bool { return t.monomial == length.terms[0].monomial && t.factor < 0 })
	}
	return reduceCondition(c, caps, func(x, y, every bool) bool { return x && y || every && (x || y) })
}

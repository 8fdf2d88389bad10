package opt

import (
	"slices"

	"github.com/gouda-gpu/gouda/internal/compiler/ir"
)

// settleComparisons replaces what the branches before it have decided: a comparison, a
// min or max, or a sum whose terms cancel. It also tells divisions that their
// operands are not negative.
func settleComparisons(k *Variant) {
	p := newProver(k)
	p.budget = quickSteps
	edits := map[*ir.Value]func(*builder) *ir.Value{}
	branches := map[*ir.Block]*ir.Value{}
	p.walk(func(v *ir.Value) {
		if edit := p.simpler(v); edit != nil {
			edits[v] = edit
		}
	}, func(b *ir.Block) {
		if b.Cond != nil && b.Cond.Block != b {
			branches[b] = p.outcome(b.Cond, endOf(b))
		}
	})
	p.relyOnWhatSettles(func(v *ir.Value) bool { return edits[v] != nil && v.ComparesIntegers() }, branches)
	for b, outcome := range branches {
		if outcome != nil {
			b.Cond = outcome
		}
	}
	rewriteAll(k.Func, func(b *builder, v *ir.Value) *ir.Value {
		if edit := edits[v]; edit != nil {
			return edit(b)
		}
		return nil
	})
	Simplify(k.Func)
}

// relyOnWhatSettles marks the checks whose bounds may have settled a comparison, since what that guarded now rests on them.
func (p *prover) relyOnWhatSettles(settled func(*ir.Value) bool, branches map[*ir.Block]*ir.Value) {
	for _, b := range slices.Backward(p.nest.Order) {
		if b.Cond != nil && (branches[b] != nil || settled(b.Cond)) {
			p.relyOnBounds(b.Cond, endOf(b), map[*ir.Value]bool{})
		}
		for _, v := range slices.Backward(b.Values) {
			for _, cond := range v.Args {
				if settled(cond) && (!isCheck(v) || v.Int == reliedOn) {
					p.relyOnBounds(cond, p.siteOf(cond), map[*ir.Value]bool{})
				}
			}
		}
	}
}

func (p *prover) simpler(v *ir.Value) func(*builder) *ir.Value {
	// The launcher computes such a value whichever way the branches would go.
	if p.ofLaunch(v) {
		defer func(facts []fact) { p.facts = facts }(p.facts)
		p.facts = nil
	}
	become := func(w *ir.Value) func(*builder) *ir.Value {
		return func(*builder) *ir.Value { return w.Resolve() }
	}
	natural := func(i int) bool { return p.operandInterval(v, i).lo >= 0 || p.quickly(p.exact(v.Args[i])) }
	switch v.Op {
	case ir.OpSMin, ir.OpSMax:
		for i, x := range v.Args {
			if gap := p.exact(x).minus(p.exact(v.Args[1-i])); v.Op == ir.OpSMax && p.quickly(gap) || v.Op == ir.OpSMin && p.quickly(number(0).minus(gap)) {
				return become(x)
			}
		}
	case ir.OpSelect:
		if extreme := p.asExtreme(v); extreme != 0 {
			return func(b *builder) *ir.Value { return b.binary(extreme, v.Args[1], v.Args[2]) }
		}
	case ir.OpSDiv, ir.OpSRem:
		if natural(0) && natural(1) {
			if edit := p.withoutCarry(v); edit != nil {
				return edit
			}
			if edit := p.withoutDivision(v); edit != nil {
				return edit
			}
			return func(b *builder) *ir.Value { return b.binary(unsignedTwins[v.Op], v.Args[0], v.Args[1]) }
		}
	case ir.OpSShr:
		return p.withoutCarry(v)
	case ir.OpUDiv, ir.OpUShr, ir.OpURem, ir.OpAnd:
		return p.withoutCarry(v)
	case ir.OpAdd, ir.OpSub:
		q, before := p.wrapped(v), len(p.wrapped(v.Args[0]).terms)+len(p.wrapped(v.Args[1]).terms)
		if v.Type == ir.I64 && len(q.terms) <= min(before-2, 2) && !slices.ContainsFunc(q.terms, func(t term) bool { return len(t.atoms()) > 1 }) {
			return func(b *builder) *ir.Value { return b.compute(q) }
		}
	default:
		if !p.ofLaunch(v) {
			if outcome := p.outcome(v, p.siteOf(v)); outcome != nil {
				return become(outcome)
			}
		}
	}
	return nil
}

// asExtreme returns SMin or SMax if a select always takes the lesser, or the greater, as a clamp written with ifs does.
func (p *prover) asExtreme(v *ir.Value) ir.Op {
	cond := v.Args[0]
	if !v.Type.IsInt() || cond.Op != ir.OpSLt && cond.Op != ir.OpSLe || cond.Args[0].Type != v.Type {
		return 0
	}
	if !p.checksRemoved && p.sourceOf(v) == fromPositions && p.isMirror(v) {
		return 0 // the prover learns more from its test
	}
	holdsWhen := func(holds bool, q poly) bool {
		defer p.forgetSince(len(p.facts))
		p.learn(cond, holds, nil)
		return p.quickly(q)
	}
	rise := p.exact(v.Args[1]).minus(p.exact(v.Args[2]))
	fall := number(0).minus(rise)
	switch {
	case rise.isConst():
	case holdsWhen(true, rise) && holdsWhen(false, fall):
		return ir.OpSMax
	case holdsWhen(true, fall) && holdsWhen(false, rise):
		return ir.OpSMin
	}
	return 0
}

// withoutDivision simplifies a remainder that wraps round at most once, such as (x-1+w)%w.
func (p *prover) withoutDivision(v *ir.Value) func(*builder) *ir.Value {
	if v.Op != ir.OpSRem || v.Args[1].IsConst() {
		return nil
	}
	x, n := p.exact(v.Args[0]), p.exact(v.Args[1])
	past := p.quickly(x.minus(n))
	if past {
		x = x.minus(n)
	}
	if !p.quickly(n.plus(n).minus(x).with(-1)) {
		return nil
	}
	return func(b *builder) *ir.Value {
		x, n := v.Args[0], v.Args[1]
		if past {
			x = b.binary(ir.OpSub, x, n)
		}
		return b.choose(b.binary(ir.OpSLt, x, n), x, b.binary(ir.OpSub, x, n))
	}
}

// withoutCarry simplifies the quotient or remainder of a multiple plus a constant, such as (4*i+3)/2.
func (p *prover) withoutCarry(v *ir.Value) func(*builder) *ir.Value {
	_, divisor, divides := quotient(v)
	if by := v.Args[1]; !divides && by.IsConst() && v.Op.Class() == ir.Division {
		divisor = by.Int
	} else if !divides && v.Op == ir.OpAnd && by.IsConst() && by.Int&(by.Int+1) == 0 {
		divisor = by.Int + 1
	} else if !divides {
		return nil
	}
	if v.Type != ir.I64 || divisor < 2 || p.operandInterval(v, 0).lo < 0 {
		return nil
	}
	x := p.exact(v.Args[0])
	remainder := (x.constant%divisor + divisor) % divisor
	if q, whole := x.with(-remainder).over(divisor); whole && divides {
		return func(b *builder) *ir.Value { return b.compute(q) }
	} else if whole {
		return func(b *builder) *ir.Value { return b.Const(ir.I64, remainder) }
	}
	// What is less than a common factor of the sum and the divisor carries into neither.
	base, c := plusConst(v.Args[0])
	factor := gcd(divisor, 1<<min(p.trailingZeros(base, 0), 30))
	if c <= 0 || c%factor == 0 {
		return nil
	}
	return func(b *builder) *ir.Value {
		result := b.binary(v.Op, b.withConst(ir.OpAdd, base.Resolve(), c-c%factor), v.Args[1])
		if divides {
			return result
		}
		return b.withConst(ir.OpAdd, result, c%factor)
	}
}

// outcome returns the constant that a comparison is at a site, or nil.
func (p *prover) outcome(cond *ir.Value, at site) *ir.Value {
	if !cond.ComparesIntegers() {
		return nil
	}
	x, y := cond.Args[0], cond.Args[1]
	switch {
	case p.holds(comparison{cond.Op, x, y}, at):
		return p.Bool(true)
	case p.holds(comparison{negations[cond.Op], y, x}, at):
		return p.Bool(false)
	}
	return nil
}

func (p *prover) holds(c comparison, at site) bool {
	x, y := p.intervalAt(c.left, at), p.intervalAt(c.right, at)
	atLeast := func(gap int64) bool {
		return x.hi < y.lo || y.plus(x.negated()).lo >= gap || p.quickly(p.exact(c.right).minus(p.exact(c.left)).with(-gap))
	}
	switch c.op {
	case ir.OpEq:
		return x.lo == x.hi && finite(x.lo) && x == y
	case ir.OpNe:
		return atLeast(1) || p.holds(comparison{ir.OpSLt, c.right, c.left}, at)
	case ir.OpSLt:
		return atLeast(1)
	case ir.OpSLe:
		return atLeast(0)
	case ir.OpULt:
		return x.lo >= 0 && atLeast(1)
	}
	return x.lo >= 0 && atLeast(0)
}

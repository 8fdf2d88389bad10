package opt

import (
	"fmt"

	"github.com/gouda-gpu/gouda/internal/compiler/ir"
)

// byDefinition bounds an atom by the operation that makes it.
func (p *prover) byDefinition(e elimination) *condition {
	x := e.x
	arg := func(i int) poly { return p.exact(x.Args[i]) }
	switch x.Op {
	case ir.OpRangeIndex:
		return p.within(e, p.exact(x.Args[0].Args[x.Int]).with(-1))
	case ir.OpSpecial:
		if s := ir.Special(x.Int); s < ir.BlockDim {
			return p.within(e, atom(p.Special(s+ir.BlockDim)).with(-1))
		}
	case ir.OpSMin, ir.OpSMax:
		if (x.Op == ir.OpSMin) == e.upper {
			return either(p.at(e, arg(0)), p.at(e, arg(1)))
		}
		return both(p.at(e, arg(0)), p.at(e, arg(1)))
	case ir.OpAnd, ir.OpUMin:
		for _, i := range []int{1, 0} {
			if p.always(arg(i)) {
				return p.within(e, arg(i))
			}
		}
		if p.testable != nil && arg(1).all(p.testable) {
			return both(p.search(arg(1)), p.within(e, arg(1)))
		}
	case ir.OpSRem, ir.OpURem:
		// The divisor has been checked against 0.
		if p.always(arg(1)) && (e.upper || x.Op == ir.OpURem || p.always(arg(0))) {
			return p.within(e, arg(1).with(-1))
		}
	case ir.OpSDiv, ir.OpUDiv, ir.OpSShr, ir.OpUShr:
		return p.byQuotient(e)
	case ir.OpSelect:
		branch := func(i int) *condition {
			defer p.forgetSince(len(p.facts))
			p.learn(x.Args[0], i == 1, nil)
			return p.at(e, arg(i))
		}
		return both(branch(1), branch(2))
	case ir.OpPhi:
		return p.byPhi(e)
	}
	return nil
}

func (p *prover) forgetSince(known int) { p.facts = p.facts[:known] }

// within searches for an atom that lies between 0 and last.
func (p *prover) within(e elimination, last poly) *condition {
	if e.upper {
		return p.at(e, last)
	}
	return p.at(e, number(0))
}

func (p *prover) byQuotient(e elimination) *condition {
	dividend, divisor := p.exact(e.x.Args[0]), p.exact(e.x.Args[1])
	_, constant, isConst := quotient(e.x)
	if isConst {
		divisor = number(constant)
	} else if e.x.Op == ir.OpSShr || e.x.Op == ir.OpUShr {
		return nil
	}
	if !p.always(dividend) || !p.always(divisor) {
		return nil
	}
	if !e.upper {
		c := p.at(e, number(0))
		if isConst && c != met {
			c = either(c, p.atFraction(e, dividend.with(1-constant), constant))
		}
		return c
	}
	if isConst {
		if c := p.atFraction(e, dividend, constant); c != nil {
			return c
		}
	}
	if p.testable == nil {
		return p.at(e, dividend)
	}
	var c *condition
	for _, most := range p.launchMaxima(dividend) {
		if q, ok := p.launchQuotient(most, divisor); ok && q.all(p.testable) {
			c = either(c, p.at(e, q))
		}
	}
	return c
}

// launchMaxima returns upper bounds on q that the launcher can compute. It
// asks what a stand-in must be to exceed q, and reads the answers.
func (p *prover) launchMaxima(q poly) (maxima []poly) {
	standIn, testable := p.NewValue(ir.OpInvalid, ir.I64), p.testable
	p.testable = func(v *ir.Value) bool { return v == standIn || p.hostExpr(v) != nil }
	defer func() { p.testable = testable }()
	c := p.search(atom(standIn).minus(q))
	if c == nil {
		return nil
	}
	for _, part := range c.split(false) {
		if factor, rest, ok := part.leaf.split(standIn); ok && factor.isConst() && factor.constant == 1 {
			maxima = append(maxima, number(0).minus(rest))
		}
	}
	return maxima
}

// launchQuotient returns an atom for a division that only the launcher does.
func (p *prover) launchQuotient(dividend, divisor poly) (poly, bool) {
	if !dividend.all(p.onHost) || !divisor.all(p.onHost) || !dividend.bounds(p.intervalOf).fits(ir.I64) || !divisor.bounds(p.intervalOf).fits(ir.I64) {
		return poly{}, false
	}
	key := fmt.Sprint(dividend.shape(), "+", dividend.constant, "/", divisor.shape(), "+", divisor.constant)
	if p.quotients[key] == nil {
		b := atEnd(p.scratch)
		p.quotients[key] = b.binary(ir.OpSDiv, b.compute(dividend), b.compute(divisor))
	}
	q := p.exact(p.quotients[key])
	return q, q.all(p.onHost)
}

func (p *prover) byPhi(e elimination) *condition {
	phi, join := e.x, e.x.Block
	if l, ok := p.headerLoop(phi); ok {
		init := p.exact(phi.Args[fromEntry])
		if c := p.counterOf(l); c != nil && c.phi == phi && c.test.down == e.upper {
			return p.at(e, init)
		}
		_, _, halves := quotient(phi.Args[fromLatch])
		if _, geometric := p.geometricInterval(l, phi); geometric && halves == e.upper {
			return p.at(e, init)
		}
		return nil
	}
	if p.nest.Irreducible {
		return nil
	}
	c := met
	for i := 0; i < len(join.Preds) && c != nil; i++ {
		known := len(p.facts)
		for b := join.Preds[i]; b != p.nest.Parent(join); b = p.nest.Parent(b) {
			p.learnEntry(b)
		}
		p.learnEdge(join.Preds[i], join)
		c = both(c, p.at(e, p.exact(phi.Args[i])))
		p.forgetSince(known)
	}
	return c
}

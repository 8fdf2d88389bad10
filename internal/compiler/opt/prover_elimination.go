package opt

import "github.com/gouda-gpu/gouda/internal/compiler/ir"

// elimination is the goal coefficient*x + rest, which is least at x's upper or lower bound.
type elimination struct {
	x                 *ir.Value
	coefficient, rest poly
	upper             bool
}

// at searches with x replaced by a bound.
func (p *prover) at(e elimination, bound poly) *condition {
	return p.search(e.coefficient.times(bound).plus(e.rest))
}

// atFraction searches with x replaced by the bound numerator/divisor.
func (p *prover) atFraction(e elimination, numerator poly, divisor int64) *condition {
	if coefficient, ok := e.coefficient.over(divisor); ok {
		return p.search(coefficient.times(numerator).plus(e.rest))
	}
	// Unless the coefficient is 1 or -1 the lost rounding may spoil a test that ought to pass.
	if unit := e.coefficient.isConst() && max(e.coefficient.constant, -e.coefficient.constant) == 1; !unit && p.testable != nil {
		return nil
	}
	return p.search(e.coefficient.times(numerator).plus(e.rest.times(number(divisor))).with(divisor - 1))
}

// eliminate tries each bound on the atom. A test passes if any of them shows the goal.
func (p *prover) eliminate(e elimination) *condition {
	// The cases of a choice multiply those of the next, so one bound for all of them is tried first.
	if isChoice(e.x) && !e.upper && p.intervalOf(e.x).lo == 0 && p.at(e, number(0)) == met {
		return met
	}
	c, found := p.byFacts(e, false)
	// A loop's own test says all that an induction would.
	if _, header := p.headerLoop(e.x); c != met && !found.whole && (c == nil || !header) {
		d := p.byDefinition(e)
		if d != nil && found.onlyIndirect && knowsPosition(e.x) {
			c = nil
		}
		c = p.simplest(either(c, d))
	}
	// What other checks have shown only makes a test longer.
	if c == nil {
		c, _ = p.byFacts(e, true)
		// Each of two numbers from memory may be anywhere in its buffer, yet close to the other.
		if c = p.rough(c); c != met && p.betting && !e.rest.all(func(a *ir.Value) bool { return p.sourceOf(a) != fromData }) {
			c = nil
		}
	}
	if c == nil {
		c = p.rough(p.byInterval(e))
	}
	if found.guarded && c != met {
		return nil
	}
	return c
}

// findings says how well the facts suit a goal.
type findings struct {
	// A branch bounds the atom by something that cannot be tested ahead, so a test
	// of the other bounds might fail for sound programs.
	guarded bool
	// A fact bounds a whole sum that the goal holds, as "x < w" does for a thread's position.
	whole bool
	// Every fact that served brought other varying atoms into the goal.
	onlyIndirect bool
}

// byFacts uses what branches, or else checks, have shown.
func (p *prover) byFacts(e elimination, ofChecks bool) (c *condition, found findings) {
	found.onlyIndirect = true
	outdone := false // the fact before was a closer form of this one
	for _, f := range p.relevantFacts(e.x, ofChecks) {
		if outdone {
			outdone = f.tight
			continue
		}
		factor, rest, ok := f.split(e.x)
		older := rest.all(func(a *ir.Value) bool { return p.isTestable(a) || p.rank(a) < p.rank(e.x) })
		// A newer atom undoes the order of the search, so a fact may bring one in only once.
		if !older && (ofChecks || len(rest.terms) > 1 || p.reversing) {
			continue
		}
		if !ok || !factor.isConst() || (factor.constant < 0) != e.upper || !finite(factor.constant) {
			continue
		}
		if !e.upper {
			rest = number(0).minus(rest)
		}
		reversing := p.reversing
		p.reversing = reversing || !older
		d := p.atFraction(e, rest, max(factor.constant, -factor.constant))
		if p.reversing = reversing; d != met && !older {
			c, found.onlyIndirect = either(c, d), false
			continue
		}
		if f.hypothesis && d != met {
			continue
		}
		if d != nil && ofChecks {
			f.check.Int = reliedOn
		}
		direct := rest.all(p.isTestable)
		found.guarded = found.guarded || d == nil && !direct
		if d != nil {
			cancels := !direct && e.coefficient.times(rest).plus(e.rest).all(func(a *ir.Value) bool {
				return p.isTestable(a) || rest.all(func(b *ir.Value) bool { return a != b })
			})
			found.whole, found.onlyIndirect = found.whole || cancels, found.onlyIndirect && !direct && !cancels
		}
		if c, outdone = either(c, d), d != nil && f.tight; c == met {
			break
		}
	}
	return c, found
}

func (p *prover) byInterval(e elimination) *condition {
	const near = 1024
	bound := p.intervalOf(e.x).lo
	if e.upper {
		bound = p.intervalOf(e.x).hi
	}
	// The width of a type says nothing of the data: few byte indexes are into 256 elements.
	ofType := e.upper && (e.x.Op == ir.OpZExt || e.x.Op == ir.OpNarrow || e.x.Effect() != ir.Pure || isChoice(e.x))
	if !finite(bound) || p.testable != nil && (ofType || bound < -near || bound > near) {
		return nil
	}
	return p.at(e, number(bound))
}

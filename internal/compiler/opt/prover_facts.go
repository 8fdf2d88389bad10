package opt

import (
	"slices"

	"github.com/gouda-gpu/gouda/internal/compiler/ir"
)

// fact says that a polynomial is at least 0.
type fact struct {
	poly
	check      *ir.Value // the check that showed it, or nil for a branch
	hypothesis bool      // assumed for an induction
	tight      bool      // a closer form of the fact before it
}

// eachValue visits every value with p knowing what holds just before it.
func (p *prover) eachValue(visit func(*ir.Value)) { p.walk(visit, func(*ir.Block) {}) }

// walk is eachValue, which also calls leave at the end of each block.
func (p *prover) walk(visit func(*ir.Value), leave func(*ir.Block)) {
	var walk func(b *ir.Block)
	walk = func(b *ir.Block) {
		known := len(p.facts)
		p.steps = 0
		p.learnEntry(b)
		for _, v := range b.Values {
			p.steps = 0
			visit(v)
			if v.Op == ir.OpCheck {
				p.steps = 0
				p.learn(v.Args[0], true, v)
			}
		}
		leave(b)
		for _, child := range p.nest.Children(b) {
			walk(child)
		}
		p.forgetSince(known)
	}
	walk(p.Entry())
}

func (p *prover) learnEntry(b *ir.Block) {
	if len(b.Preds) == 1 {
		p.learnEdge(b.Preds[0], b)
	}
}

func (p *prover) learnEdge(from, to *ir.Block) {
	if from.Cond == nil {
		return
	}
	p.learn(from.Cond, from.Succs[0] == to, nil)
	if l := p.nest.LoopOf(from); l != nil && l.Header == from && l.Contains(to) {
		p.learnRunning(loop{l})
	}
}

// learnRunning learns what follows from being in a loop's body.
func (p *prover) learnRunning(l loop) {
	if l.isRange() {
		for _, extent := range l.Header.Cond.Args[0].Args {
			p.addFact(fact{poly: p.exact(extent).with(-1)})
		}
		return
	}
	c := p.counterOf(l)
	if c == nil {
		return
	}
	init := p.exact(c.init)
	room := p.exact(c.limit).minus(init)
	if c.test.down {
		room = number(0).minus(room)
	}
	if !c.test.inclusive {
		room = room.with(-1)
	}
	if room.all(p.onHost) {
		p.addFact(fact{poly: room})
	}
	// A counter with a long step is bounded by the last value that it really takes.
	if step := p.exact(c.step); !c.test.down && !c.step.Is(1) {
		if steps, ok := p.launchQuotient(room, step); ok {
			p.addFact(fact{poly: init.plus(steps.times(step)).minus(atom(c.phi)), tight: true})
		}
	}
}

// addFact adds f and, if its varying part skips numbers, the closer bound that follows.
func (p *prover) addFact(f fact) {
	if f.tooBig || f.isConst() {
		return
	}
	p.facts = append(p.facts, f)
	fixed, varying := number(f.constant), poly{}
	for _, t := range f.terms {
		if slices.ContainsFunc(t.atoms(), func(v *ir.Value) bool { return !p.onHost(v) }) {
			varying.terms = append(varying.terms, t)
		} else {
			fixed.terms = append(fixed.terms, t)
		}
	}
	// An index below n says that n is not 0.
	if most := varying.bounds(p.intervalOf).hi; !f.tight && f.check == nil && !varying.isConst() && len(fixed.terms) == 1 && most == 0 && fixed.bounds(p.intervalOf).lo < 0 &&
		!slices.ContainsFunc(p.facts, func(known fact) bool {
			return known.constant == fixed.constant && slices.Equal(known.terms, fixed.terms)
		}) {
		p.facts = slices.Insert(p.facts, len(p.facts)-1, fact{poly: fixed})
	}
	r := p.residueOf(varying, 0)
	if f.tight || r.modulus < 2 {
		return
	}
	// varying is remainder + modulus*k, so k is at least -(fixed+remainder)/modulus, rounded up.
	whole := fixed.with(r.remainder)
	if excess := p.residueOf(whole, 0); excess.modulus%r.modulus == 0 {
		f.poly = f.with(-newResidue(r.modulus, excess.remainder).remainder)
		p.facts[len(p.facts)-1] = f
	} else if k, ok := p.launchQuotient(whole, number(r.modulus)); ok {
		f.poly, f.tight = varying.with(-r.remainder).plus(k.times(number(r.modulus))), true
		p.addFact(f)
	}
}

func (p *prover) learn(cond *ir.Value, holds bool, check *ir.Value) {
	defer func(learning bool) { p.learning = learning }(p.learning)
	p.learning = true
	add := func(q poly) { p.addFact(fact{poly: q, check: check}) }
	op := cond.Op
	switch {
	case op == ir.OpAnd && holds, op == ir.OpOr && !holds:
		p.learn(cond.Args[0], holds, check)
		p.learn(cond.Args[1], holds, check)
	case op == ir.OpParam && holds:
		add(atom(cond).with(-1))
	case op == ir.OpParam:
		add(number(0).minus(atom(cond)))
	}
	if !cond.ComparesIntegers() {
		return
	}
	x, y := p.exact(cond.Args[0]), p.exact(cond.Args[1])
	if !holds {
		op, x, y = negations[op], y, x
	}
	gap := y.minus(x)
	switch op {
	case ir.OpEq:
		add(gap)
		add(x.minus(y))
	case ir.OpNe:
		if p.quickly(gap) {
			add(gap.with(-1))
		} else if p.quickly(x.minus(y)) {
			add(x.minus(y).with(-1))
		}
	case ir.OpULt, ir.OpULe:
		if !p.quickly(y) {
			return
		}
		add(x)
		fallthrough
	default:
		if op == ir.OpSLt || op == ir.OpULt {
			gap = gap.with(-1)
		}
		add(gap)
	}
}

// relevantFacts returns the facts about x, nearest first.
func (p *prover) relevantFacts(x *ir.Value, ofChecks bool) []fact {
	const maxFacts, maxSearched = 6, 200
	var about []fact
	for _, f := range slices.Backward(p.facts[max(len(p.facts)-maxSearched, 0):]) {
		if len(about) < maxFacts && (f.check != nil) == ofChecks && !f.all(func(a *ir.Value) bool { return a != x }) {
			about = append(about, f)
		}
	}
	return about
}

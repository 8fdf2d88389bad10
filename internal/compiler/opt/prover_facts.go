package opt

import (
	"slices"

	"github.com/gouda-gpu/gouda/internal/compiler/ir"
)

// fact says that a polynomial is at least 0.
type fact struct {
	poly
	check *ir.Value // the check that showed it, or nil for a branch
	tight bool      // no other fact bounds its newest atom better
}

// eachValue visits every value with p knowing what holds just before it.
func (p *prover) eachValue(visit func(*ir.Value)) {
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
		p.learnLastStep(p.counterOf(loop{l}))
	}
}

// learnLastStep bounds a counter with a long step by the last value that it really takes.
func (p *prover) learnLastStep(c *counter) {
	if c == nil || p.Level < Fast || c.test.down || !c.step.IsConst() || c.step.Int == 1 {
		return
	}
	init := p.exact(c.init)
	room := p.exact(c.limit).minus(init)
	if !c.test.inclusive {
		room = room.with(-1)
	}
	if steps, ok := p.launchQuotient(room, number(c.step.Int)); ok {
		p.facts = append(p.facts, fact{poly: init.plus(steps.times(number(c.step.Int))).minus(atom(c.phi)), tight: true})
	}
}

func (p *prover) learn(cond *ir.Value, holds bool, check *ir.Value) {
	add := func(q poly) {
		if !q.tooBig && !q.isConst() {
			p.facts = append(p.facts, fact{poly: q, check: check})
		}
	}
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
		if p.always(gap) {
			add(gap.with(-1))
		} else if p.always(x.minus(y)) {
			add(x.minus(y).with(-1))
		}
	case ir.OpULt, ir.OpULe:
		if !p.always(y) {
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

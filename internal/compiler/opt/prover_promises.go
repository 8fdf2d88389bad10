package opt

import (
	"slices"

	"github.com/gouda-gpu/gouda/internal/abi"
	"github.com/gouda-gpu/gouda/internal/compiler/ir"
)

// maxGuardTerms bounds the work that one pass leaves to the launcher.
const maxGuardTerms = 800

// promises collects the conditions that the launcher is to test.
type promises struct {
	*prover
	kind      abi.GuardKind
	groups    []*promiseGroup
	positions map[*condition]*ir.Pos
}

// promiseGroup is what must hold unless the code that needs it is not reached.
type promiseGroup struct {
	unreached, needed *condition
	terms             int
}

func newPromises(p *prover, kind abi.GuardKind) *promises {
	return &promises{prover: p, kind: kind, positions: map[*condition]*ir.Pos{}}
}

// add reports whether v can rely on c. Unless c is exact, a correct launch may fail it, so it is a bet.
func (p *promises) add(c *condition, v *ir.Value, exact bool) bool {
	if c == nil || c == met || !exact && p.Checked {
		return c == met
	}
	unreached := p.unreached(p.facts, p.onHost)
	at := slices.IndexFunc(p.groups, func(g *promiseGroup) bool {
		return g.unreached == unreached || g.unreached != nil && unreached != nil && g.unreached.equal(unreached)
	})
	if at < 0 {
		at, p.groups = len(p.groups), append(p.groups, &promiseGroup{unreached: unreached, needed: met})
	}
	g := p.groups[at]
	more := p.simplest(both(g.needed, c))
	e := p.conditionExpr(either(unreached, more))
	terms := len(e) - g.terms
	for _, other := range p.groups {
		terms += other.terms
	}
	if terms > maxGuardTerms || !e.Valid() {
		return false
	}
	for _, part := range c.split(true) {
		p.positions[part] = v.Pos
	}
	g.needed, g.terms, p.bets = more, len(e), p.bets || !exact
	return true
}

func (p *promises) commit() {
	for _, g := range p.groups {
		if g.needed == met {
			continue
		}
		for _, c := range g.needed.split(true) {
			whole := c
			for _, excuse := range g.unreached.alternatives() {
				if !p.followsFromZero(c, excuse) {
					whole = either(whole, excuse)
				}
			}
			p.guard(p.kind, p.conditionExpr(whole), p.positions[c])
			p.limitBlock(whole)
		}
	}
}

// followsFromZero reports whether excuse says that some size is 0, and c holds then anyway.
func (p *promises) followsFromZero(c, excuse *condition) bool {
	q := excuse.leaf
	if c.parts != nil || len(q.terms) != 1 || q.constant != 0 || q.terms[0].factor > 0 || len(q.terms[0].atoms()) != 1 {
		return false
	}
	size := q.terms[0].monomial[0]
	return p.intervalOf(size).lo >= 0 && c.leaf.bounds(func(v *ir.Value) interval {
		if v == size {
			return point(0)
		}
		return p.intervalOf(v)
	}).lo >= 0
}

// limitBlock lets later passes know of a promise that blocks are at most so wide.
func (p *promises) limitBlock(c *condition) {
	q := c.leaf
	if c.parts != nil || len(q.terms) != 1 || len(q.terms[0].atoms()) != 1 || q.terms[0].factor > 0 {
		return
	}
	size, most := q.terms[0].monomial[0], q.constant/-q.terms[0].factor
	if s := ir.Special(size.Int); size.Op == ir.OpSpecial && s-s%3 == ir.BlockDim && 1 <= most && most < p.intervalOf(size).hi {
		if known, ok := p.assumed[size]; !ok || most < known.hi {
			p.assumed[size], p.assumed[p.Special(ir.ThreadIdx+s%3)] = interval{1, most}, interval{0, most - 1}
		}
	}
}

package opt

import (
	"slices"

	"github.com/gouda-gpu/gouda/internal/compiler/ir"
)

// prover shows that polynomials are at least 0. It replaces one atom after
// another, newest first, by a bound in older atoms. What remains is either
// plainly true, or a condition on atoms that someone can test ahead of time.
type prover struct {
	*analysis
	facts []fact
	ranks map[*ir.Value]int

	testable  func(*ir.Value) bool // nil when nothing may be left to test
	steps     int
	quotients map[string]*ir.Value
	scratch   *ir.Block // holds values that only the launcher computes
}

// maxSteps bounds the search for one proof, which keeps compile time linear.
const maxSteps = 150

// reliedOn, in a check's Int, says that other checks were dropped on the strength of it.
const reliedOn = 1

func newProver(k *Variant) *prover {
	p := &prover{analysis: analyse(k), ranks: map[*ir.Value]int{}, quotients: map[string]*ir.Value{}, scratch: &ir.Block{ID: k.NumBlocks(), Func: k.Func}}
	for v := range k.Values {
		p.ranks[v] = len(p.ranks)
	}
	return p
}

// rank orders atoms so that each is bounded in terms of lower ones.
func (p *prover) rank(v *ir.Value) int {
	const band = 1 << 28
	switch position, placed := p.ranks[v]; {
	case v.Op == ir.OpSpecial && ir.Special(v.Int) < ir.BlockDim:
		return 3*band - int(v.Int)
	case v.Block == nil:
		return v.ID
	case !placed:
		return 2*band + v.ID
	case p.hostExpr(v) != nil:
		return band + position
	default:
		return 4*band + position
	}
}

// always reports whether q is at least 0 whatever the launch.
func (p *prover) always(q poly) bool {
	testable := p.testable
	p.testable = nil
	defer func() { p.testable = testable }()
	return p.search(q) == met
}

// implied returns a condition on testable atoms under which cond holds here.
func (p *prover) implied(cond *ir.Value, testable func(*ir.Value) bool) *condition {
	if cond.Op == ir.OpAnd {
		return both(p.implied(cond.Args[0], testable), p.implied(cond.Args[1], testable))
	}
	if !cond.ComparesIntegers() || cond.Op == ir.OpEq {
		return nil
	}
	for _, goals := range p.goals(cond.Op, cond.Args[0], cond.Args[1]) {
		if c := p.meets(goals, testable); c != nil {
			return c
		}
	}
	return nil
}

// meets returns a condition on testable atoms under which every goal is at least 0 here.
func (p *prover) meets(goals []poly, testable func(*ir.Value) bool) *condition {
	p.testable = testable
	defer func() { p.testable = nil }()
	c := met
	for _, goal := range goals {
		if p.steps = 0; p.always(goal) {
			continue
		}
		if p.steps = 0; testable == nil {
			return nil
		}
		if c = both(c, p.search(goal)); c == nil {
			return nil
		}
	}
	return p.orUnreached(c)
}

// goals gives sets of polynomials, any one set of which implies x op y.
func (p *prover) goals(op ir.Op, x, y *ir.Value) (sets [][]poly) {
	if op == ir.OpNe {
		op, x, y = ir.OpSLt, y, x // a divisor, which is usually positive
	}
	gap := func(x, y poly) poly {
		if op == ir.OpSLt || op == ir.OpULt {
			return y.minus(x).with(-1)
		}
		return y.minus(x)
	}
	if op == ir.OpSLt || op == ir.OpSLe {
		return [][]poly{{gap(p.exact(x), p.exact(y))}}
	}
	// If the polynomials lie within the type, they are the values: no step's overflow matters.
	loose := []poly{p.wrapped(x), gap(p.wrapped(x), p.wrapped(y))}
	if !p.cannotWrap(y) {
		loose = append(loose, number(everyValue(y.Type).hi/2).minus(p.wrapped(y)))
	}
	if sets = append(sets, loose); !p.cannotWrap(x) || !p.cannotWrap(y) {
		sets = append(sets, []poly{p.exact(x), gap(p.exact(x), p.exact(y))})
	}
	return sets
}

// orUnreached weakens c by the testable branches that lead here.
func (p *prover) orUnreached(c *condition) *condition {
	for _, f := range p.facts {
		if c != met && f.check == nil && f.all(p.testable) {
			if opposite := number(-1).minus(f.poly); !opposite.tooBig {
				c = either(c, &condition{leaf: opposite})
			}
		}
	}
	return c
}

func (p *prover) isTestable(v *ir.Value) bool { return p.testable != nil && p.testable(v) }

func (p *prover) search(goal poly) *condition {
	p.steps++
	bounds := goal.bounds(p.intervalOf)
	switch {
	case bounds.lo >= 0:
		return met
	case bounds.hi < 0 || goal.tooBig || p.steps > maxSteps:
		return nil
	}
	var x *ir.Value
	for a := range goal.atoms {
		if !p.isTestable(a) && (x == nil || p.rank(a) > p.rank(x)) {
			x = a
		}
	}
	if x == nil {
		return likely(goal)
	}
	coefficient, rest, ok := goal.split(x)
	if !ok {
		return nil
	}
	// Where the coefficient's sign is open, try the one that its first term has.
	sign := coefficient.bounds(p.intervalOf)
	upper := sign.hi <= 0 || sign.lo < 0 && coefficient.terms[0].factor < 0
	size := coefficient
	if upper {
		size = number(0).minus(size)
	}
	if signed := p.search(size); signed != nil {
		return both(signed, p.eliminate(elimination{x, coefficient, rest, upper}))
	}
	return nil
}

// likely returns goal as a condition unless real launches would hardly meet it.
func likely(goal poly) *condition {
	const hugeLength = 1 << 24
	grows := slices.ContainsFunc(goal.terms, func(t term) bool { return t.factor > 0 })
	if goal.constant < -hugeLength || !grows && goal.constant <= 0 {
		return nil
	}
	return &condition{leaf: goal}
}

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
	c, guarded := p.byFacts(e, false)
	if c != met {
		c = p.simplest(either(c, p.byDefinition(e)))
	}
	// What other checks have shown only makes a test longer.
	if c == nil {
		c, _ = p.byFacts(e, true)
	}
	if c == nil {
		c = p.byInterval(e)
	}
	if guarded && c != met {
		return nil
	}
	return c
}

// byFacts uses what branches, or else checks, have shown. It also reports whether
// a branch bounds the atom by something that cannot be tested ahead, in which
// case a test of the other bounds might fail for sound programs.
func (p *prover) byFacts(e elimination, ofChecks bool) (c *condition, guarded bool) {
	for _, f := range p.relevantFacts(e.x, ofChecks) {
		factor, rest, ok := f.split(e.x)
		older := rest.all(func(a *ir.Value) bool { return p.isTestable(a) || p.rank(a) < p.rank(e.x) })
		if !ok || !older || !factor.isConst() || (factor.constant < 0) != e.upper || !finite(factor.constant) {
			continue
		}
		if !e.upper {
			rest = number(0).minus(rest)
		}
		d := p.atFraction(e, rest, max(factor.constant, -factor.constant))
		if d != nil && ofChecks {
			f.check.Int = reliedOn
		}
		guarded = guarded || d == nil && !rest.all(p.isTestable)
		if c = either(c, d); c == met || d != nil && f.tight {
			break
		}
	}
	return c, guarded
}

// simplest drops the parts of c that make no difference beside another part.
func (p *prover) simplest(c *condition) *condition {
	if c == nil || c.parts == nil {
		return c
	}
	implies := func(x, y *condition) bool {
		return x.parts == nil && y.parts == nil && y.leaf.minus(x.leaf).bounds(p.intervalOf).lo >= 0
	}
	needless := implies
	if c.every {
		needless = func(x, y *condition) bool { return implies(y, x) }
	}
	var parts []*condition
	for _, part := range c.parts {
		if !slices.ContainsFunc(parts, func(kept *condition) bool { return needless(part, kept) }) {
			parts = append(slices.DeleteFunc(parts, func(kept *condition) bool { return needless(kept, part) }), part)
		}
	}
	if len(parts) == 1 {
		return parts[0]
	}
	return &condition{parts: parts, every: c.every}
}

func (p *prover) byInterval(e elimination) *condition {
	const near = 1024
	bound := p.intervalOf(e.x).lo
	if e.upper {
		bound = p.intervalOf(e.x).hi
	}
	// The width of a type says nothing of the data: few byte indexes are into 256 elements.
	ofType := e.upper && (e.x.Op == ir.OpZExt || e.x.Op == ir.OpNarrow || e.x.Effect() != ir.Pure)
	if !finite(bound) || p.testable != nil && (ofType || bound < -near || bound > near) {
		return nil
	}
	return p.at(e, number(bound))
}

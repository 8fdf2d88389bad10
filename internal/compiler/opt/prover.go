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

	testable      func(*ir.Value) bool // nil when nothing may be left to test
	steps, budget int
	learning      bool        // a fact is being learnt, which is not worth an induction
	reversing     bool        // a fact has brought a newer atom into the goal
	assumedSign   bool        // a condition asks that some factor has the usual sign
	seekingMaxima int         // searches for a maximum that are under way
	betting       bool        // conditions become guards
	takenApart    []*ir.Value // the flat indexes that the goal has as coordinates
	sources       map[*ir.Value]source
	inducting     map[*ir.Value]bool
	monotone      map[direction]bool
	quotients     map[string]*ir.Value
	scratch       *ir.Block // holds values that only the launcher computes

	// Searches start others that have budgets of their own, so they also share two limits.
	depth int // of the searches under way
	work  int // left to the outermost of them
	spare int // left to the whole pass
}

// The steps that the search for one proof may take, which keep compile time linear.
const (
	maxSteps   = 200
	quickSteps = 30 // where the proof gains little

	// Work is the steps of a search and of all those inside it, and the branches that they learn.
	maxWork      = 2000
	workPerValue = 100 // for a whole pass, after which a proof has only quickSteps
)

func newProver(k *Variant) *prover {
	p := &prover{analysis: analyse(k), ranks: map[*ir.Value]int{}, quotients: map[string]*ir.Value{}, scratch: &ir.Block{ID: k.NumBlocks(), Func: k.Func},
		budget: maxSteps, sources: map[*ir.Value]source{}, inducting: map[*ir.Value]bool{}, monotone: map[direction]bool{}}
	for v := range k.Values {
		p.ranks[v] = len(p.ranks)
	}
	p.spare = 10*maxWork + workPerValue*len(p.ranks)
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

// quickly is always, on a small budget of its own.
func (p *prover) quickly(q poly) bool {
	defer func(steps, budget int) { p.steps, p.budget = steps, budget }(p.steps, p.budget)
	p.steps, p.budget = 0, quickSteps
	return p.always(q)
}

// aside starts a search of its own, with these facts, and returns the function that ends it.
func (p *prover) aside(facts []fact, testable func(*ir.Value) bool) (end func()) {
	before := *p
	p.facts, p.testable, p.steps, p.budget = facts, testable, 0, maxSteps/2
	return func() {
		p.facts, p.testable, p.steps, p.budget = before.facts, before.testable, before.steps, before.budget
	}
}

// implied returns a condition on testable atoms under which cond holds here.
func (p *prover) implied(cond *ir.Value, testable func(*ir.Value) bool) *condition {
	if cond.Op == ir.OpAnd {
		return both(p.implied(cond.Args[0], testable), p.implied(cond.Args[1], testable))
	}
	if !cond.ComparesIntegers() {
		return nil
	}
	if cond.Op == ir.OpEq {
		gap := p.exact(cond.Args[0]).minus(p.exact(cond.Args[1]))
		if testable == nil || gap.isConst() || !gap.all(testable) {
			return nil
		}
		return both(&condition{leaf: gap}, &condition{leaf: number(0).minus(gap)})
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
	return c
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

// unreached returns a condition under which one of the testable branches among the facts goes the other way.
func (p *prover) unreached(facts []fact, testable func(*ir.Value) bool) (c *condition) {
	for _, f := range facts {
		if f.check == nil && f.all(testable) {
			if opposite := number(-1).minus(f.poly); !opposite.tooBig && opposite.bounds(p.intervalOf).hi >= 0 {
				c = either(c, &condition{leaf: opposite})
			}
		}
	}
	return c
}

func (p *prover) isTestable(v *ir.Value) bool { return p.testable != nil && p.testable(v) }

func (p *prover) spend() { p.work, p.spare = p.work-1, p.spare-1 }

func (p *prover) search(goal poly) *condition {
	if p.depth == 0 {
		p.work = min(maxWork, max(p.spare, quickSteps))
	}
	p.steps++
	p.spend()
	p.depth++
	defer func() { p.depth-- }()
	bounds := goal.bounds(p.intervalOf)
	switch {
	case bounds.lo >= 0:
		return met
	case bounds.hi < 0 || goal.tooBig || p.steps > p.budget || p.work < 0:
		return nil
	}
	var x *ir.Value
	for a := range goal.atoms {
		if !p.isTestable(a) && (x == nil || p.rank(a) > p.rank(x)) {
			x = a
		}
	}
	if x == nil {
		if p.testable != nil && p.followsFromFacts(goal) {
			return met
		}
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
	signed := met
	if !p.always(size) {
		if p.testable == nil {
			return nil
		}
		if signed, p.assumedSign = p.search(size), true; signed == nil {
			return nil
		}
	}
	return both(signed, p.eliminate(elimination{x, coefficient, rest, upper}))
}

// followsFromFacts reports whether the branches that lead here imply a goal that could be tested.
func (p *prover) followsFromFacts(goal poly) bool {
	return slices.ContainsFunc(p.facts, func(f fact) bool { return f.check == nil && f.all(p.testable) }) && p.quickly(goal)
}

package opt

import (
	"slices"

	"github.com/gouda-gpu/gouda/internal/abi"
	"github.com/gouda-gpu/gouda/internal/compiler/ir"
)

// removeChecks drops the checks that cannot fail and, from the Fast level on,
// those that the launcher can make for the whole grid at once. It also tells
// divisions that their operands are not negative.
func removeChecks(k *Variant) {
	p := newProver(k)
	var testable func(*ir.Value) bool
	if k.Level >= Fast {
		testable = p.onHost
	}
	promises := promises{p, met}
	var needless, natural []*ir.Value
	p.eachValue(func(v *ir.Value) {
		switch v.Op {
		case ir.OpCheck:
			if c := p.implied(v.Args[0], testable); !p.needsShortSlice(v, c) && promises.add(c) {
				needless = append(needless, v)
			}
		case ir.OpSDiv, ir.OpSRem:
			if p.intervalOf(v.Args[0]).lo >= 0 && p.intervalOf(v.Args[1]).lo >= 0 {
				natural = append(natural, v)
			}
		}
	})
	promises.commit()
	for _, v := range needless {
		v.Remove()
	}
	for _, v := range natural {
		v.Op = unsignedForms[v.Op]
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
		return slices.ContainsFunc(q.terms, func(t term) bool { return t.monomial == length.terms[0].monomial && t.factor < 0 })
	}
	return reduceCondition(c, caps, func(x, y, every bool) bool { return x && y || every && (x || y) })
}

// maxGuardTerms bounds the work that one pass leaves to the launcher.
const maxGuardTerms = 600

// promises collects the conditions that the launcher is to test.
type promises struct {
	*prover
	all *condition
}

// add reports whether c can now be relied on.
func (p *promises) add(c *condition) bool {
	if c == nil || c == met {
		return c == met
	}
	more := p.simplest(both(p.all, c))
	if e := p.conditionExpr(more); len(e) > maxGuardTerms || !e.Valid() {
		return false
	}
	p.all = more
	return true
}

func (p *promises) commit() {
	if p.all != met {
		for _, c := range p.all.split(true) {
			p.guard(abi.GuardIndex, p.conditionExpr(c))
		}
	}
}

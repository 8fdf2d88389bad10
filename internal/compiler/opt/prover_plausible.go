package opt

import (
	"slices"

	"github.com/gouda-gpu/gouda/internal/compiler/ir"
)

// A guard that correct launches fail is worse than the check that it replaces. So where a proof may
// have asked for more than the program needs, only a condition that looks like a buffer's size is kept.

// likely returns goal as a condition unless real launches would hardly meet it.
func likely(goal poly) *condition {
	const hugeLength = 1 << 24
	grows := slices.ContainsFunc(goal.terms, func(t term) bool { return t.factor > 0 })
	// Only a block is often 1 across.
	tiny := goal.constant <= 0 || goal.constant == 1 && !goal.all(func(v *ir.Value) bool { return v.Op == ir.OpSpecial })
	if goal.constant < -hugeLength || !grows && tiny {
		return nil
	}
	return &condition{leaf: goal}
}

// rough returns what is worth a guard of a condition that came by a bound which may not be reached.
func (p *prover) rough(c *condition) *condition {
	if c == nil || c == met || !p.betting {
		return c
	}
	return reduceCondition(c, func(q poly) *condition {
		if p.looksLikeSize(q) {
			return &condition{leaf: q}
		}
		return nil
	}, func(x, y *condition, every bool) *condition {
		if every {
			return both(x, y)
		}
		return either(x, y)
	})
}

// looksLikeSize reports whether q says that a length is at least a product of sizes, or a number;
// or that a block is at most a power of two wide.
func (p *prover) looksLikeSize(q poly) bool {
	var lengths, needs []term
	for _, t := range q.terms {
		if t.factor > 0 {
			lengths = append(lengths, t)
		} else {
			needs = append(needs, t)
		}
	}
	switch {
	case len(needs) == 0:
		return true
	case len(needs) == 1 && len(needs[0].atoms()) > 1 && q.constant >= 0 && slices.ContainsFunc(lengths, p.isOneLength):
		return true // it asks for a plane or less, as a window does that keeps away from the edges
	case len(needs) > 1 || len(lengths) > 1:
		return false
	case len(lengths) == 1:
		return 0 <= q.constant && q.constant < -needs[0].factor || lengths[0].monomial[0].Op == ir.OpInvalid // a stand-in is bounded, not tested
	}
	most := q.constant / -needs[0].factor
	return q.constant%needs[0].factor == 0 && most&(most-1) == 0
}

func (p *prover) isOneLength(t term) bool {
	return len(t.atoms()) == 1 && t.monomial[0].Op == ir.OpParam && p.isLength(t.monomial[0])
}

// mayBeSkipped reports whether a branch that the prover cannot follow may be what keeps an index in range:
// one on the bits of the same position, or one on data where the index reaches for a neighbour.
func (p *prover) mayBeSkipped(check *ir.Value) bool {
	cond := check.Args[0]
	if !cond.ComparesIntegers() {
		return false
	}
	index := p.wrapped(cond.Args[0])
	offset := index.constant != 0 && len(index.terms) > 0 && !index.all(p.onHost) ||
		!index.all(p.onHost) && slices.ContainsFunc(index.terms, func(t term) bool { return poly{terms: []term{t}}.all(p.onHost) })
	for b := check.Block; b != nil; b = p.nest.Parent(b) {
		branch, _ := entryCondition(b)
		if branch == nil || branch.Op == ir.OpRangeNext || p.ofLaunch(branch) {
			continue
		}
		if l := (loop{p.nest.LoopOf(b.Preds[0])}); l.Loop != nil && l.Header == b.Preds[0] && p.counterOf(l) != nil {
			continue
		}
		switch p.sourceOf(branch) {
		case fromData:
			if offset {
				return true
			}
		case fromBits:
			if (offset || !p.spansBox(index)) && !p.boundsPartOf(branch, index) {
				return true
			}
		}
	}
	return false
}

// boundsPartOf reports whether a branch is an inequality whose bits of positions are in the index too, or have nothing to do with it.
func (p *prover) boundsPartOf(branch *ir.Value, index poly) bool {
	if branch.Op != ir.OpSLt && branch.Op != ir.OpSLe {
		return false
	}
	return p.wrapped(branch.Args[0]).minus(p.wrapped(branch.Args[1])).all(func(v *ir.Value) bool {
		return p.sourceOf(v) == fromPositions || !index.all(func(w *ir.Value) bool { return w != v }) ||
			index.all(func(w *ir.Value) bool { return p.onHost(w) || !isMadeFrom(v, w, maxOperandDepth) })
	})
}

// isMadeFrom reports whether part may be among the values from which v is computed.
func isMadeFrom(v, part *ir.Value, depth int) bool {
	return v == part || depth == 0 || v.Op != ir.OpRangeIndex && slices.ContainsFunc(v.Args, func(arg *ir.Value) bool { return isMadeFrom(arg, part, depth-1) })
}

// source is what a value is made from, in rising order of how little the prover can say of it.
type source int

const (
	fromPositions source = iota // by arithmetic that it can follow
	fromBits                    // of positions
	fromData
)

func (p *prover) sourceOf(v *ir.Value) source {
	if s, known := p.sources[v]; known || p.ofLaunch(v) {
		return s
	}
	p.sources[v] = fromPositions
	s := fromPositions
	l, header := p.headerLoop(v)
	switch class := v.Op.Class(); {
	case v.Op == ir.OpRangeIndex, header && p.counterOf(l) != nil && p.counterOf(l).phi == v:
		return s
	case v.Effect() != ir.Pure, v.Type.IsFloat(), v.Op == ir.OpExtract:
		s = fromData
	case class == ir.Logic && v.Type != ir.Bool, v.Op == ir.OpSRem, v.Op == ir.OpURem:
		s = fromBits
	}
	for i := 0; i < len(v.Args) && s < fromData; i++ {
		s = max(s, p.sourceOf(v.Args[i]))
	}
	p.sources[v] = s
	return s
}

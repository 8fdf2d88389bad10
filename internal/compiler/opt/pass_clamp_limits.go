package opt

import (
	"math"
	"slices"

	"github.com/gouda-gpu/gouda/internal/compiler/ir"
)

// clampLimits cuts to 32 bits, once, an int that small numbers are often compared with, such as a
// threshold. Whatever lay beyond them still does, and narrowIntegers then makes the comparisons short.
func clampLimits(k *Variant) {
	const leastComparisons = 5 // each saves one or two instructions, and a clamp takes eight
	a, small := analyse(k), interval{math.MinInt32 + 2, math.MaxInt32 - 1}
	var limits []*ir.Value
	comparisons, counts := map[*ir.Value][]*ir.Value{}, map[*ir.Value]int{}
	for v := range k.Values {
		if !v.ComparesIntegers() || v.Args[0].Type != ir.I64 || v.Op == ir.OpULt || v.Op == ir.OpULe || a.ofLaunch(v) {
			continue
		}
		for i, limit := range v.Args {
			l := a.nest.LoopOf(v.Block)
			if limit.IsConst() || a.operandInterval(v, i).fits(ir.I32) || !a.operandInterval(v, 1-i).inside(small) ||
				l != nil && l.Header.Cond == v || a.isMadeOfPositions(v.Args[1-i]) {
				continue
			}
			if comparisons[limit] = append(comparisons[limit], v); counts[limit] == 0 {
				limits = append(limits, limit)
			}
			if counts[limit]++; l != nil && (loop{l}).invariant(limit) && !isLeftOver(l) {
				counts[limit] += leastComparisons
			}
		}
	}
	for _, limit := range limits {
		if counts[limit] < leastComparisons {
			continue
		}
		below := k.NewValue(ir.OpSMin, ir.I64, limit, k.Const(ir.I64, small.hi+1))
		clamped := k.NewValue(ir.OpSMax, ir.I64, below, k.Const(ir.I64, small.lo-1))
		home, at := k.Entry(), 0
		if limit.Block != nil {
			home, at = limit.Block, max(slices.Index(limit.Block.Values, limit)+1, len(limit.Block.Phis()))
		}
		below.Block, clamped.Block, home.Values = home, home, slices.Insert(home.Values, at, below, clamped)
		for _, v := range comparisons[limit] {
			v.Args[slices.Index(v.Args, limit)] = clamped
		}
	}
	Simplify(k.Func)
}

// isMadeOfPositions reports whether v owes nothing to memory, so that the prover may learn from a comparison of it.
func (a *analysis) isMadeOfPositions(v *ir.Value) bool {
	return followsFrom(v, func(w *ir.Value) bool { return w.Block == nil || w.Op == ir.OpPhi && a.isCounter(w) }, maxOperandDepth)
}

func (a *analysis) isCounter(phi *ir.Value) bool {
	l, header := a.headerLoop(phi)
	return header && l.stepOf(phi) != nil
}

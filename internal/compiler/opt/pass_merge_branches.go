package opt

import (
	"slices"

	"github.com/gouda-gpu/gouda/internal/compiler/ir"
)

// mergeBranches makes one branch of "a && b", or of "a || b", where b costs little.
// The cases of a switch that only choose a value become selects.
func mergeBranches(k *Variant) {
	nest := k.FindLoops()
	for _, b := range nest.Order {
		// A loop's own test stays as the other passes know it.
		if l := nest.LoopOf(b); l == nil || l.Header != b || l.Contains(b.Succs[0]) && l.Contains(b.Succs[len(b.Succs)-1]) {
			for mergeNextTest(b) {
			}
		}
	}
	Simplify(k.Func)
}

func mergeNextTest(b *ir.Block) bool {
	const maxOperands, maxSelects = 4, 2
	for i, next := range b.Succs {
		if b.Cond == nil || next.Cond == nil || len(next.Preds) > 1 || len(next.Values) > maxOperands ||
			slices.ContainsFunc(next.Values, func(v *ir.Value) bool { return !isCheap(v) }) {
			continue
		}
		shared := b.Succs[1-i]
		j := slices.Index(next.Succs, shared)
		if j < 0 {
			continue
		}
		first, second := shared.PredIndex(b), shared.PredIndex(next)
		differing := slices.DeleteFunc(slices.Clone(shared.Phis()), func(phi *ir.Value) bool { return phi.Args[first] == phi.Args[second] })
		if len(differing) > maxSelects {
			continue
		}
		for _, v := range next.Values {
			b.Append(v)
		}
		// Each test is turned to say "go on".
		goesOn := func(cond *ir.Value, holds bool) *ir.Value {
			if holds {
				return cond
			}
			return atEnd(b).not(cond)
		}
		cond := atEnd(b).binary(ir.OpAnd, goesOn(b.Cond, i == 0), goesOn(next.Cond, j == 1))
		for _, phi := range differing {
			phi.Args[first] = atEnd(b).choose(goesOn(b.Cond, i == 0), phi.Args[second], phi.Args[first])
		}
		onward := next.Succs[1-j]
		next.RemoveEdge(shared)
		onward.Preds[onward.PredIndex(next)] = b
		next.Values, next.Preds, next.Succs = nil, nil, nil
		b.Cond, b.Succs = cond, []*ir.Block{onward, shared}
		return true
	}
	return false
}

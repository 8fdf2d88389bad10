package opt

import (
	"slices"

	"github.com/gouda-gpu/gouda/internal/compiler/ir"
)

// These bound the values computed needlessly to avoid one branch. Lanes in step gain more from its going.
const maxSpeculated, maxSpeculatedInLanes = 8, 24

// branchesToSelects replaces an if whose arms only compute a little by selects.
func branchesToSelects(k *Variant) {
	limit := maxSpeculated
	if k.Level == Wide {
		limit = maxSpeculatedInLanes
	}
	for changed := true; changed; {
		changed = false
		for _, b := range slices.Backward(k.Blocks) {
			changed = flattenBranch(b, limit, false) || changed
		}
		if changed {
			Simplify(k.Func)
		}
	}
}

// flattenBranch takes only arms with no check, or else only those with one.
func flattenBranch(b *ir.Block, limit int, checks bool) bool {
	if b.Cond == nil || b.Cond.Op == ir.OpRangeNext {
		return false
	}
	// Each arm is a block of its own, or just the edge from b.
	arms, joins := [2]*ir.Block{b, b}, [2]*ir.Block(b.Succs)
	var speculated []*ir.Value
	for i, s := range b.Succs {
		if len(s.Preds) == 1 && len(s.Succs) == 1 {
			arms[i], joins[i] = s, s.Succs[0]
			speculated = append(speculated, s.Values...)
		}
	}
	join := joins[0]
	if join != joins[1] || join == b || len(speculated) > limit || slices.ContainsFunc(speculated, isCheck) != checks ||
		slices.ContainsFunc(speculated, func(v *ir.Value) bool { return !isCheap(v) && !isCheck(v) }) {
		return false
	}
	for _, v := range speculated {
		if isCheck(v) {
			passUnlessIn(v.Block, b, v)
		}
		b.Append(v)
	}
	phis := join.Phis()
	chosen := make([]*ir.Value, len(phis))
	for i, phi := range phis {
		chosen[i] = b.Emit(ir.OpSelect, phi.Type, b.Cond, phi.Args[join.PredIndex(arms[0])], phi.Args[join.PredIndex(arms[1])])
	}
	for _, arm := range arms {
		if arm != b {
			arm.Values = nil
			b.RemoveEdge(arm)
		}
		arm.RemoveEdge(join)
	}
	b.Jump(join)
	for i, phi := range phis {
		phi.Args = append(phi.Args, chosen[i])
	}
	return true
}

package opt

import (
	"slices"

	"github.com/gouda-gpu/gouda/internal/compiler/ir"
)

// flattenGathers takes the branches out of a run of ifs that each check an index and load, as at the corners of a sample that may
// be outside its picture. A load whose if is not taken reads zeros. The checks can then share a branch, and the loads start together.
func flattenGathers(k *Variant) {
	origins, arms := k.FindOrigins(), map[*ir.Block]*ir.Block{}
	for _, b := range k.usualBlocks() {
		if arm := gatheringArm(b, origins); arm != nil {
			arms[b] = arm
		}
	}
	inRun := map[*ir.Block]bool{}
	for b, arm := range arms {
		if join := arm.Succs[0]; arms[join] != nil && len(join.Preds) == 2 {
			inRun[b], inRun[join] = true, true
		}
	}
	if len(inRun) == 0 {
		return
	}
	for _, b := range k.Blocks {
		if inRun[b] {
			flattenGather(b, arms[b])
		}
	}
	Simplify(k.Func)
	overlapLoads(k)
	gatherChecks(k)
}

// gatheringArm returns the only arm of b's if, provided that it does little but check and load.
func gatheringArm(b *ir.Block, origins ir.Origins) *ir.Block {
	const largest = 48
	for i, arm := range b.Succs {
		if b.Cond == nil || len(arm.Preds) > 1 || len(arm.Succs) != 1 || arm.Succs[0] != b.Succs[1-i] || len(arm.Values) > largest {
			continue
		}
		other := func(v *ir.Value) bool {
			return !isCheap(v) && v.Op != ir.OpExtract && !isCheck(v) && !canReadZeros(v, origins)
		}
		if slices.ContainsFunc(arm.Values, isCheck) && slices.ContainsFunc(arm.Values, isLoad) && !slices.ContainsFunc(arm.Values, other) {
			return arm
		}
	}
	return nil
}

func flattenGather(b, arm *ir.Block) {
	join, to, taken := arm.Succs[0], atEnd(b), b.Cond.Resolve()
	if arm == b.Succs[1] {
		taken = to.not(taken)
	}
	skipped, zero := to.not(taken), map[*ir.Value]bool{}
	for _, v := range arm.Values {
		switch {
		case isCheck(v):
			v.Args[0] = to.binary(ir.OpOr, skipped, v.Args[0])
		case isLoad(v):
			v.Args[0], zero[v] = to.pointerIf(taken, v), true
		case v.Op == ir.OpExtract || v.Op == ir.OpBitcast || convertsInteger(v):
			zero[v] = zero[v.Args[0]]
		}
		b.Append(v)
	}
	arm.Values = nil
	for _, phi := range join.Phis() {
		x, otherwise := phi.Args[join.PredIndex(arm)], &phi.Args[join.PredIndex(b)]
		if !zero[x] || !(*otherwise).Is(0) {
			x = to.choose(taken, x, *otherwise)
		}
		*otherwise = x
	}
	b.RemoveEdge(arm)
	arm.RemoveEdge(join)
}

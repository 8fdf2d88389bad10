package opt

import (
	"slices"

	"github.com/gouda-gpu/gouda/internal/compiler/ir"
)

// flattenChecks replaces an if whose arms only compute a little and check it, as where a search turns left
// or right, by selects and by checks that pass if their arm is not taken. A warp then stays together.
// It comes after the passes that learn from checks.
func flattenChecks(k *Variant) {
	mergeBranches(k)
	for _, b := range slices.Backward(k.Blocks) {
		if !flattenBranch(b, maxSpeculated, true) {
			checkBeforeLoading(b)
		}
	}
	Simplify(k.Func)
}

// checkBeforeLoading moves the check out of an if that only loads one element. The
// assembler can then predicate the load, and start the next before this one has arrived.
func checkBeforeLoading(b *ir.Block) {
	for i, arm := range b.Succs {
		if b.Cond == nil || len(arm.Preds) > 1 || len(arm.Succs) != 1 || arm.Succs[0] != b.Succs[1-i] || len(arm.Values) > 2*maxSpeculated {
			continue
		}
		at := slices.IndexFunc(arm.Values, isCheck)
		if at < 0 || at > maxSpeculated {
			continue
		}
		check, before, after := arm.Values[at], arm.Values[:at], arm.Values[at+1:]
		if !slices.ContainsFunc(after, isLoad) || slices.ContainsFunc(before, func(v *ir.Value) bool { return !isCheap(v) }) ||
			slices.ContainsFunc(after, func(v *ir.Value) bool { return !v.Floats() && !isLoad(v) || v.Op.IsSlow() }) {
			continue
		}
		for _, v := range before {
			b.Append(v)
		}
		passUnlessIn(arm, b, check)
		b.Append(check)
		arm.Values = after
	}
}

// passUnlessIn lets a check, which is about to move from an arm to the block before it, pass if the other is taken.
func passUnlessIn(arm, b *ir.Block, check *ir.Value) {
	skipped := b.Cond
	if arm == b.Succs[0] {
		skipped = atEnd(b).not(b.Cond)
	}
	check.Args[0] = atEnd(b).binary(ir.OpOr, skipped, check.Args[0])
}

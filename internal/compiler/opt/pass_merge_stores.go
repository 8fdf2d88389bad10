package opt

import (
	"slices"

	"github.com/gouda-gpu/gouda/internal/compiler/ir"
)

// mergeStores replaces the stores to one place that end every arm of an if or a
// switch by a single one after it, which no longer depends on the branch.
func mergeStores(k *Variant) {
	nest := shapeLoops(k.Func)
	for _, join := range nest.Order {
		if l := nest.LoopOf(join); len(join.Preds) < 2 || l != nil && l.Header == join || nest.Irreducible {
			continue
		}
		for mergeLastStores(nest, join) {
		}
	}
	Simplify(k.Func)
}

func mergeLastStores(nest *ir.Nest, join *ir.Block) bool {
	var stores, values []*ir.Value
	for _, arm := range join.Preds {
		var last *ir.Value
		for _, v := range arm.Values {
			if v.Effect() != ir.Pure && !v.ReadOnly {
				last = v
			}
		}
		if len(arm.Succs) != 1 || last == nil || last.Op != ir.OpStore ||
			len(stores) > 0 && (accessType(last) != accessType(stores[0]) || !sameExpression(last.Args[0], stores[0].Args[0], maxOperandDepth)) {
			return false
		}
		stores, values = append(stores, last), append(values, last.Args[1])
	}
	known := func(v *ir.Value) bool { return v.Block == nil || v.Block != join && nest.Dominates(v.Block, join) }
	if !followsFrom(stores[0].Args[0], known, maxOperandDepth) {
		return false
	}
	merged := join.Func.Duplicate(stores[0])
	added := recompute(nil, &merged.Args[0], known)
	merged.Args[1] = join.NewPhi(values[0].Type, values...)
	added = append(added, merged)
	for _, v := range added {
		v.Block = join
	}
	join.Values = slices.Insert(join.Values, len(join.Phis()), added...)
	for _, store := range stores {
		store.Remove()
	}
	return true
}

// sameExpression reports whether two values are computed in the same way from the same operands.
func sameExpression(v, w *ir.Value, depth int) bool {
	return v == w || depth > 0 && v.Block != nil && v.Floats() && v.Op != ir.OpAsm && v.Op == w.Op && v.Type == w.Type && v.Int == w.Int &&
		slices.EqualFunc(v.Args, w.Args, func(x, y *ir.Value) bool { return sameExpression(x, y, depth-1) })
}

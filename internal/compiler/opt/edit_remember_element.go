package opt

import (
	"cmp"
	"slices"

	"github.com/gouda-gpu/gouda/internal/compiler/ir"
)

// splitBranchesToJoins leaves only jumps as ways into a block with several predecessors.
func splitBranchesToJoins(f *ir.Func) {
	for _, b := range slices.Clone(f.Blocks) {
		for _, s := range b.Succs {
			if b.Cond != nil && len(s.Preds) > 1 {
				b.SplitEdge(s)
			}
		}
	}
}

// rememberElement keeps in a variable an element that each iteration of a loop loads, such as the
// last of a sorted list, if only some iterations change the array. Those then pick it again.
func (a *localArray) rememberElement(load *ir.Value, nest *ir.Nest, arrays localArrays) {
	l, p := loop{nest.LoopOf(load.Block)}, load.Args[0]
	if l.Loop == nil || len(a.elementOf(load).subscripts) == 0 || !l.isKnownBefore(p) {
		return
	}
	var changes *ir.Block // dominates the loop's stores
	for _, v := range a.accesses {
		if v.Op != ir.OpStore || !l.Contains(v.Block) {
			continue
		}
		for changes = cmp.Or(changes, v.Block); !nest.Dominates(changes, v.Block); {
			changes = nest.Parent(changes)
		}
	}
	if changes == nil || nest.Dominates(changes, l.latch()) || nest.Dominates(changes, load.Block) {
		return
	}
	before := atEnd(l.preheader())
	p, variable := before.recompute(l, p), before.op(ir.OpAlloca, ir.Ptr)
	variable.Object = &ir.Object{Name: "element", Space: ir.Local, Size: load.Type.Size(), Align: load.Type.Size()}
	pick := func(b *ir.Block) {
		again := b.Emit(ir.OpLoad, load.Type, p)
		b.Emit(ir.OpStore, ir.Void, variable, again)
		arrays.of[again] = a
	}
	pick(before.block)
	for _, b := range l.Blocks {
		if !nest.Dominates(changes, b) {
			continue
		}
		if len(b.Succs) == 1 && !nest.Dominates(changes, b.Succs[0]) {
			pick(b)
		}
	}
	load.Args[0] = variable
	delete(arrays.of, load)
}

// isKnownBefore reports whether v follows by a little arithmetic from what the loop does not change.
func (l loop) isKnownBefore(v *ir.Value) bool {
	const maxDepth = 6
	var known func(v *ir.Value, depth int) bool
	known = func(v *ir.Value, depth int) bool {
		return l.invariant(v) || depth < maxDepth && isCheap(v) && !slices.ContainsFunc(v.Args, func(arg *ir.Value) bool { return !known(arg, depth+1) })
	}
	return known(v, 0)
}

func (b *builder) recompute(l loop, v *ir.Value) *ir.Value {
	if l.invariant(v) {
		return v
	}
	again := b.Duplicate(v)
	for i, arg := range v.Args {
		again.Args[i] = b.recompute(l, arg)
	}
	return b.block.Append(again)
}

package opt

import (
	"slices"

	"github.com/gouda-gpu/gouda/internal/compiler/ir"
)

// accumulateInRegisters keeps in a register an element that an inner loop
// updates every time round, as in "c[i] += a[k] * b[k]", and stores it once.
func accumulateInRegisters(k *Variant) {
	nest, origins := shapeLoops(k.Func), k.FindOrigins()
	for _, inner := range nest.Loops {
		l := loop{inner}
		t, tested := l.headerTest()
		// A check that is still in the loop may be what makes the element's address valid.
		if !tested || len(l.Children) > 0 || len(l.Exiting()) > 1 || l.has(func(v *ir.Value) bool { return v.Effect() >= ir.Writes && v.Op != ir.OpStore }) {
			continue
		}
		var accesses []*ir.Value
		for v := range l.Values {
			if isAccess(v) {
				accesses = append(accesses, v)
			}
		}
		for _, store := range accesses {
			p := store.Args[0]
			same := func(v *ir.Value) bool {
				return v.Args[0] == p && accessType(v) == accessType(store) && v.Block != l.Header
			}
			if store.Op != ir.OpStore || !l.invariant(p) || origins.Of(p).Space() == ir.Local || !nest.Dominates(store.Block, l.latch()) ||
				slices.ContainsFunc(accesses, func(v *ir.Value) bool { return !same(v) && k.mayOverlap(origins.Of(v.Args[0]), origins.Of(p)) }) {
				continue
			}
			local := l.holdLocally(t, p, accessType(store))
			for _, v := range slices.DeleteFunc(accesses, func(v *ir.Value) bool { return !same(v) }) {
				v.Args[0] = local
			}
			break
		}
	}
	Simplify(k.Func)
}

// holdLocally copies *p to a new local before the loop and back after it, if the loop runs at all.
func (l loop) holdLocally(t headerTest, p *ir.Value, typ ir.Type) (local *ir.Value) {
	before := l.preheader()
	local = before.Emit(ir.OpAlloca, ir.Ptr)
	local.Object = &ir.Object{Name: "element", Space: ir.Local, Size: typ.Size(), Align: typ.Size()}
	runs := l.runs(t)
	copyIfRuns := func(at *ir.Block, dst, src *ir.Value) {
		after, copying := at.Split(len(at.Values)), at.Func.NewBlock()
		copying.Emit(ir.OpStore, ir.Void, dst, copying.Emit(ir.OpLoad, typ, src))
		at.Branch(runs, copying, after)
		copying.Jump(after)
	}
	copyIfRuns(before, local, p)
	copyIfRuns(l.Header.SplitEdge(t.exit), p, local)
	return local
}

package opt

import (
	"slices"

	"github.com/gouda-gpu/gouda/internal/compiler/ir"
)

// hoistLoads makes once, before a loop and only if it runs, the loads that every iteration
// would make of the same unchanging place.
func hoistLoads(k *Variant) {
	nest, origins := shapeLoops(k.Func), k.FindOrigins()
	for _, inner := range nest.Loops {
		l := loop{inner}
		t, tested := l.headerTest()
		if !tested || len(l.Children) > 0 || len(l.Header.Values) > len(l.Header.Phis())+1 || len(t.body.Preds) > 1 {
			continue
		}
		loads := l.steadyLoads(nest, func(v *ir.Value) bool { return !k.mayChange(l, v, origins) })
		if len(loads) == 0 {
			continue
		}
		before := l.preheader()
		runs := l.runs(t)
		after, loading := before.Split(len(before.Values)), k.NewBlock()
		before.Branch(runs, loading, after)
		loading.Jump(after)
		for _, v := range loads {
			v.ReplaceWith(after.NewPhi(v.Type, k.Const(v.Type, 0), loading.Append(k.Duplicate(v))))
		}
	}
	Simplify(k.Func)
}

// steadyLoads returns the unchanging loads that the first iteration is sure to come to.
func (l loop) steadyLoads(nest *ir.Nest, unchanging func(*ir.Value) bool) (loads []*ir.Value) {
	const maxHoisted = 16 // each takes a register throughout the loop
	exiting := l.Exiting()
	for _, b := range l.Blocks[1:] {
		for _, v := range b.Values {
			if v.Op == ir.OpCheck || v.Op == ir.OpPoll || len(loads) == maxHoisted {
				return loads
			}
			if v.Op == ir.OpLoad && v.Type != ir.Ptr && l.invariant(v.Args[0]) && nest.Dominates(b, l.latch()) && unchanging(v) {
				loads = append(loads, v)
			}
		}
		if slices.Contains(exiting, b) {
			break
		}
	}
	return loads
}

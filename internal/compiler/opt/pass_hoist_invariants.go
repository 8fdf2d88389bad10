package opt

import (
	"slices"

	"github.com/gouda-gpu/gouda/internal/compiler/ir"
)

// hoistInvariants computes before a loop what does not change in it.
func hoistInvariants(k *Variant) {
	nest, origins := shapeLoops(k.Func), k.FindOrigins()
	for _, inner := range slices.Backward(nest.Loops) {
		l := loop{inner}
		scalings := l.countScalings()
		for _, b := range l.Blocks {
			// The header's start runs at least once, so even its loads and checks can move.
			certain, everyTime := b == l.Header, nest.Dominates(b, l.latch())
			b.Values = slices.DeleteFunc(b.Values, func(v *ir.Value) bool {
				moves := !slices.ContainsFunc(v.Args, func(a *ir.Value) bool { return !l.invariant(a) })
				switch {
				case isScaling(v) && scalings > maxHoistedScalings:
					moves = false
				case v.Floats() && !canTrap(v):
					moves = moves && (everyTime || isCheap(v))
				case v.Op == ir.OpLoad:
					moves = moves && certain && !k.mayChange(l, v, origins)
				default:
					moves = moves && certain && (v.Op == ir.OpCheck || v.Floats())
				}
				if moves {
					l.preheader().Append(v)
				} else if v.Effect() >= ir.Writes {
					certain = false
				}
				return moves
			})
		}
	}
	Simplify(k.Func)
}

// maxHoistedScalings bounds the registers that go to products which a sum could make for nothing.
const maxHoistedScalings = 24

func isScaling(v *ir.Value) bool { return v.Op == ir.OpFMul && v.Args[1].IsConst() }

// countScalings counts the products of a constant and a float that does not change in the loop.
func (l loop) countScalings() (n int) {
	for v := range l.Values {
		if isScaling(v) && l.invariant(v.Args[0]) {
			n++
		}
	}
	return n
}

// canTrap reports whether v is defined only after a check.
func canTrap(v *ir.Value) bool {
	return v.Op.Class() == ir.Division && (!v.Args[1].IsConst() || v.Args[1].Is(0))
}

// isCheap reports whether v costs so little that computing it needlessly is better than a branch.
func isCheap(v *ir.Value) bool {
	return v.Floats() && !v.Op.IsSlow() && v.Type != ir.Tuple
}

func (k *Variant) mayChange(l loop, load *ir.Value, origins ir.Origins) bool {
	return !load.ReadOnly && l.has(func(v *ir.Value) bool {
		return ordersMemory(v) || v.Op.IsAtomic() || isStore(v) && k.mayOverlap(origins.Of(v.Args[0]), origins.Of(load.Args[0]))
	})
}

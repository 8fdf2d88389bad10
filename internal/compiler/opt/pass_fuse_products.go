package opt

import "github.com/gouda-gpu/gouda/internal/compiler/ir"

// fuseProducts turns x*y + z into one operation where Go allows it.
func fuseProducts(k *Variant) {
	if k.Strict {
		return
	}
	uses := k.UseCounts()
	isProduct := func(v *ir.Value) bool { return v.Op == ir.OpFMul }
	rewriteAll(k.Func, func(b *builder, v *ir.Value) *ir.Value {
		if v.Op != ir.OpFAdd && v.Op != ir.OpFSub {
			return nil
		}
		x, y := v.Args[0], v.Args[1]
		negated := func(a *ir.Value) *ir.Value {
			if v.Op == ir.OpFSub {
				return b.op(ir.OpFNeg, a.Type, a)
			}
			return a
		}
		// Of two products, the one that nothing else needs disappears.
		switch {
		case isProduct(y) && (!isProduct(x) || uses[y.ID] <= uses[x.ID]):
			return b.op(ir.OpFMA, v.Type, negated(y.Args[0]), y.Args[1], x)
		case isProduct(x):
			return b.op(ir.OpFMA, v.Type, x.Args[0], x.Args[1], negated(y))
		}
		return nil
	})
	removeDeadValues(k.Func)
}

package opt

import (
	"math"

	"github.com/gouda-gpu/gouda/internal/abi"
	"github.com/gouda-gpu/gouda/internal/compiler/ir"
)

// widenIndexes has the launcher promise that index arithmetic written in 32
// bits does not wrap, and redoes it in 64, where the other passes can follow it.
func widenIndexes(k *Variant) {
	p := newProver(k)
	promises, indexes := newPromises(p, abi.GuardSize), map[*ir.Value]bool{}
	for v := range k.Values {
		if v.Op == ir.OpElem {
			indexes[v.Args[1]] = true
		}
	}
	unwrapped := func(x *ir.Value) (poly, bool) {
		q := p.wrapped(x)
		return q, promises.add(p.meets([]poly{q, number(math.MaxInt32).minus(q)}, p.onHost), x, false)
	}
	// A thread's number, cut to 32 bits. Other comparisons may be of values that are meant to wrap.
	isPosition := func(x *ir.Value) bool {
		return x.Op == ir.OpNarrow && !p.cannotWrap(x) && p.wrapped(x).all(func(a *ir.Value) bool { return a.Op == ir.OpSpecial || a.Op == ir.OpRangeIndex })
	}
	wide := map[*ir.Value]func(*builder) *ir.Value{}
	p.eachValue(func(v *ir.Value) {
		switch {
		case len(v.Args) == 0 || v.Args[0].Type != ir.I32:
		case (v.Op == ir.OpSExt || v.Op == ir.OpZExt) && indexes[v] && !p.cannotWrap(v.Args[0]):
			if q, ok := unwrapped(v.Args[0]); ok {
				wide[v] = func(b *builder) *ir.Value { return b.compute(q) }
			}
		case v.ComparesIntegers():
			for i, x := range v.Args {
				if wide[v] != nil || !isPosition(x) {
					continue
				}
				if q, ok := unwrapped(x); ok {
					wide[v] = func(b *builder) *ir.Value {
						// Extending the sign keeps both the signed and the unsigned order.
						operands := []*ir.Value{b.resize(v.Args[0], ir.I64), b.resize(v.Args[1], ir.I64)}
						operands[i] = b.compute(q)
						return b.op(v.Op, ir.Bool, operands...)
					}
				}
			}
		}
	})
	promises.commit()
	rewriteAll(k.Func, func(b *builder, v *ir.Value) *ir.Value {
		if build := wide[v]; build != nil {
			return build(b)
		}
		return nil
	})
	Simplify(k.Func)
}

package opt

import (
	"slices"

	"github.com/gouda-gpu/gouda/internal/compiler/ir"
)

// accessesOf returns the variables in a space whose addresses serve only for accesses, and those. Such a variable may be laid out anew.
func accessesOf(f *ir.Func, space ir.Space) (objects []*ir.Object, accesses map[*ir.Object][]*ir.Value) {
	accesses, escapes := map[*ir.Object][]*ir.Value{}, map[*ir.Object]bool{}
	for v := range f.Values {
		for i, p := range v.Args {
			if p.Type != ir.Ptr || v.Op == ir.OpOffset || v.Op == ir.OpElem {
				continue
			}
			o := p.Root().Object
			if o == nil || o.Space != space {
				continue
			}
			if accesses[o] == nil {
				objects = append(objects, o)
			}
			accesses[o], escapes[o] = append(accesses[o], v), escapes[o] || i > 0 || !isAccess(v) || o.Dynamic
		}
	}
	return slices.DeleteFunc(objects, func(o *ir.Object) bool { return escapes[o] }), accesses
}

// elemsOf returns the indexings that lead to p, from its root on.
func elemsOf(p *ir.Value) (elems []*ir.Value) {
	for p, _ = p.Base(); p.Op == ir.OpElem; p, _ = p.Args[0].Base() {
		elems = append(elems, p)
	}
	slices.Reverse(elems)
	return elems
}

// offsetOf totals the constants that are added between p's root and p.
func offsetOf(p *ir.Value) int64 {
	base, offset := p.Base()
	if base.Op == ir.OpElem {
		return offset + offsetOf(base.Args[0])
	}
	return offset
}

// redirectAccesses gives each access in moved the pointer that its function computes.
func redirectAccesses(f *ir.Func, moved map[*ir.Value]func(*builder) *ir.Value) {
	rewriteAll(f, func(b *builder, v *ir.Value) *ir.Value {
		if move := moved[v]; move != nil {
			v.Args[0] = move(b)
		}
		return nil
	})
	Simplify(f)
}

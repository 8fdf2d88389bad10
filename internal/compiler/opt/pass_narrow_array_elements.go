package opt

import (
	"slices"

	"github.com/gouda-gpu/gouda/internal/compiler/ir"
)

// narrowArrayElements halves an array of int that stays in local memory, such as a deep stack
// of indexes, if all that is stored in it fits in 32 bits.
func narrowArrayElements(k *Variant) {
	arrays := findLocalArrays(k.Func)
	if len(arrays.all) == 0 {
		return
	}
	a, halves := analyse(k), map[*localArray]*ir.Value{}
	for _, array := range arrays.all {
		needsAllBits := func(v *ir.Value) bool {
			return accessType(v) != ir.I64 || isStore(v) && arrays.of[v.Args[1]] != array && !a.intervalOf(v.Args[1]).fits(ir.I32)
		}
		if !slices.ContainsFunc(array.accesses, needsAllBits) {
			halves[array] = afterPhis(k.Entry(), ir.OpAlloca, ir.Ptr)
			halves[array].Object = &ir.Object{Name: array.object.Name, Space: ir.Local, Size: array.Size / 2, Align: 4,
				Arrays: []ir.Array{{Size: array.Size / 2, ElemSize: array.ElemSize / 2, Padding: array.Padding / 2}}}
		}
	}
	rewriteAll(k.Func, func(b *builder, v *ir.Value) *ir.Value {
		array := arrays.of[v]
		if halves[array] == nil {
			return nil
		}
		p := b.inHalf(halves[array], array.Offset, v.Args[0])
		if isLoad(v) {
			return b.resize(b.op(ir.OpLoad, ir.I32, p), ir.I64)
		}
		v.Args[0], v.Args[1] = p, b.low(v.Args[1])
		return nil
	})
	Simplify(k.Func)
}

// inHalf returns the address in half of what p points to in an array that begins at start.
func (b *builder) inHalf(half *ir.Value, start int64, p *ir.Value) *ir.Value {
	base, offset := p.Base()
	if base.Op == ir.OpAlloca {
		return b.offset(half, (offset-start)/2)
	}
	elem := b.Duplicate(base)
	elem.Args[0], elem.Int = b.inHalf(half, start, base.Args[0]), base.Int/2
	return b.offset(b.add(elem), offset/2)
}

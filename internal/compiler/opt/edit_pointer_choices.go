package opt

import (
	"cmp"
	"slices"

	"github.com/gouda-gpu/gouda/internal/compiler/ir"
)

// localPointer is an address in a local variable: offset bytes in, plus index times stride if there is an index.
type localPointer struct {
	variable, index *ir.Value
	offset, stride  int64
}

func localPointerOf(p *ir.Value) (lp localPointer) {
	if lp.variable, lp.offset = p.Base(); lp.variable.Op == ir.OpElem {
		variable, start := lp.variable.Args[0].Base()
		lp = localPointer{variable, lp.variable.Args[1].Resolve(), lp.offset + start, lp.variable.Int}
	}
	return lp
}

// arrayChoice is pointers to one field of some elements of a local array.
type arrayChoice struct {
	ir.Array
	field    int64
	pointers []localPointer
}

func choiceAmong(args []*ir.Value) (c arrayChoice, ok bool) {
	for _, arg := range args {
		c.pointers = append(c.pointers, localPointerOf(arg))
	}
	variable := c.pointers[0].variable
	if variable.Op != ir.OpAlloca {
		return c, false
	}
	for _, c.Array = range variable.Object.Arrays {
		c.field = ((c.pointers[0].offset-c.Offset)%c.ElemSize + c.ElemSize) % c.ElemSize
		// Unrolling stops one element past an end, behind a check that fails. Only outside the variable is that surely no other field.
		strays := func(p localPointer) bool {
			at := p.offset - c.Offset - c.field
			beyond := at < 0 || at >= c.Size
			return p.variable != variable || p.index != nil && (p.stride != c.ElemSize || beyond) || at%c.ElemSize != 0 ||
				beyond && (at < -c.ElemSize || at > c.Size || 0 <= p.offset && p.offset < variable.Object.Size)
		}
		if !slices.ContainsFunc(c.pointers, strays) {
			return c, true
		}
	}
	return c, false
}

// index returns which element the i'th pointer is to.
func (c arrayChoice) index(b *builder, i int) *ir.Value {
	p := c.pointers[i]
	return b.withConst(ir.OpAdd, cmp.Or(p.index, b.Const(ir.I64, 0)), (p.offset-c.Offset-c.field)/c.ElemSize)
}

func (c arrayChoice) pointer(b *builder, index *ir.Value) *ir.Value {
	elem := b.NewValue(ir.OpElem, ir.Ptr, b.offset(c.pointers[0].variable, c.Offset), index)
	elem.Int, elem.Len = c.ElemSize, c.Size/c.ElemSize
	return b.offset(b.add(elem), c.field)
}

// chooseIndexesNotPointers replaces a phi or select of pointers into one local array by one of indexes.
// Unrolling makes those where an element is used after the loop, and they hide the array's accesses.
func chooseIndexesNotPointers(f *ir.Func) {
	for _, block := range f.Order() {
		for _, phi := range slices.Clone(block.Phis()) {
			if phi.Op != ir.OpPhi || phi.Type != ir.Ptr {
				continue
			}
			c, ok := choiceAmong(phi.Args)
			if !ok {
				continue
			}
			index := block.NewPhi(ir.I64)
			for i, pred := range block.Preds {
				index.Args = append(index.Args, c.index(atEnd(pred), i))
			}
			phis := len(block.Phis())
			rest := slices.Clone(block.Values[phis:])
			block.Values = block.Values[:phis]
			phi.ReplaceWith(c.pointer(atEnd(block), index))
			block.Values = append(block.Values, rest...)
		}
		rewrite(block, func(b *builder, v *ir.Value) *ir.Value {
			if v.Op != ir.OpSelect || v.Type != ir.Ptr {
				return nil
			}
			if c, ok := choiceAmong(v.Args[1:]); ok {
				return c.pointer(b, b.choose(v.Args[0], c.index(b, 0), c.index(b, 1)))
			}
			return nil
		})
	}
	f.Compact()
}

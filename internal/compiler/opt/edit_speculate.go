package opt

import (
	"slices"

	"github.com/gouda-gpu/gouda/internal/compiler/ir"
)

// zeros is what a load reads in place of an element that may not be there.
var zeros = &ir.Object{Name: "zeros", Space: ir.Constant, Size: 4 * vectorBytes, Align: vectorBytes, Init: make([]byte, 4*vectorBytes)}

// canReadZeros reports whether v is a load that pointerIf can turn away.
func canReadZeros(v *ir.Value, origins ir.Origins) bool {
	return isLoad(v) && v.ReadOnly && v.Type != ir.Ptr && origins.Of(v.Args[0]).Space() == ir.Global
}

// boundOf returns a load's index, and what that must be below for the load to be within its slice or table; or nil.
func (k *Variant) boundOf(load *ir.Value) (index, length *ir.Value) {
	elem, offset := load.Args[0].Base()
	if elem.Op != ir.OpElem || elem.Args[1].Type != ir.I64 || offset < 0 || offset+accessBytes(load) > elem.Int {
		return nil, nil
	}
	switch root := elem.Args[0]; {
	case root.Op == ir.OpParam && slices.Contains(k.Slices, ir.Slice{Offset: root.Int, ElemSize: elem.Int}):
		return elem.Args[1], k.Param(ir.I64, root.Int+8)
	case root.Op == ir.OpAddr:
		return elem.Args[1], k.Const(ir.I64, root.Object.Size/elem.Int)
	}
	return nil, nil
}

// mayReadZeros reports whether a load's pointer is from pointerIf.
func mayReadZeros(load *ir.Value) bool {
	p := load.Args[0].Root()
	return p.Op == ir.OpSelect && p.Args[2].Object == zeros
}

// pointerIf returns a load's pointer where cond holds, and else one to zeros. The fields of an element share the choice.
func (b *builder) pointerIf(cond, load *ir.Value) *ir.Value {
	p, offset := load.Args[0].Base()
	if size := accessBytes(load); offset < 0 || offset%size != 0 || offset+size > zeros.Size {
		p, offset = load.Args[0].Resolve(), 0
	}
	return b.offset(b.choose(cond, p, b.Addr(zeros)), offset)
}

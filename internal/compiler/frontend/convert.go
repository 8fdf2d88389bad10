package frontend

import (
	"go/types"

	"github.com/gouda-gpu/gouda/internal/compiler/ir"
)

func (l *lowerer) convert(v value, from, to types.Type) value {
	shape := l.shape(to)
	switch {
	case isString(to):
		return l.toString(v, from)
	case isString(from):
		return l.bytesOf(v, to)
	case isUnsafePointer(from) || isUnsafePointer(to):
		switch {
		case !mayUseUnsafe(l.at.frame.pkg):
			return l.refuse(noUnsafe, shape)
		case v[0].Type == shape[0]:
			return v
		}
		return value{l.emit(ir.OpBitcast, shape[0], v[0])}
	case isInteger(from) && isInteger(to):
		return value{l.resize(v[0], shape[0], isUnsigned(from))}
	case isInteger(from):
		return value{l.emit(variants{signed: ir.OpSToF, unsigned: ir.OpUToF}.of(from), shape[0], v[0])}
	case isInteger(to):
		return value{l.emit(variants{signed: ir.OpFToS, unsigned: ir.OpFToU}.of(to), shape[0], v[0])}
	}
	return l.floatsAs(shape[0], v)
}

// resize converts an integer or a Bool to the integer type t.
func (l *lowerer) resize(x *ir.Value, t ir.Type, unsigned bool) *ir.Value {
	switch {
	case x.Type == t:
		return x
	case x.IsConst() && unsigned:
		return l.f.Const(t, int64(x.Type.Unsigned(x.Int)))
	case x.IsConst():
		return l.f.Const(t, x.Int)
	case x.Type > t:
		return l.emit(ir.OpNarrow, t, x)
	case unsigned:
		return l.emit(ir.OpZExt, t, x)
	}
	return l.emit(ir.OpSExt, t, x)
}

func (l *lowerer) floatsAs(t ir.Type, v value) value {
	if v[0].Type == t {
		return v
	}
	converted := make(value, len(v))
	for i, x := range v {
		converted[i] = l.emit(ir.OpFConv, t, x)
	}
	return converted
}

// bits returns a scalar as an integer of its size.
func (l *lowerer) bits(x *ir.Value) *ir.Value {
	switch {
	case x.Type.IsInt():
		return x
	case x.Type == ir.Bool:
		return l.resize(x, ir.I8, true)
	}
	return l.emit(ir.OpBitcast, ir.IntOfSize(x.Type.Size()), x)
}

// fromBits undoes bits, and drops any bits beyond t's.
func (l *lowerer) fromBits(x *ir.Value, t ir.Type) *ir.Value {
	x = l.resize(x, ir.IntOfSize(t.Size()), true)
	switch {
	case t.IsInt():
		return x
	case t == ir.Bool:
		return l.cmp(ir.OpNe, x, l.f.Const(ir.I8, 0))
	}
	return l.emit(ir.OpBitcast, t, x)
}

package opt

import (
	"slices"

	"github.com/gouda-gpu/gouda/internal/compiler/ir"
)

// promoteBytes does in 32 bits the operations on 8 and 16 that read a whole register. The extensions that
// they need are then values, which can be shared, merged with an unpacking, or left out.
func promoteBytes(k *Variant) {
	p := promoter{}
	for _, block := range k.Blocks {
		for _, phi := range slices.Clone(block.Phis()) {
			p.carryWhole(phi)
		}
	}
	k.Compact()
	rewriteAll(k.Func, p.promote)
	removeDeadValues(k.Func)
}

// promoter has the 32-bit values that are known to be extensions of a smaller integer.
type promoter map[extension]bool

type extension struct {
	wide   *ir.Value
	from   ir.Type
	signed bool
}

// carryWhole keeps a running minimum or maximum extended, so that a loop need not extend it again each time.
func (p promoter) carryWhole(phi *ir.Value) {
	i := slices.IndexFunc(phi.Args, func(arg *ir.Value) bool { return arg.Op.Class() == ir.Extreme && slices.Contains(arg.Args, phi) })
	if !isSmall(phi.Type) || i < 0 {
		return
	}
	op, signed := ir.OpZExt, readsSign(phi.Args[i].Op)
	if signed {
		op = ir.OpSExt
	}
	whole := phi.Block.NewPhi(ir.I32)
	for i, arg := range phi.Args {
		whole.Args = append(whole.Args, phi.Block.Preds[i].Emit(op, ir.I32, arg))
	}
	p[extension{whole, phi.Type, signed}] = true
	phi.ReplaceWith(afterPhis(phi.Block, ir.OpNarrow, phi.Type, whole))
}

func isSmall(t ir.Type) bool { return t == ir.I8 || t == ir.I16 }

func (p promoter) promote(b *builder, v *ir.Value) *ir.Value {
	if len(v.Args) == 0 || !isSmall(v.Args[0].Type) {
		return nil
	}
	x, y, op := v.Args[0], v.Args[len(v.Args)-1], v.Op
	signed := false
	switch op {
	case ir.OpSExt, ir.OpSToF, ir.OpSShr, ir.OpSDiv, ir.OpSRem, ir.OpSMin, ir.OpSMax, ir.OpSLt, ir.OpSLe:
		signed = true
	}
	extend := func(x *ir.Value) *ir.Value { return p.extend(b, x, signed) }
	var wide *ir.Value
	switch {
	case (op == ir.OpSExt || op == ir.OpZExt) && v.Type == ir.I32:
		return extend(x)
	case (op == ir.OpSExt || op == ir.OpZExt) && v.Type == ir.I64, op == ir.OpSToF, op == ir.OpUToF:
		// Not through b.op, whose rules would join the two conversions again.
		converted := b.block.Emit(op, v.Type, extend(x))
		converted.Pos = v.Pos
		return converted
	case op.Class() == ir.Compare:
		return b.binary(op, extend(x), extend(y))
	case op == ir.OpSShr, op == ir.OpUShr:
		wide = b.binary(op, extend(x), y)
	case op.Class() == ir.Division, op.Class() == ir.Extreme:
		wide = b.binary(op, extend(x), extend(y))
	default:
		return nil
	}
	p[extension{wide, v.Type, signed}] = op != ir.OpSDiv // the least value over -1 does not fit
	return b.op(ir.OpNarrow, v.Type, wide)
}

func (p promoter) extend(b *builder, x *ir.Value, signed bool) *ir.Value {
	switch {
	case x.Op == ir.OpNarrow && p[extension{x.Args[0], x.Type, signed}]:
		return x.Args[0]
	case x.Op == ir.OpAnd && x.Args[1].IsConst() && (!signed || x.Args[1].Int >= 0):
		masked := x.Args[0]
		if masked.Op == ir.OpNarrow {
			masked = masked.Args[0] // the mask clears the upper bits too
		}
		return b.withConst(ir.OpAnd, b.resize(masked, ir.I32), int64(unsigned(x.Args[1])))
	case signed:
		return b.op(ir.OpSExt, ir.I32, x)
	}
	return b.op(ir.OpZExt, ir.I32, x)
}

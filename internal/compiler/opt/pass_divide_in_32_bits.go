package opt

import (
	"slices"

	"github.com/gouda-gpu/gouda/internal/compiler/ir"
)

// divideIn32Bits takes a short cut in each 64-bit division whose operands turn
// out to be small. The full division is a long subroutine.
func divideIn32Bits(k *Variant) {
	shareQuotients(k.Func)
	for _, block := range slices.Clone(k.Blocks) {
		for i := len(block.Values) - 1; i >= 0; i-- {
			if v := block.Values[i]; v.Type == ir.I64 && canTrap(v) {
				bypassDivision(block, i)
			}
		}
	}
	Simplify(k.Func)
}

// shareQuotients computes such a remainder from the quotient, if its block needs both.
func shareQuotients(f *ir.Func) {
	type division struct {
		op   ir.Op
		x, y *ir.Value
	}
	quotientOf := map[ir.Op]ir.Op{ir.OpSRem: ir.OpSDiv, ir.OpURem: ir.OpUDiv}
	for _, block := range f.Blocks {
		present := map[division]bool{}
		for _, v := range block.Values {
			if v.Type == ir.I64 && canTrap(v) {
				present[division{v.Op, v.Args[0], v.Args[1]}] = true
			}
		}
		rewrite(block, func(b *builder, v *ir.Value) *ir.Value {
			op, isRemainder := quotientOf[v.Op]
			if !isRemainder || !present[division{op, v.Args[0], v.Args[1]}] {
				return nil
			}
			x, y := v.Args[0], v.Args[1]
			return b.binary(ir.OpSub, x, b.binary(ir.OpMul, b.binary(op, x, y), y))
		})
	}
	Simplify(f)
}

func bypassDivision(block *ir.Block, at int) {
	f, v := block.Func, block.Values[at]
	rest, short, long := block.Split(at), f.NewBlock(), f.NewBlock()
	x, y := v.Args[0], v.Args[1]
	b := atEnd(block)
	block.Branch(b.withConst(ir.OpEq, b.withConst(ir.OpUShr, b.binary(ir.OpOr, x, y), 32), 0), short, long)

	op := ir.OpUDiv
	if v.Op == ir.OpSRem || v.Op == ir.OpURem {
		op = ir.OpURem
	}
	b = atEnd(short)
	quick := b.op(ir.OpZExt, ir.I64, b.binary(op, b.low(x), b.low(y)))
	full := long.Append(f.Duplicate(v))
	short.Jump(rest)
	long.Jump(rest)
	v.Op, v.Args = ir.OpPhi, []*ir.Value{quick, full}
}

package ptx

import (
	"fmt"

	"github.com/gouda-gpu/gouda/internal/compiler/ir"
)

// integerOps gives each instruction up to its width. Those that end in s or u
// and are marked exact read all the bits of their operands.
var integerOps = map[ir.Op]struct {
	name  string
	exact bool
}{
	ir.OpAdd: {"add.s", false}, ir.OpSub: {"sub.s", false}, ir.OpMul: {"mul.lo.s", false},
	ir.OpAnd: {"and.b", false}, ir.OpOr: {"or.b", false}, ir.OpXor: {"xor.b", false},
	ir.OpSDiv: {"div.s", true}, ir.OpUDiv: {"div.u", true}, ir.OpSRem: {"rem.s", true}, ir.OpURem: {"rem.u", true},
	ir.OpSMin: {"min.s", true}, ir.OpUMin: {"min.u", true}, ir.OpSMax: {"max.s", true}, ir.OpUMax: {"max.u", true},
	ir.OpSMulHi: {"mul.hi.s", true}, ir.OpUMulHi: {"mul.hi.u", true},
	ir.OpShl: {"shl.b", false}, ir.OpSShr: {"shr.s", true}, ir.OpUShr: {"shr.u", true},
	ir.OpLeadingZeros: {"clz.b", false}, ir.OpOnesCount: {"popc.b", false}, ir.OpReverseBits: {"brev.b", false},
}

func (w *writer) integer(v *ir.Value) string {
	op, c := integerOps[v.Op], classOfType(v.Type)
	if op.name == "" {
		panic("no PTX for " + v.Definition())
	}
	name := op.name + width(v.Type)
	read := w.operand
	if op.exact {
		read = func(a *ir.Value) string { return w.extended(a, op.name[len(op.name)-1] == 's') }
	}
	switch v.Op {
	case ir.OpAnd, ir.OpOr, ir.OpXor:
		if c == predicate {
			name = op.name[:len(op.name)-1] + "pred"
		}
	case ir.OpMul:
		if x, y := v.Args[0], v.Args[1]; c == bits64 && isSignedHalf(x) && isSignedHalf(y) {
			return w.compute(c, "mul.wide.s32", w.halfOf(x), w.halfOf(y))
		}
		if x, y := w.unsignedHalfOf(v.Args[0]), w.unsignedHalfOf(v.Args[1]); c == bits64 && x != "" && y != "" {
			return w.compute(c, "mul.wide.u32", x, y)
		}
	case ir.OpSMin, ir.OpSMax:
		if x := magnitudeOf(v); x != nil {
			return w.absolute(x)
		}
		if c == bits32 && w.joined[v] && mayNegate(v) {
			return w.extremeBySelection(v)
		}
		if floor, top := v.Args[0], v.Args[1]; v.Type == ir.I32 && v.Op == ir.OpSMin && top.IsConst() && top.Int >= 0 &&
			floor.Op == ir.OpSMax && floor.Args[1].Is(0) && !w.joined[floor] && !w.joined[v] {
			// In this order the assembler makes one instruction of the two.
			return w.compute(c, "max.s32", w.compute(c, name, w.operand(floor.Args[0]), w.operand(top)), "0")
		}
	case ir.OpShl, ir.OpSShr, ir.OpUShr:
		return w.compute(c, name, read(v.Args[0]), w.shiftCount(v.Args[1]))
	case ir.OpReverseBits:
		return w.compute(c, name, read(v.Args[0]))
	case ir.OpLeadingZeros, ir.OpOnesCount:
		count := w.compute(bits32, name, read(v.Args[0]))
		if c == bits64 {
			return w.compute(c, "cvt.u64.u32", count)
		}
		return count
	}
	return w.compute(c, name, read(v.Args[0]), read(v.Args[1]))
}

// isSignedHalf reports whether v is plainly the sign extension of 32 bits.
func isSignedHalf(v *ir.Value) bool {
	if v.IsConst() {
		return v.Int == int64(int32(v.Int))
	}
	small := func() bool { return v.Args[0].Type == ir.I8 || v.Args[0].Type == ir.I16 }
	return v.Op == ir.OpSExt && (v.Args[0].Type == ir.I32 || small()) || v.Op == ir.OpZExt && small()
}

// halfOf returns those 32 bits.
func (w *writer) halfOf(v *ir.Value) string {
	if v.IsConst() {
		return w.operand(v)
	}
	return w.extended(v.Args[0], v.Op == ir.OpSExt)
}

// unsignedHalfOf returns the 32 bits whose extension with zeros is v, if they are at hand.
func (w *writer) unsignedHalfOf(v *ir.Value) string {
	switch {
	case v.IsConst() && v.Int == int64(uint32(v.Int)):
		return w.operand(v)
	case v.Op == ir.OpZExt && v.Args[0].Type == ir.I32:
		return w.operand(v.Args[0])
	}
	return ""
}

// shiftCount gives 32 bits. PTX treats a count past the width as Go does.
func (w *writer) shiftCount(n *ir.Value) string {
	const pastAnyWidth = 64
	switch {
	case n.IsConst():
		return literal(int64(min(n.Type.Unsigned(n.Int), pastAnyWidth)))
	case n.Type == ir.I64:
		return w.compute(bits32, "cvt.u32.u64", w.compute(bits64, "min.u64", w.operand(n), literal(pastAnyWidth)))
	}
	return w.extended(n, false)
}

var comparisons = map[ir.Op]string{
	ir.OpEq: "eq.u", ir.OpNe: "ne.u", ir.OpSLt: "lt.s", ir.OpSLe: "le.s", ir.OpULt: "lt.u", ir.OpULe: "le.u",
	ir.OpFEq: "eq.f", ir.OpFNe: "neu.f", ir.OpFLt: "lt.f", ir.OpFLe: "le.f",
}

func (w *writer) compare(v *ir.Value) string {
	x, y := v.Args[0], v.Args[1]
	name := "setp." + comparisons[v.Op] + width(x.Type)
	switch x.Type {
	case ir.Bool:
		differ := w.compute(predicate, "xor.pred", w.operand(x), w.operand(y))
		if v.Op == ir.OpEq {
			return w.compute(predicate, "not.pred", differ)
		}
		return differ
	case ir.Ptr:
		return w.compute(predicate, name, w.portable(x), w.portable(y))
	}
	if testedBit(v)&w.apartBits != 0 {
		name = "setp." + apartComparisons[v.Op] + width(x.Type)
	}
	signed := v.Op == ir.OpSLt || v.Op == ir.OpSLe
	return w.compute(predicate, name, w.extended(x, signed), w.extended(y, signed))
}

// floatOps all name their rounding, which stops the assembler from fusing them.
var floatOps = map[ir.Op]string{
	ir.OpFAdd: "add.rn", ir.OpFSub: "sub.rn", ir.OpFMul: "mul.rn", ir.OpFDiv: "div.rn", ir.OpFMA: "fma.rn",
	ir.OpFNeg: "neg", ir.OpFAbs: "abs", ir.OpSqrt: "sqrt.rn",
	ir.OpFloor: "cvt.rmi", ir.OpCeil: "cvt.rpi", ir.OpTrunc: "cvt.rzi", ir.OpRoundEven: "cvt.rni",
}

func (w *writer) float(v *ir.Value) string {
	c, suffix := classOfType(v.Type), "."+v.Type.String()
	operands := make([]string, len(v.Args))
	for i, a := range v.Args {
		operands[i] = w.operand(a)
	}
	switch v.Op {
	case ir.OpRounded:
		return w.register(v.Args[0])
	case ir.OpFMin, ir.OpFMax:
		if bound := v.Args[1]; bound.IsConst() && !w.hasExtremeWithNaN(v.Type) {
			return w.clamp(v.Op, operands[0], bound)
		}
		return w.floatExtreme(v.Op.String()[1:], v.Type, operands[0], operands[1])
	case ir.OpCopysign:
		return w.compute(c, "copysign"+suffix, operands[1], operands[0])
	case ir.OpFloor, ir.OpCeil, ir.OpTrunc, ir.OpRoundEven:
		return w.compute(c, floatOps[v.Op]+suffix+suffix, w.register(v.Args[0]))
	case ir.OpFDiv:
		if v.Args[0].IsConst() && v.Args[0].Float() == 1 {
			return w.compute(c, "rcp.rn"+suffix, operands[1])
		}
	}
	return w.compute(c, floatOps[v.Op]+suffix, operands...)
}

func (w *writer) convert(v *ir.Value) string {
	x, c := v.Args[0], classOfType(v.Type)
	if x.Type == ir.Bool {
		return w.choose(c, w.operand(x), "1", "0")
	}
	source := w.portable(x)
	switch v.Op {
	case ir.OpSExt, ir.OpZExt:
		sign := signLetter(v.Op == ir.OpSExt)
		return w.compute(c, fmt.Sprintf("cvt.%s%s.%s%d", sign, width(v.Type), sign, x.Type.Bits()), source)
	case ir.OpNarrow:
		if x.Type != ir.I64 {
			return source
		}
		return w.compute(c, "cvt.u32.u64", source)
	case ir.OpSToF, ir.OpUToF:
		return w.compute(c, fmt.Sprintf("cvt.rn.%v.%s%d", v.Type, signLetter(v.Op == ir.OpSToF), x.Type.Bits()), source)
	case ir.OpFToS, ir.OpFToU:
		signed := v.Op == ir.OpFToS || v.Type < ir.I32
		return w.compute(c, fmt.Sprintf("cvt.rzi.%s%s.%v", signLetter(signed), width(v.Type), x.Type), source)
	case ir.OpFConv:
		if v.Type == ir.F32 {
			return w.compute(c, "cvt.rn.f32.f64", source)
		}
		return w.compute(c, "cvt.f64.f32", source)
	}
	return w.compute(c, "mov.b"+width(v.Type), source)
}

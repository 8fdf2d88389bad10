package frontend

import (
	"go/token"
	"go/types"

	"golang.org/x/tools/go/ssa"

	"github.com/gouda-gpu/gouda/internal/compiler/ir"
)

// variants are an operation's forms for each kind of number.
type variants struct{ signed, unsigned, float ir.Op }

func (v variants) of(t types.Type) ir.Op {
	switch {
	case isFloat(t):
		return v.float
	case isUnsigned(t):
		return v.unsigned
	}
	return v.signed
}

var operators = map[token.Token]variants{
	token.ADD: {ir.OpAdd, ir.OpAdd, ir.OpFAdd},
	token.SUB: {ir.OpSub, ir.OpSub, ir.OpFSub},
	token.MUL: {ir.OpMul, ir.OpMul, ir.OpFMul},
	token.QUO: {ir.OpSDiv, ir.OpUDiv, ir.OpFDiv},
	token.REM: {signed: ir.OpSRem, unsigned: ir.OpURem},
	token.AND: {signed: ir.OpAnd, unsigned: ir.OpAnd},
	token.OR:  {signed: ir.OpOr, unsigned: ir.OpOr},
	token.XOR: {signed: ir.OpXor, unsigned: ir.OpXor},
	token.SHL: {signed: ir.OpShl, unsigned: ir.OpShl},
	token.SHR: {signed: ir.OpSShr, unsigned: ir.OpUShr},
}

func (b *body) binary(v *ssa.BinOp) value {
	t := v.X.Type()
	switch v.Op {
	case token.EQL:
		return value{b.equal(b.value(v.X), b.value(v.Y), t)}
	case token.NEQ:
		return value{b.notEqual(b.value(v.X), b.value(v.Y), t)}
	case token.LSS, token.LEQ:
		return value{b.less(b.value(v.X), b.value(v.Y), t, v.Op == token.LEQ)}
	case token.GTR, token.GEQ:
		return value{b.less(b.value(v.Y), b.value(v.X), t, v.Op == token.GEQ)}
	}
	if isString(t) {
		return b.concatenate(b.value(v.X), b.value(v.Y))
	}
	if isComplex(t) {
		return b.complexBinary(v.Op, b.value(v.X), b.value(v.Y))
	}
	x, y := b.scalar(v.X), b.scalar(v.Y)
	switch {
	case v.Op == token.MUL && isFloat(t):
		return value{b.product(x, y)}
	case v.Op == token.AND_NOT:
		return value{b.op(ir.OpAnd, x, b.unary(token.XOR, value{y})[0])}
	case (v.Op == token.QUO || v.Op == token.REM) && isInteger(t):
		b.require(b.cmp(ir.OpNe, y, b.f.Const(y.Type, 0)), "integer divide by zero")
	case (v.Op == token.SHL || v.Op == token.SHR) && !isUnsigned(v.Y.Type()):
		b.require(b.cmp(ir.OpSLe, b.f.Const(y.Type, 0), y), "negative shift amount")
	}
	return value{b.op(operators[v.Op].of(t), x, y)}
}

func (l *lowerer) unary(op token.Token, v value) value {
	x := v[0]
	switch {
	case op == token.NOT:
		return value{l.not(x)}
	case op == token.XOR:
		return value{l.op(ir.OpXor, x, l.f.Const(x.Type, -1))}
	case x.Type.IsInt():
		return value{l.op(ir.OpSub, l.f.Const(x.Type, 0), x)}
	}
	negated := make(value, len(v))
	for i, part := range v {
		negated[i] = l.op(ir.OpFNeg, part)
	}
	return negated
}

// product multiplies floats.
func (l *lowerer) product(x, y *ir.Value) *ir.Value {
	v := l.op(ir.OpFMul, x, y)
	if l.at.frame.strict {
		return l.op(ir.OpRounded, v)
	}
	return v
}

// rounded keeps v's floats from being fused into a later sum.
func (l *lowerer) rounded(v value) value {
	result := make(value, len(v))
	for i, x := range v {
		result[i] = x
		if x.Type.IsFloat() && x.Block != nil && x.Op != ir.OpRounded {
			result[i] = l.op(ir.OpRounded, x)
		}
	}
	return result
}

func (l *lowerer) complexBinary(op token.Token, x, y value) value {
	t := x[0].Type
	switch op {
	case token.MUL:
		if l.at.frame.strict { // gc multiplies in float64
			x, y = l.floatsAs(ir.F64, x), l.floatsAs(ir.F64, y)
		}
		return l.floatsAs(t, value{
			l.op(ir.OpFSub, l.product(x[0], y[0]), l.product(x[1], y[1])),
			l.op(ir.OpFAdd, l.product(x[0], y[1]), l.product(x[1], y[0])),
		})
	case token.QUO:
		return l.floatsAs(t, l.support("Divide", l.rounded(l.floatsAs(ir.F64, x)), l.rounded(l.floatsAs(ir.F64, y))))
	}
	return value{l.op(operators[op].float, x[0], y[0]), l.op(operators[op].float, x[1], y[1])}
}

// extreme is the builtin min, or max.
func (l *lowerer) extreme(greatest bool, args []value, t types.Type) value {
	ops := variants{ir.OpSMin, ir.OpUMin, ir.OpFMin}
	if greatest {
		ops = variants{ir.OpSMax, ir.OpUMax, ir.OpFMax}
	}
	best := args[0]
	for _, next := range args[1:] {
		switch {
		case !isString(t):
			best = value{l.op(ops.of(t), best[0], next[0])}
		case greatest:
			best = l.selectValue(l.less(best, next, t, false), next, best)
		default:
			best = l.selectValue(l.less(next, best, t, false), next, best)
		}
	}
	return best
}

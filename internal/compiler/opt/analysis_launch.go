package opt

import (
	"slices"

	"github.com/gouda-gpu/gouda/internal/abi"
	"github.com/gouda-gpu/gouda/internal/compiler/ir"
)

// maxHostTerms keeps a value's expression cheap for the launcher, and well within abi.MaxDepth.
const maxHostTerms = 17

func literal(n int64) abi.Expr { return abi.Expr{{Op: abi.Literal, N: n}} }

func apply(op abi.TermOp, x, y abi.Expr) abi.Expr { return slices.Concat(x, y, abi.Expr{{Op: op}}) }

func argument(t ir.Type, offset int64) abi.Expr {
	return abi.Expr{{Op: abi.ArgI8 + abi.TermOp(ir.IntOfSize(t.Size())-ir.I8), N: offset}}
}

var hostOps = map[ir.Op]abi.TermOp{
	ir.OpAdd: abi.Add, ir.OpSub: abi.Sub, ir.OpMul: abi.Mul, ir.OpSDiv: abi.Div, ir.OpSRem: abi.Rem,
	ir.OpSMin: abi.Min, ir.OpSMax: abi.Max, ir.OpUDiv: abi.Div, ir.OpURem: abi.Rem,
}

func (a *analysis) onHost(v *ir.Value) bool { return a.hostExpr(v) != nil }

// hostExpr returns how the launcher computes v, or nil if it cannot. Where
// the kernel's arithmetic would wrap, the launcher's fails, and so does the guard.
func (a *analysis) hostExpr(v *ir.Value) abi.Expr {
	e, known := a.hostExprs[v]
	if !known {
		if e = a.findHostExpr(v); len(e) > maxHostTerms {
			e = nil
		}
		a.hostExprs[v] = e
	}
	return e
}

func (a *analysis) findHostExpr(v *ir.Value) abi.Expr {
	if !v.Type.IsInt() && v.Type != ir.Bool {
		return nil
	}
	switch s := ir.Special(v.Int); {
	case v.Op == ir.OpConst:
		return literal(v.Int)
	case v.Op == ir.OpParam:
		return argument(v.Type, v.Int)
	case v.Op == ir.OpSpecial && s == ir.DynamicShared:
		return abi.Expr{{Op: abi.SharedBytes}}
	case v.Op == ir.OpSpecial && s >= ir.GridDim:
		return abi.Expr{{Op: abi.Blocks, N: int64(s % 3)}}
	case v.Op == ir.OpSpecial && s >= ir.BlockDim:
		return abi.Expr{{Op: abi.Threads, N: int64(s % 3)}}
	case !v.Floats() || len(v.Args) == 0 || slices.ContainsFunc(v.Args, func(arg *ir.Value) bool { return !a.onHost(arg) }):
		return nil
	}
	x, y := v.Args[0], v.Args[len(v.Args)-1]
	natural := a.intervalOf(x).lo >= 0 && a.intervalOf(y).lo >= 0
	_, divisor, divides := quotient(v)
	op, direct := hostOps[v.Op]
	switch {
	case v.Op == ir.OpSExt, v.Op == ir.OpZExt && natural, v.Op == ir.OpNarrow && a.intervalOf(x).fits(v.Type):
		return a.hostExpr(x)
	case v.Type != ir.I64 && a.intervalOf(v) == everyValue(v.Type):
		return nil // it may wrap at a width that the launcher does not
	case divides && natural:
		return apply(abi.Div, a.hostExpr(x), literal(divisor))
	case v.Op == ir.OpShl && y.IsConst() && unsigned(y) < 62:
		return apply(abi.Mul, a.hostExpr(x), literal(1<<y.Int))
	case direct && (natural || v.Op != ir.OpUDiv && v.Op != ir.OpURem):
		return apply(op, a.hostExpr(x), a.hostExpr(y))
	}
	return nil
}

func (a *analysis) polyExpr(p poly) abi.Expr {
	var sum abi.Expr
	if p.constant != 0 || len(p.terms) == 0 {
		sum = literal(p.constant)
	}
	for _, t := range p.terms {
		product := a.hostExpr(t.monomial[0])
		for _, x := range t.atoms()[1:] {
			product = apply(abi.Mul, product, a.hostExpr(x))
		}
		switch {
		case t.factor == -1 && sum != nil:
			sum = apply(abi.Sub, sum, product)
			continue
		case t.factor != 1:
			product = apply(abi.Mul, product, literal(t.factor))
		}
		if sum != nil {
			product = apply(abi.Add, sum, product)
		}
		sum = product
	}
	return sum
}

// conditionExpr is at least 0 where c is met.
func (a *analysis) conditionExpr(c *condition) abi.Expr {
	return reduceCondition(c, a.polyExpr, func(x, y abi.Expr, every bool) abi.Expr {
		if every {
			return apply(abi.Min, x, y)
		}
		return apply(abi.Max, x, y)
	})
}

// guard makes the launcher test that e is at least 0.
func (k *Variant) guard(kind abi.GuardKind, e abi.Expr) {
	if !slices.ContainsFunc(k.Guards, func(g abi.Guard) bool { return slices.Equal(g.Expr, e) }) {
		k.Guards = append(k.Guards, abi.Guard{Kind: kind, Expr: e})
	}
}

func (k *Variant) guardMultiple(e abi.Expr, of int64) {
	k.guard(abi.GuardAlignment, apply(abi.Sub, literal(0), apply(abi.Rem, e, literal(of))))
}

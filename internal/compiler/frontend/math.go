package frontend

import (
	"go/token"
	"go/types"
	"math"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/gouda-gpu/gouda/internal/compiler/ir"
)

// exactMath are the functions for which the GPU has a correctly rounded instruction.
var exactMath = map[string]ir.Op{
	"Abs": ir.OpFAbs, "Sqrt": ir.OpSqrt, "Copysign": ir.OpCopysign, "FMA": ir.OpFMA,
	"Floor": ir.OpFloor, "Ceil": ir.OpCeil, "Trunc": ir.OpTrunc, "RoundToEven": ir.OpRoundEven,
	"Float32bits": ir.OpBitcast, "Float32frombits": ir.OpBitcast, "Float64bits": ir.OpBitcast, "Float64frombits": ir.OpBitcast,
}

func (l *lowerer) mathIntrinsic(fn *ssa.Function) intrinsic {
	if op, ok := exactMath[fn.Name()]; ok {
		return func(l *lowerer, call invocation) value {
			operands, _ := flatten(nil, call.args)
			return value{l.emit(op, l.shape(fn.Signature.Results())[0], operands...)}
		}
	}
	switch fn.Name() {
	case "Max":
		return mathExtreme(ir.OpFMax, math.Inf(1))
	case "Min":
		return mathExtreme(ir.OpFMin, math.Inf(-1))
	}
	if caller := pathOf(l.at.frame.pkg); fn.Name() == "Pow" && (caller == "math" || caller == "math/cmplx") {
		// Gamma and cmplx.Pow stay near the CPU's results only by sharing its Pow's errors.
		if l.at.frame.fn.Name() == "pow" {
			return (*lowerer).powOfNegativeZero
		}
		return nil
	}
	if l.starting != nil { // a variable has the host's bits
		switch fn.Name() {
		case "Pow", "Tanh", "Erf", "Erfc":
			return nil
		case "Exp":
			return func(l *lowerer, _ invocation) value {
				return l.refuse(problem{what: "the last bits of math.Exp depend on the processor"}, []ir.Type{ir.F64})
			}
		}
	}
	return l.mathFromSupport(fn)
}

// mathExtreme is math.Max or Min, which differ from the builtins in that one infinity wins over NaN.
func mathExtreme(op ir.Op, winner float64) intrinsic {
	return func(l *lowerer, call invocation) value {
		x, y, infinity := call.args[0][0], call.args[1][0], l.f.Float(ir.F64, winner)
		if slices.ContainsFunc(value{x, y}, func(c *ir.Value) bool { return c.IsConst() && math.Abs(c.Float()) <= math.MaxFloat64 }) {
			return value{l.op(op, x, y)}
		}
		wins := l.op(ir.OpOr, l.emit(ir.OpFEq, ir.Bool, x, infinity), l.emit(ir.OpFEq, ir.Bool, y, infinity))
		return l.selectValue(wins, value{infinity}, value{l.op(op, x, y)})
	}
}

// mathFromSupport returns the function of package support that takes fn's place, if there is one
// and this release of Go has the functions that it borrows.
func (l *lowerer) mathFromSupport(fn *ssa.Function) intrinsic {
	own := supportPackage().Func(fn.Name())
	if own == nil || !token.IsExported(fn.Name()) {
		return nil
	}
	var borrowed []value
	for _, param := range own.Params[len(fn.Params):] {
		helper := fn.Pkg.Func(param.Name())
		if helper == nil || helper.Blocks == nil || !types.Identical(helper.Signature, param.Type()) {
			return nil
		}
		borrowed = append(borrowed, value{l.int(l.funcID(helper)), l.null()})
	}
	return func(l *lowerer, call invocation) value {
		name := fn.Name()
		if name == "Pow" && call.args[1][0].IsConst() {
			name = "PowConstant"
		}
		var args []value
		for _, arg := range call.args {
			args = append(args, l.rounded(arg))
		}
		return l.support(name, append(args, borrowed...)...)
	}
}

// powOfNegativeZero is math.Pow's one call of itself, for the reciprocal of
// -Inf. With that as a constant the next such call is dead.
func (l *lowerer) powOfNegativeZero(call invocation) value {
	caller := l.at.frame
	if caller.caller.frame.fn == caller.fn {
		return l.refuse(problem{"this release of Go has a recursive math.Pow", "use a newer gouda"}, []ir.Type{ir.F64})
	}
	return l.body(l.newFrame(caller.fn), []value{{l.f.Const(ir.F64, math.MinInt64)}, call.args[1]}, nil)
}

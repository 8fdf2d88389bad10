package frontend

import (
	"go/types"
	"math"
	"strings"

	"golang.org/x/tools/go/ssa"

	"github.com/gouda-gpu/gouda/internal/compiler/ir"
)

const onHost = "do this on the host, before or after the launch"

// hostOnly says what to use in place of some packages.
var hostOnly = map[string]string{
	"fmt": "use println", "log": "use println", "log/slog": "use println", "testing": "write results to a buffer and check them on the host",
	"sync": "use atomics, SyncBlock and shared memory", "reflect": "use a type parameter",
	"os": onHost, "runtime": onHost, "syscall": onHost, modulePath + "/cuda": onHost,
}

// mayUseUnsafe reports whether pkg's unsafe code is known to hold on the GPU.
func mayUseUnsafe(pkg *types.Package) bool { return isGouda(pkg) || pathOf(pkg) == "sync/atomic" }

// needsRounding reports whether pkg's code must give the results that it does on amd64.
func needsRounding(pkg *types.Package) bool {
	path := pathOf(pkg)
	return path == "math" || path == "math/cmplx" || path == supportPath
}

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
	if fn.Name() == "Pow" && pathOf(l.at.frame.pkg) == "math" && l.at.frame.fn.Name() == "pow" {
		return (*lowerer).powOfNegativeZero
	}
	return nil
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

func bitsIntrinsic(name string) intrinsic {
	switch operation := strings.TrimRight(name, "0123456789"); operation {
	case "LeadingZeros", "TrailingZeros", "Len", "OnesCount", "Reverse":
		return func(l *lowerer, call invocation) value { return value{l.bitOperation(operation, call.args[0][0])} }
	case "Mul":
		return func(l *lowerer, call invocation) value {
			x, y := call.args[0][0], call.args[1][0]
			return value{l.op(ir.OpUMulHi, x, y), l.op(ir.OpMul, x, y)}
		}
	}
	return nil
}

func (l *lowerer) bitOperation(operation string, x *ir.Value) *ir.Value {
	t := max(x.Type, ir.I32)
	wide, spare := l.resize(x, t, true), t.Bits()-x.Type.Bits()
	var count *ir.Value
	switch operation {
	case "Reverse":
		return l.resize(l.op(ir.OpUShr, l.op(ir.OpReverseBits, wide), l.int(spare)), x.Type, true)
	case "OnesCount":
		count = l.op(ir.OpOnesCount, wide)
	case "LeadingZeros":
		count = l.op(ir.OpSub, l.op(ir.OpLeadingZeros, wide), l.f.Const(t, spare))
	case "Len":
		count = l.op(ir.OpSub, l.f.Const(t, t.Bits()), l.op(ir.OpLeadingZeros, wide))
	case "TrailingZeros":
		if spare > 0 {
			wide = l.op(ir.OpOr, wide, l.f.Const(t, 1<<x.Type.Bits()))
		}
		count = l.op(ir.OpLeadingZeros, l.op(ir.OpReverseBits, wide))
	}
	return l.resize(count, ir.I64, true)
}

// portableBytes names the support function for each search or comparison that Go writes in
// assembly, or with a conversion to string. Slices and strings share one.
var portableBytes = map[string]string{
	"bytes.Equal":             "Equal",
	"bytealg.Compare":         "Order",
	"bytealg.CompareString":   "Order",
	"bytealg.IndexByte":       "IndexByte",
	"bytealg.IndexByteString": "IndexByte",
}

func bytesIntrinsic(fn *ssa.Function, name string) intrinsic {
	portable, ok := portableBytes[packageOf(fn).Name()+"."+name]
	if !ok || fn.Signature.Recv() != nil {
		return nil
	}
	return func(l *lowerer, call invocation) value {
		args := make([]value, len(call.args))
		for i, arg := range call.args {
			args[i] = arg[:min(len(arg), 2)] // a slice without its capacity is a string
		}
		return l.support(portable, args...)
	}
}

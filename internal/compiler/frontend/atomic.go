package frontend

import (
	"strings"

	"golang.org/x/tools/go/ssa"

	"github.com/gouda-gpu/gouda/internal/compiler/ir"
)

func same(op ir.Op) variants { return variants{op, op, op} }

var atomics = map[string]variants{
	"Load":           same(ir.OpAtomicLoad),
	"Store":          same(ir.OpAtomicStore),
	"Add":            same(ir.OpAtomicAdd),
	"Min":            {ir.OpAtomicMin, ir.OpAtomicUMin, ir.OpAtomicMin},
	"Max":            {ir.OpAtomicMax, ir.OpAtomicUMax, ir.OpAtomicMax},
	"And":            same(ir.OpAtomicAnd),
	"Or":             same(ir.OpAtomicOr),
	"Xor":            same(ir.OpAtomicXor),
	"Swap":           same(ir.OpAtomicSwap),
	"CompareAndSwap": same(ir.OpAtomicCAS),
}

func kernelAtomic(name string) intrinsic {
	operation, prefixed := strings.CutPrefix(name, "Atomic")
	order := ir.Relaxed
	if scoped, system := strings.CutSuffix(operation, "System"); system {
		operation, order = scoped, ir.RelaxedSystem
	}
	ops, known := atomics[operation]
	if !prefixed || !known {
		return nil
	}
	return func(l *lowerer, call invocation) value { return l.atomic(ops, order, call) }
}

// syncAtomicIntrinsic knows the functions of sync/atomic. Its types' methods call them.
func syncAtomicIntrinsic(fn *ssa.Function) intrinsic {
	if fn.Signature.Recv() != nil {
		return nil
	}
	for _, operand := range []string{"Int32", "Int64", "Uint32", "Uint64", "Uintptr", "Pointer"} {
		operation, suffixed := strings.CutSuffix(fn.Name(), operand)
		if ops, known := atomics[operation]; suffixed && known {
			return func(l *lowerer, call invocation) value {
				result := l.atomic(ops, ir.SeqCst, call)
				if operation == "Add" { // returns the new value
					return value{l.op(ir.OpAdd, result[0], call.args[1][0])}
				}
				return result
			}
		}
	}
	return nil
}

func (l *lowerer) atomic(ops variants, order ir.Order, call invocation) value {
	t := elemOf(call.fn.Signature.Params().At(0).Type())
	operands, _ := flatten(nil, call.args)
	l.checkNil(operands[0], t)
	switch op := ops.of(t); op {
	case ir.OpAtomicStore:
		l.emitInt(op, ir.Void, order, operands...)
		return nil
	case ir.OpAtomicCAS:
		want, replacement := l.bits(operands[1]), l.bits(operands[2])
		return value{l.cmp(ir.OpEq, l.emitInt(op, want.Type, order, operands[0], want, replacement), want)}
	default:
		return value{l.emitInt(op, l.shape(t)[0], order, operands...)}
	}
}

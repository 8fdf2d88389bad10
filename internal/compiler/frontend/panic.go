package frontend

import (
	"go/token"
	"go/types"

	"golang.org/x/tools/go/ssa"

	"github.com/gouda-gpu/gouda/internal/abi"
)

var panicNeedsText = problem{"a kernel can panic only with a constant of type string",
	"println the values first, then panic with a constant string"}

func (b *body) panic(instr *ssa.Panic) {
	if message, ok := runtimeError(instr.X); ok {
		b.fail(abi.Runtime, message)
		return
	}
	if isYieldCheck(instr) {
		b.failYield(instr)
		return
	}
	if boxed, ok := instr.X.(*ssa.MakeInterface); ok {
		b.panicWith(b.value(boxed.X), boxed.X.Type())
	} else {
		l := b.lowerer
		l.await(b.value(instr.X), wait{ready: firstIsConst, never: panicNeedsText, emit: func(x value) value {
			if x[0].Is(0) {
				l.refuse(panicNeedsText, nil)
				return nil
			}
			t := l.types[x[0].Int-1]
			l.panicWith(l.unbox(x[1], t), t)
			return nil
		}})
	}
	b.stop()
}

func (l *lowerer) panicWith(v value, t types.Type) {
	if !types.Identical(t, types.Typ[types.String]) {
		if len(v) > 0 && l.followsFromProblem(v[0]) {
			l.refuse(consequence, nil)
		} else {
			l.refuse(panicNeedsText, nil)
		}
		return
	}
	l.await(v, wait{
		never: panicNeedsText,
		ready: func(s value) bool {
			_, ok := l.text(s)
			return ok
		},
		emit: func(s value) value {
			message, _ := l.text(s)
			l.fail(abi.Panic, message)
			return nil
		},
	})
}

// runtimeErrors are the variables that math/bits borrows from the runtime.
var runtimeErrors = map[string]string{"overflowError": "integer overflow", "divideError": "integer divide by zero"}

// runtimeError returns the message of v if it is one of runtimeErrors.
func runtimeError(v ssa.Value) (string, bool) {
	if widened, ok := v.(*ssa.ChangeInterface); ok {
		v = widened.X
	}
	load, ok := v.(*ssa.UnOp)
	if !ok || load.Op != token.MUL {
		return "", false
	}
	global, ok := load.X.(*ssa.Global)
	if !ok || global.Pkg.Pkg.Path() != "math/bits" {
		return "", false
	}
	message, ok := runtimeErrors[global.Name()]
	return message, ok
}

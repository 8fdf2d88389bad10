package frontend

import (
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/gouda-gpu/gouda/internal/compiler/ir"
)

// A defer statement outside loops runs at most once, so a flag and a copy of its operands stand for
// it. A thread that faults exits at once, and makes no deferred calls.

var deferInLoop = problem{"defer in a loop is not possible in a kernel",
	"move the loop's body into a function, or make the call before each return"}

// deferred is the state of one defer statement.
type deferred struct {
	*ssa.Defer
	at       place
	reached  *ir.Value // the address of a bool
	slots    []value   // for each operand, the address of a copy of each scalar
	operands []value   // nil until the statement is lowered
}

func deferOperands(d *ssa.Defer) []ssa.Value {
	return append([]ssa.Value{d.Call.Value}, d.Call.Args...)
}

// reserveDeferred makes the variables of each defer statement, where every return can see them.
func (b *body) reserveDeferred() {
	for _, source := range b.known.order {
		for _, instr := range source.Instrs {
			statement, ok := instr.(*ssa.Defer)
			if !ok {
				continue
			}
			d := &deferred{Defer: statement, reached: b.variable("defer", types.Typ[types.Bool])}
			for _, operand := range deferOperands(statement) {
				shape := b.shape(operand.Type())
				d.slots = append(d.slots, b.slots(shape))
				b.fill(d.slots[len(d.slots)-1], b.zeros(shape))
			}
			b.deferred = append(b.deferred, d)
		}
	}
}

func (b *body) deferCall(statement *ssa.Defer) {
	if b.known.irreducible || isLoopBody(b.frame.fn) || leadsTo(statement.Block(), statement.Block()) {
		b.refuse(deferInLoop, nil)
		return
	}
	d := b.deferred[slices.IndexFunc(b.deferred, func(d *deferred) bool { return d.Defer == statement })]
	d.at = b.at
	for i, operand := range deferOperands(statement) {
		var scalars value
		if _, builtin := operand.(*ssa.Builtin); !builtin {
			scalars = b.value(operand)
		}
		b.fill(d.slots[i], scalars)
		d.operands = append(d.operands, scalars)
	}
	b.emit(ir.OpStore, ir.Void, d.reached, b.f.Bool(true))
	b.checkDeferred(&statement.Call, d.operands[0])
}

// checkDeferred refuses a callee that recovers. If the function always panics, nothing else would see it.
func (l *lowerer) checkDeferred(call *ssa.CallCommon, callee value) {
	if builtin, ok := call.Value.(*ssa.Builtin); ok {
		if name := builtin.Name(); name != "print" && name != "println" {
			l.refuse(problem{"a kernel cannot defer " + name + " itself", "defer a function literal that calls it"}, nil)
		}
		return
	}
	l.await(callee[:1], wait{ready: firstIsConst, never: unknownTarget, emit: func(id value) value {
		switch n := id[0].Int; {
		case n == 0 && call.IsInvoke():
			l.require(l.f.Bool(false), nilMessage)
		case n > 0 && call.IsInvoke() && mayRecover(l.root.Prog.LookupMethod(l.types[n-1], call.Method.Pkg(), call.Method.Name())),
			n > 0 && !call.IsInvoke() && mayRecover(l.funcs[n-1]):
			l.refuse(noRecover, nil)
		}
		return nil
	}})
}

// mayRecover reports whether fn, or the function that it wraps, may call recover.
func mayRecover(fn *ssa.Function) bool {
	for _, b := range fn.Blocks {
		for _, instr := range b.Instrs {
			call, ok := instr.(*ssa.Call)
			if !ok {
				continue
			}
			if builtin, ok := call.Call.Value.(*ssa.Builtin); ok {
				if builtin.Name() == "recover" {
					return true
				}
			} else if wrapped := call.Call.StaticCallee(); fn.Syntax() == nil && (wrapped == nil || mayRecover(wrapped)) {
				return true
			}
		}
	}
	return false
}

func (b *body) runDeferred(returning *ssa.BasicBlock) {
	at := b.at
	for _, d := range slices.Backward(b.deferred) {
		switch b.at = d.at; {
		case d.operands == nil:
		case d.Block().Dominates(returning):
			b.call(&ssa.Call{Call: d.Call})
		case leadsTo(d.Block(), returning):
			b.choose(b.emit(ir.OpLoad, ir.Bool, d.reached), func() value { return b.callSaved(d) }, func() value { return nil })
		}
	}
	b.at = at
}

// callSaved makes a deferred call with the copies of its operands.
func (b *body) callSaved(d *deferred) value {
	for i, operand := range deferOperands(d.Defer) {
		saved := slices.Clone(d.operands[i])
		for j, x := range saved {
			if x.Block != nil {
				saved[j] = b.emit(ir.OpLoad, x.Type, d.slots[i][j])
			}
		}
		defer func(original value) { b.values[operand] = original }(b.values[operand])
		b.values[operand] = saved
	}
	b.call(&ssa.Call{Call: d.Call})
	return nil
}

// leadsTo reports whether a path of at least one edge joins two blocks.
func leadsTo(from, to *ssa.BasicBlock) bool {
	seen := map[*ssa.BasicBlock]bool{}
	for work := slices.Clone(from.Succs); len(work) > 0; work = work[1:] {
		if !seen[work[0]] {
			seen[work[0]], work = true, append(work, work[0].Succs...)
		}
	}
	return seen[to]
}

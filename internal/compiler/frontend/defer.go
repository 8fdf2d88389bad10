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
	if builtin, ok := statement.Call.Value.(*ssa.Builtin); ok && builtin.Name() != "print" && builtin.Name() != "println" {
		b.refuse(problem{"a kernel cannot defer " + builtin.Name() + " itself", "defer a function literal that calls it"}, nil)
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

	// On the host the call also runs after a panic, where it might recover or exit. So that it is
	// examined even if the function never returns, it stands here too, under a condition that turns out false.
	examined := b.await(nil, wait{results: []ir.Type{ir.Bool}, ready: never, role: examines, emit: func(value) value { return b.zeros([]ir.Type{ir.Bool}) }})
	b.choose(examined[0], func() value {
		b.call(&ssa.Call{Call: d.Call})
		b.stop()
		return nil
	}, func() value { return nil })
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

package frontend

import (
	"go/ast"

	"golang.org/x/tools/go/ssa"

	"github.com/gouda-gpu/gouda/internal/abi"
	"github.com/gouda-gpu/gouda/internal/compiler/ir"
)

// go/ssa makes the body of a range-over-func loop a function, and keeps the
// loop's state in a variable: 0 between iterations, these two, or the number
// of the jump that left the loop.
const (
	loopBusy = -1
	loopDone = -2
)

func isLoopBody(fn *ssa.Function) bool {
	_, ok := fn.Syntax().(*ast.RangeStmt)
	return ok
}

// isLostPanicCheck reports whether instr tests for an iterator that recovered
// from a panic in the loop's body, which no kernel can do.
func isLostPanicCheck(instr *ssa.If) bool {
	return instr.Block().Succs[0].Comment == "rangefunc.resume.busy"
}

// isYieldCheck reports whether instr is for an iterator that calls the loop's body when it must not.
func isYieldCheck(instr *ssa.Panic) bool { return instr.Block().Comment == "yield-invalid" }

func (b *body) failYield(instr *ssa.Panic) {
	test := instr.Block().Preds[0]
	state := b.scalar(test.Instrs[len(test.Instrs)-1].(*ssa.If).Cond.(*ssa.BinOp).X)
	b.at.pos = b.frame.fn.Pos()
	const continued = "range function continued iteration after "
	b.require(b.cmp(ir.OpNe, state, b.int(loopBusy)), continued+"loop body panic")
	b.require(b.cmp(ir.OpNe, state, b.int(loopDone)), continued+"whole loop exit")
	b.fail(abi.Runtime, continued+"function for loop body returned false")
}

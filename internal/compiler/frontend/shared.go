package frontend

import (
	"go/ast"
	"go/token"
	"go/types"

	"github.com/gouda-gpu/gouda/internal/compiler/ir"
)

func (l *lowerer) shared(call invocation) value {
	l.checkShared("Shared", call)
	return l.sharedVariable(call, true)
}

func (l *lowerer) scratch(call invocation) value { return l.sharedVariable(call, false) }

// sharedVariable makes a shared variable of the call's type argument.
func (l *lowerer) sharedVariable(call invocation, zeroed bool) value {
	lay := l.layoutOf(call.fn.TypeArgs()[0])
	if lay.size == 0 {
		return value{l.f.Addr(l.empty)}
	}
	return value{l.f.Addr(&ir.Object{Name: "shared", Space: ir.Shared, Size: lay.size, Align: lay.align, Zeroed: zeroed})}
}

func (l *lowerer) sharedSlice(call invocation) value {
	l.checkShared("SharedSlice", call)
	lay := l.layoutOf(call.fn.TypeArgs()[0])
	switch {
	case l.dynamic != nil:
		l.refuse(problem{"SharedSlice can be called only once in a kernel: the launch gives it one run of memory",
			"slice the first result into parts"}, nil)
	case lay.size == 0:
		l.refuse(problem{"the elements of a SharedSlice cannot have size zero", "use another element type"}, nil)
	}
	l.dynamic = &ir.Object{Name: "dynamic", Space: ir.Shared, Align: 16, Dynamic: true, Zeroed: true}
	n := l.op(ir.OpUDiv, l.f.Special(ir.DynamicShared), l.int(max(lay.size, 1)))
	return value{l.f.Addr(l.dynamic), n, n}
}

func (l *lowerer) checkShared(name string, call invocation) {
	if t := call.fn.TypeArgs()[0]; holds(t, isReference) {
		l.refuse(problem{"shared memory cannot hold " + types.TypeString(t, types.RelativeTo(l.home)) + ": it has pointers",
			"keep indexes there instead"}, nil)
	}
	if call.dynamic || !l.atTopLevel() {
		l.refuse(problem{name + " must be called at the top level of the kernel's body, so that every thread gets the same variable",
			"call it there, and pass the result to the code that needs it"}, nil)
	}
}

// atTopLevel reports whether the current place is in a simple statement directly within the kernel.
func (l *lowerer) atTopLevel() bool {
	decl, ok := l.at.frame.fn.Syntax().(*ast.FuncDecl)
	if !ok || l.at.frame.caller.frame != nil {
		return false
	}
	for _, stmt := range decl.Body.List {
		switch stmt.(type) {
		case *ast.AssignStmt, *ast.DeclStmt, *ast.ExprStmt, *ast.IncDecStmt:
			if stmt.Pos() <= l.at.pos && l.at.pos < stmt.End() {
				return !jumpsBackOver(decl.Body, l.at.pos)
			}
		}
	}
	return false
}

// jumpsBackOver reports whether a goto after pos leads to a label before it, and so makes a loop.
func jumpsBackOver(body *ast.BlockStmt, pos token.Pos) bool {
	earlier := map[string]bool{}
	for n := range ast.Preorder(body) {
		switch n := n.(type) {
		case *ast.LabeledStmt:
			earlier[n.Label.Name] = n.Pos() < pos
		case *ast.BranchStmt:
			if n.Tok == token.GOTO && n.Pos() > pos && earlier[n.Label.Name] {
				return true
			}
		}
	}
	return false
}

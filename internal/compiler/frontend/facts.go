package frontend

import (
	"cmp"
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"
)

// facts are what lowering needs to know about a function, whoever calls it.
type facts struct {
	order    []*ssa.BasicBlock // each before its successors, but for back edges
	reenters []bool            // by block index: the target of a back edge

	instrs [][]ssa.Instruction // by block index, in the order to lower them

	// irreducible says that a loop has two entries, so that order may not be the order of lowering.
	irreducible bool

	// rounded holds the operands of conversions that go/ssa left out.
	rounded map[ssa.Value]bool

	// moved maps go/ssa's position of a field selection or an assignment
	// operator to gc's, which may be on another line.
	moved map[token.Pos]token.Pos

	// unevaluated holds the expressions that go/ssa evaluates and Go does not.
	unevaluated []ast.Expr
}

func (c *Compiler) findFacts(fn *ssa.Function) *facts {
	f := &facts{reenters: make([]bool, len(fn.Blocks)), rounded: map[ssa.Value]bool{}, moved: map[token.Pos]token.Pos{}}
	f.orderBlocks(fn)
	for _, b := range fn.Blocks {
		f.instrs = append(f.instrs, b.Instrs)
	}
	info := c.source.Info
	if fn.Syntax() == nil || fn.Prog != c.source.SSA.Prog {
		return f
	}
	for _, b := range f.order {
		for _, instr := range b.Instrs {
			ref, ok := instr.(*ssa.DebugRef)
			if !ok || !isFloat(ref.X.Type()) && !isComplex(ref.X.Type()) {
				continue
			}
			if call, ok := ref.Expr.(*ast.CallExpr); ok && info.Types[call.Fun].IsType() {
				f.rounded[ref.X] = true
			}
		}
	}
	var all statements
	for n := range ast.Preorder(fn.Syntax()) {
		switch n.(type) {
		case ast.Stmt, *ast.ValueSpec:
			all = append(all, n)
		}
		switch n := n.(type) {
		case *ast.RangeStmt:
			if needsOnlyLength(n, info) {
				f.unevaluated = append(f.unevaluated, n.X)
			}
		case *ast.CallExpr:
			if name, ok := n.Fun.(*ast.SelectorExpr); ok && info.Types[name].IsBuiltin() && sizeQueries[name.Sel.Name] {
				f.unevaluated = append(f.unevaluated, n.Args[0])
			}
		case *ast.AssignStmt:
			f.moved[n.Pos()] = n.TokPos
			if target, ok := n.Lhs[0].(*ast.SelectorExpr); ok {
				f.moved[target.Sel.Pos()] = target.Sel.Pos()
			}
		case *ast.SelectorExpr:
			if f.moved[n.Sel.Pos()] == token.NoPos {
				f.moved[n.Sel.Pos()] = n.X.End() - 1
			}
		}
	}
	for i, b := range fn.Blocks {
		f.instrs[i] = inGcOrder(b, all)
	}
	return f
}

var sizeQueries = map[string]bool{"Sizeof": true, "Alignof": true, "Offsetof": true}

func (f *facts) orderBlocks(fn *ssa.Function) {
	const open, closed = 1, 2
	state := make([]uint8, len(fn.Blocks))
	var visit func(b *ssa.BasicBlock)
	visit = func(b *ssa.BasicBlock) {
		state[b.Index] = open
		for _, s := range slices.Backward(b.Succs) {
			switch state[s.Index] {
			case 0:
				visit(s)
			case open:
				f.reenters[s.Index] = true
				f.irreducible = f.irreducible || !s.Dominates(b)
			}
		}
		state[b.Index] = closed
		f.order = append(f.order, b)
	}
	visit(fn.Blocks[0])
	slices.Reverse(f.order)
}

// needsOnlyLength reports whether the loop ranges over the indexes of an
// array expression that calls nothing.
func needsOnlyLength(loop *ast.RangeStmt, info *types.Info) bool {
	t := info.TypeOf(loop.X)
	if t == nil {
		return false
	}
	if p, ok := t.Underlying().(*types.Pointer); ok {
		t = p.Elem()
	}
	if _, ok := t.Underlying().(*types.Array); !ok {
		return false
	}
	if name, ok := loop.Value.(*ast.Ident); loop.Value != nil && (!ok || name.Name != "_") {
		return false
	}
	for n := range ast.Preorder(loop.X) {
		switch n := n.(type) {
		case *ast.CallExpr:
			if !info.Types[n.Fun].IsType() && info.Types[n].Value == nil {
				return false
			}
		case *ast.UnaryExpr:
			if n.Op == token.ARROW {
				return false
			}
		}
	}
	return true
}

// position returns where gc would say that instr is, or NoPos.
func (f *facts) position(instr ssa.Instruction) token.Pos {
	switch instr.(type) {
	case *ssa.FieldAddr, *ssa.BinOp:
		return cmp.Or(f.moved[instr.Pos()], instr.Pos())
	case *ssa.DebugRef: // stands in for the instructions after it that have no position
		if !f.evaluates(instr.Pos()) {
			return token.NoPos
		}
	}
	return instr.Pos()
}

func (f *facts) evaluates(pos token.Pos) bool {
	return !slices.ContainsFunc(f.unevaluated, func(e ast.Expr) bool { return e.Pos() <= pos && pos < e.End() })
}

// users returns the instructions that use v.
func users(v ssa.Value) []ssa.Instruction {
	if v.Referrers() == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(*v.Referrers()), func(instr ssa.Instruction) bool {
		_, debug := instr.(*ssa.DebugRef)
		return debug
	})
}

package frontend

import (
	"cmp"
	"go/ast"
	"go/types"
	"maps"
	"slices"
)

// reach notes a declaration that the kernel depends on. syntax may be nil.
func (l *lowerer) reach(obj types.Object, syntax ast.Node) {
	if fn, ok := obj.(*types.Func); ok {
		obj = fn.Origin()
	}
	if obj != nil && obj.Pkg() == l.home && l.reached[obj] == nil {
		l.reached[obj] = syntax
	}
}

func (l *lowerer) reachedDecls() []types.Object {
	return slices.SortedFunc(maps.Keys(l.reached), func(a, b types.Object) int {
		p, q := l.prog.Fset.PositionFor(a.Pos(), false), l.prog.Fset.PositionFor(b.Pos(), false)
		return cmp.Or(cmp.Compare(p.Filename, q.Filename), cmp.Compare(p.Offset, q.Offset))
	})
}

func (l *lowerer) importedConsts(decls []types.Object) []*types.Const {
	info, found := l.infos[l.home], map[*types.Const]bool{}
	for _, decl := range decls {
		if l.reached[decl] == nil {
			continue
		}
		for n := range ast.Preorder(l.reached[decl]) {
			if name, ok := n.(*ast.Ident); ok {
				if c, ok := info.Uses[name].(*types.Const); ok && c.Pkg() != nil && c.Pkg() != l.home {
					found[c] = true
				}
			}
		}
	}
	return slices.SortedFunc(maps.Keys(found), func(a, b *types.Const) int {
		return cmp.Or(cmp.Compare(a.Pkg().Path(), b.Pkg().Path()), cmp.Compare(a.Name(), b.Name()))
	})
}

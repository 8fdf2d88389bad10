package load

import (
	"go/ast"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"
)

// IsStandard reports whether pkg, which kernels reach, is in the standard library.
func (p *Package) IsStandard(pkg *types.Package) bool {
	s := p.program.sources[pkg]
	return s != nil && s != p.root && s.meta.Module == nil
}

// Initializer returns the expression that gives g its first value, or nil if that is zero.
func (p *Package) Initializer(g *ssa.Global) ast.Expr {
	for _, init := range p.program.checked[p.program.sources[g.Pkg.Pkg]].initOrder {
		if slices.Contains(init.Lhs, g.Object().(*types.Var)) {
			return init.Rhs
		}
	}
	return nil
}

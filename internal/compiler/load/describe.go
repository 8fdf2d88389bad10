package load

import (
	"go/ast"
	"go/types"
	"path/filepath"
	"slices"
	"strings"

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

// FilledByLinker reports whether g, which has no initial value in Go, may get one from an embedded
// file, a linkname directive or assembly.
func (p *Package) FilledByLinker(g *ssa.Global) bool {
	if p.Initializer(g) != nil {
		return false
	}
	d := p.program.declOf(g.Object())
	_, isSlice := g.Object().Type().Underlying().(*types.Slice)
	for _, group := range d.file.syntax.Comments {
		for _, c := range group.List {
			words := strings.Fields(c.Text)
			if isSlice && words[0] == "//go:embed" || words[0] == "//go:linkname" && slices.Contains(words, g.Name()) {
				return true
			}
		}
	}
	return slices.ContainsFunc(d.source.meta.OtherFiles, func(path string) bool { return filepath.Ext(path) == ".s" })
}

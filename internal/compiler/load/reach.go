package load

import (
	"go/ast"
	"go/token"
	"go/types"
)

// reach lists start and the declarations that it names, directly or not. A method
// counts too if its type does and some interface or constraint may call it.
func (p *program) reach(start *decl) []*decl {
	list, seen := []*decl{start}, map[*decl]bool{start: true, nil: true}
	add := func(d *decl) {
		if !seen[d] {
			seen[d] = true
			list = append(list, d)
		}
	}
	dynamic := map[string]bool{}
	methods := map[string][]*decl{}
	for i := 0; i < len(list); i++ {
		d := list[i]
		if spec, ok := d.node.(*ast.TypeSpec); ok {
			for _, m := range d.source.methods[spec.Name.Name] {
				name := m.node.(*ast.FuncDecl).Name.Name
				methods[name] = append(methods[name], m)
				if dynamic[name] && p.kept[m] {
					add(m)
				}
			}
		}
		p.eachUse(d.node, func(obj types.Object) {
			if obj.Parent() != nil && obj.Pkg() != nil && obj.Parent() != obj.Pkg().Scope() {
				return // local
			}
			add(p.declOf(obj))
			if fn, ok := obj.(*types.Func); ok && fn.Signature().Recv() != nil && types.IsInterface(fn.Signature().Recv().Type()) {
				dynamic[fn.Name()] = true
				for _, m := range methods[fn.Name()] {
					if p.kept[m] {
						add(m)
					}
				}
			}
		})
	}
	return list
}

func (p *program) eachUse(node ast.Node, f func(types.Object)) {
	for n := range ast.Preorder(node) {
		if id, ok := n.(*ast.Ident); ok && p.info.Uses[id] != nil {
			f(p.info.Uses[id])
		}
	}
}

// Inputs is what a kernel's meaning depends on, as far as its own package can tell.
type Inputs struct {
	// Decls has a position in each function, type, variable, constant and import
	// of the kernel's package that it reaches.
	Decls []token.Pos
	// Constants has the constants of other packages that those name.
	Constants []*types.Const
}

// Inputs returns the inputs of k, in a fixed order.
func (p *Package) Inputs(k *Kernel) Inputs {
	var in Inputs
	seen := map[types.Object]bool{}
	var use func(types.Object)
	use = func(obj types.Object) {
		if seen[obj] {
			return
		}
		seen[obj] = true
		switch obj := obj.(type) {
		case *types.PkgName:
			in.Decls = append(in.Decls, obj.Pos())
		case *types.Const:
			if obj.Pkg() == nil || obj.Parent() != obj.Pkg().Scope() {
				return
			}
			if obj.Pkg() != p.Types {
				in.Constants = append(in.Constants, obj)
				return
			}
			// A constant counts alone, so that host code may share its group.
			in.Decls = append(in.Decls, obj.Pos())
			var valued ast.Spec
			for _, spec := range p.program.declOf(obj).node.(*ast.GenDecl).Specs {
				if spec.Pos() <= obj.Pos() && spec.(*ast.ValueSpec).Values != nil {
					valued = spec
				}
			}
			p.program.eachUse(valued, use)
		}
	}
	for _, d := range p.program.reach(k.decl) {
		if _, constants := d.node.(*ast.GenDecl); d.source == p.root && !constants {
			in.Decls = append(in.Decls, d.node.Pos())
			p.program.eachUse(d.node, use)
		}
	}
	return in
}

// Text returns the contents of the file of the package that holds pos.
func (p *Package) Text(pos token.Pos) []byte {
	p.program.lib.mu.Lock()
	defer p.program.lib.mu.Unlock()
	return p.program.lib.files[p.Fset.File(pos).Name()].text
}

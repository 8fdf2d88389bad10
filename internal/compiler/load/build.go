package load

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"

	"golang.org/x/tools/go/ssa"
)

// build makes the SSA form of the program, and fills in each kernel's Instances.
func (p *program) build(kernels []*Kernel) *ssa.Package {
	p.mentionInstances(kernels)
	prog := ssa.NewProgram(p.lib.fset, ssa.InstantiateGenerics|ssa.BareInits|ssa.GlobalDebug)
	prog.CreatePackage(types.Unsafe, nil, nil, true)
	p.info.InitOrder = nil // initializerFuncs stands in for it
	initializers := map[*types.Initializer]*types.Func{}
	for _, c := range p.order {
		prog.CreatePackage(c.types, append(c.files, p.initializerFuncs(c, initializers)), p.info, true)
	}
	prog.Build()
	p.listSteps(prog, initializers)

	root := prog.Package(p.checked[p.root].types)
	for _, k := range kernels {
		if k.typeArgs == nil {
			k.Instances = []*ssa.Function{prog.FuncValue(k.Func)}
		}
		for i := range k.typeArgs {
			for _, instr := range root.Func(mentionName(k, i)).Blocks[0].Instrs {
				if boxed, ok := instr.(*ssa.MakeInterface); ok {
					k.Instances = append(k.Instances, boxed.X.(*ssa.Function))
				}
			}
		}
	}
	return root
}

// initializerFuncs returns a file with a function for each of c's initializers, so that each can
// run without the others. The expressions have their types already.
func (p *program) initializerFuncs(c *checked, funcs map[*types.Initializer]*types.Func) *ast.File {
	file := &ast.File{Name: ast.NewIdent(c.types.Name())}
	if len(c.files) > 0 {
		p.info.FileVersions[file] = p.info.FileVersions[c.files[0]]
	}
	for i, init := range c.initOrder {
		pos := init.Lhs[0].Pos()
		assign := &ast.AssignStmt{Tok: token.ASSIGN, TokPos: pos, Rhs: []ast.Expr{init.Rhs}}
		for _, v := range init.Lhs {
			id := &ast.Ident{NamePos: v.Pos(), Name: v.Name()}
			p.info.Uses[id], assign.Lhs = v, append(assign.Lhs, id)
		}
		name := &ast.Ident{NamePos: pos, Name: fmt.Sprintf("%s=%d", init.Lhs[0].Name(), i)}
		funcs[init] = types.NewFunc(pos, c.types, name.Name, types.NewSignatureType(nil, nil, nil, nil, nil, false))
		p.info.Defs[name] = funcs[init]
		file.Decls = append(file.Decls, &ast.FuncDecl{Name: name, Type: &ast.FuncType{Func: pos, Params: &ast.FieldList{}},
			Body: &ast.BlockStmt{Lbrace: pos, List: []ast.Stmt{assign}, Rbrace: init.Rhs.End()}})
	}
	return file
}

// listSteps numbers the steps in the order in which Go runs them.
func (p *program) listSteps(prog *ssa.Program, initializers map[*types.Initializer]*types.Func) {
	p.steps, p.initializers = map[*decl][]Step{}, map[*types.Var]Step{}
	order := 0
	add := func(d *decl, fn *types.Func) Step {
		order++
		step := Step{prog.FuncValue(fn), order}
		p.steps[d] = append(p.steps[d], step)
		return step
	}
	for _, c := range p.order {
		for _, init := range c.initOrder {
			step := add(c.declAt(init.Rhs.Pos()), initializers[init])
			for _, v := range init.Lhs {
				p.initializers[v] = step
			}
		}
		for _, d := range c.decls {
			if fn, ok := d.node.(*ast.FuncDecl); ok && fn.Recv == nil && fn.Name.Name == "init" {
				add(d, p.info.Defs[fn.Name].(*types.Func))
			}
		}
	}
}

// mentionName is not an identifier, so it cannot clash with the user's names.
func mentionName(k *Kernel, instance int) string { return fmt.Sprintf("%s#%d", k.Name, instance) }

// mentionInstances adds a function that returns each instance of each generic
// kernel, since go/ssa builds only the instances that the source mentions.
func (p *program) mentionInstances(kernels []*Kernel) {
	root := p.checked[p.root]
	file := &ast.File{Name: ast.NewIdent(root.types.Name())}
	for _, k := range kernels {
		for i, args := range k.typeArgs {
			instance := &ast.IndexListExpr{X: ast.NewIdent(k.Name)}
			for j, arg := range args {
				name := fmt.Sprintf("%s#%d", mentionName(k, i), j)
				root.types.Scope().Insert(types.NewTypeName(token.NoPos, root.types, name, arg))
				instance.Indices = append(instance.Indices, ast.NewIdent(name))
			}
			result := &ast.Field{Type: &ast.InterfaceType{Methods: &ast.FieldList{}}}
			file.Decls = append(file.Decls, &ast.FuncDecl{
				Name: ast.NewIdent(mentionName(k, i)),
				Type: &ast.FuncType{Params: &ast.FieldList{}, Results: &ast.FieldList{List: []*ast.Field{result}}},
				Body: &ast.BlockStmt{List: []ast.Stmt{&ast.ReturnStmt{Results: []ast.Expr{instance}}}},
			})
		}
	}
	if len(file.Decls) > 0 {
		_ = root.checker.Files([]*ast.File{file}) // checkSignature has tried each instance
		root.files = append(root.files, file)
	}
}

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
	for _, c := range p.checked {
		info := *p.info
		info.InitOrder = c.initOrder
		prog.CreatePackage(c.types, c.files, &info, true)
	}
	prog.Build()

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

package frontend

import (
	_ "embed"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"sync"

	"golang.org/x/tools/go/ssa"
	"golang.org/x/tools/go/ssa/ssautil"
)

const supportPath = modulePath + "/internal/compiler/frontend/support"

//go:embed support/support.go
var supportSource string

// supportPackage is a program of its own; only Go's basic types cross into it.
var supportPackage = sync.OnceValue(func() *ssa.Package {
	fset := token.NewFileSet()
	file, err := parser.ParseFile(fset, "support.go", supportSource, parser.SkipObjectResolution)
	if err != nil {
		panic(err)
	}
	pkg, _, err := ssautil.BuildPackage(&types.Config{}, fset, types.NewPackage(supportPath, "support"), []*ast.File{file}, 0)
	if err != nil {
		panic(err)
	}
	return pkg
})

// support inlines a function of package support.
func (l *lowerer) support(name string, args ...value) value {
	return l.body(l.newFrame(supportPackage().Func(name)), args, nil)
}

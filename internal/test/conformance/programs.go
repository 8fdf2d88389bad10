package main

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/gouda-gpu/gouda/internal/compiler/frontend"
)

const programSuite = "programs of GOROOT/test"

// program is a file of GOROOT/test that must run to its end and print its .out file, if any.
type program struct {
	name, text, output string
	fset               *token.FileSet
	syntax             *ast.File
}

var runsPlainly = regexp.MustCompile(`\A// run\r?\n`)

func readPrograms(t toolchain, filter *regexp.Regexp) (programs []program, err error) {
	root := os.DirFS(t.goroot)
	err = fs.WalkDir(root, "test", func(name string, _ fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(name) != ".go" || !filter.MatchString(name) {
			return err
		}
		text, err := fs.ReadFile(root, name)
		if err != nil || !runsPlainly.Match(text) || strings.Contains(string(text), "\n//go:build") {
			return nil // a folder named like a file, or another kind of test
		}
		p := program{name: name, text: string(text), fset: token.NewFileSet()}
		if p.syntax, err = parser.ParseFile(p.fset, name, text, parser.SkipObjectResolution); err != nil {
			return err
		}
		output, _ := fs.ReadFile(root, strings.TrimSuffix(name, ".go")+".out") // most have none
		p.output = strings.ReplaceAll(string(output), "\r\n", "\n")
		programs = append(programs, p)
		return nil
	})
	return programs, err
}

// programCases runs the main function of each program as a kernel of one thread.
func programCases(t toolchain, filter *regexp.Regexp) ([]*testCase, error) {
	programs, err := readPrograms(t, filter)
	if err != nil {
		return nil, err
	}
	packages := make([]sources, len(programs))
	for i, p := range programs {
		packages[i] = p.asKernel()
	}
	loaded, err := t.load(packages)
	if err != nil {
		return nil, err
	}
	cases := make([]*testCase, len(programs))
	inParallel(len(programs), func(i int) {
		p := programs[i]
		cases[i] = &testCase{Suite: programSuite, Name: p.name, Output: p.output}
		if p.initializesByCall() {
			cases[i].Refused = "package-level variable"
			return
		}
		cases[i].compile(loaded[i], frontend.New(loaded[i]), "conformanceKernel", true)
	})
	return cases, nil
}

// asKernel adds a kernel that calls the program's init functions, renamed, and then main.
func (p program) asKernel() sources {
	text, calls := p.text, "main()"
	for i, decl := range slices.Backward(p.syntax.Decls) {
		if fn, ok := decl.(*ast.FuncDecl); ok && fn.Recv == nil && fn.Name.Name == "init" {
			at, prefix := p.fset.PositionFor(fn.Name.Pos(), false).Offset, fmt.Sprint("conformance", i)
			text, calls = text[:at]+prefix+text[at:], prefix+"init(); "+calls
		}
	}
	return sources{
		"program.go": text,
		"kernel.go":  "package main\n" + kernelImport + "//gouda:kernel\nfunc conformanceKernel(goudakernel.Thread) { " + calls + " }\n",
	}
}

// initializesByCall reports whether work may be done before main, where a kernel would skip it.
func (p program) initializesByCall() bool {
	for _, decl := range p.syntax.Decls {
		if vars, ok := decl.(*ast.GenDecl); ok && vars.Tok == token.VAR {
			for n := range ast.Preorder(vars) {
				if call, ok := n.(*ast.CallExpr); ok && !isBasicConversion(call) {
					return true
				}
			}
		}
	}
	return false
}

func isBasicConversion(call *ast.CallExpr) bool {
	_, ok := types.Universe.Lookup(types.ExprString(call.Fun)).(*types.TypeName)
	return ok
}

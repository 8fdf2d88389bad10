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

const (
	programSuite = "programs, unchanged"
	adaptedSuite = "programs, with their failure reports replaced by a plain panic"
)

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

// programCases tries each program as it is. Many are refused only for how they
// would report a failure, so the refused are tried again without that.
func programCases(t toolchain, filter *regexp.Regexp) ([]*testCase, error) {
	programs, err := readPrograms(t, filter)
	if err != nil {
		return nil, err
	}
	cases, err := compilePrograms(t, programs, false)
	if err != nil {
		return nil, err
	}
	var refused []program
	for i, c := range cases {
		if c.Refused != "" && len(programs[i].failureReports()) > 0 {
			refused = append(refused, programs[i])
		}
	}
	adapted, err := compilePrograms(t, refused, true)
	return append(cases, adapted...), err
}

func compilePrograms(t toolchain, programs []program, adapt bool) ([]*testCase, error) {
	packages := make([]sources, len(programs))
	for i, p := range programs {
		packages[i] = p.asKernel(adapt)
	}
	loaded, err := t.load(packages)
	if err != nil {
		return nil, err
	}
	cases := make([]*testCase, len(programs))
	inParallel(len(programs), func(i int) {
		p := programs[i]
		cases[i] = &testCase{Suite: programSuite, Name: p.name, Output: p.output}
		if adapt {
			cases[i].Suite = adaptedSuite
		}
		if p.initializesByCall() {
			cases[i].Refused = "package-level variable"
			return
		}
		cases[i].compile(loaded[i], frontend.New(loaded[i]), "conformanceKernel", true)
	})
	return cases, nil
}

// edit replaces the source from one position up to another.
type edit struct {
	from, to token.Pos
	text     string
}

func (p program) asKernel(adapt bool) sources {
	var edits []edit
	var calls string
	for _, decl := range p.syntax.Decls {
		if fn, ok := decl.(*ast.FuncDecl); ok && fn.Recv == nil && fn.Name.Name == "init" {
			name := fmt.Sprint("conformanceInit", len(edits))
			edits, calls = append(edits, edit{fn.Name.Pos(), fn.Name.End(), name}), calls+name+"(); "
		}
	}
	if adapt {
		edits = append(edits, p.failureReports()...)
	}
	slices.SortFunc(edits, func(a, b edit) int { return int(b.from - a.from) })
	text, file := p.text, p.fset.File(p.syntax.Pos())
	for _, e := range edits {
		text = text[:file.Offset(e.from)] + e.text + text[file.Offset(e.to):]
	}
	return sources{"program.go": text, "kernel.go": "package main\n" + kernelImport + `
//gouda:kernel strict
func conformanceKernel(goudakernel.Thread) { ` + calls + `main() }

func conformanceMessage(...interface{}) string { return "failed" }
func conformanceFail(...interface{})           { panic("failed") }
`}
}

var (
	formats = regexp.MustCompile(`^(fmt\.(Sprint|Errorf)|errors\.New)`)
	prints  = regexp.MustCompile(`^(fmt\.Print|log\.)`)
)

// failureReports returns the edits that take fmt, log, os.Exit and computed
// panic values out of the program, where they can only mean that it failed.
func (p program) failureReports() (edits []edit) {
	for n := range ast.Preorder(p.syntax) {
		call, ok := n.(*ast.CallExpr)
		if !ok || len(call.Args) == 0 {
			continue
		}
		name, arg := types.ExprString(call.Fun), call.Args[0]
		literal, _ := arg.(*ast.BasicLit)
		inner, _ := arg.(*ast.CallExpr)
		switch {
		case prints.MatchString(name) && p.output == "", name == "os.Exit" && literal != nil && literal.Value != "0":
			edits = append(edits, edit{call.Fun.Pos(), call.Fun.End(), "conformanceFail"})
		case name != "panic" || literal != nil && literal.Kind == token.STRING:
		case inner != nil && formats.MatchString(types.ExprString(inner.Fun)):
			edits = append(edits, edit{inner.Fun.Pos(), inner.Fun.End(), "conformanceMessage"})
		default:
			edits = append(edits, edit{arg.Pos(), arg.Pos(), "conformanceMessage("}, edit{arg.End(), arg.End(), ")"})
		}
	}
	return edits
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

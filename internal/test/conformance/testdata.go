package main

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/gouda-gpu/gouda/internal/compiler/frontend"
	"github.com/gouda-gpu/gouda/internal/compiler/load"
)

const testFunctionSuite = "test functions of cmd/compile"

// testingStandIn replaces package testing. A failure prints, which no passing test does.
const testingStandIn = `package testing

type T struct{}

func (*T) Helper()                        {}
func (*T) Log(...any)                     {}
func (*T) Logf(string, ...any)            {}
func (*T) Fail()                          { println("Fail") }
func (*T) Error(...any)                   { println("Error") }
func (*T) Errorf(format string, _ ...any) { println(format) }
func (*T) Fatal(...any)                   { panic("Fatal") }
func (*T) Fatalf(format string, _ ...any) { println(format); panic("Fatalf") }
`

// fmtStandIn replaces package fmt, with which these tests only describe failures.
const fmtStandIn = `package fmt

func Printf(format string, _ ...any)         { println(format) }
func Println(...any)                         { println("Println") }
func Sprintln(...any) string                 { return "Sprintln" }
func Sprintf(format string, _ ...any) string { return format }
`

// testFile is a file of the compiler's tests of generated code.
type testFile struct {
	name, text string
	syntax     *ast.File
}

func readTestFiles(t toolchain, filter *regexp.Regexp) (files []testFile, err error) {
	paths, err := filepath.Glob(filepath.Join(t.goroot, "src/cmd/compile/internal/test/testdata/*_test.go"))
	if err != nil {
		return nil, err
	}
	for _, path := range paths {
		f := testFile{name: "testdata/" + filepath.Base(path)}
		if !filter.MatchString(f.name) {
			continue
		}
		text, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		if f.syntax, err = parser.ParseFile(token.NewFileSet(), path, text, parser.SkipObjectResolution); err != nil {
			return nil, err
		}
		f.text = string(text)
		files = append(files, f)
	}
	return files, nil
}

func (f testFile) functions(yield func(*ast.FuncDecl) bool) {
	for _, decl := range f.syntax.Decls {
		if fn, ok := decl.(*ast.FuncDecl); ok && fn.Recv == nil && fn.Type.TypeParams == nil && !yield(fn) {
			return
		}
	}
}

// typeNames lists the type of each parameter or result.
func typeNames(fields *ast.FieldList) (names []string) {
	if fields == nil {
		return nil
	}
	for _, field := range fields.List {
		for range max(len(field.Names), 1) {
			names = append(names, types.ExprString(field.Type))
		}
	}
	return names
}

// testFunctionCases runs each function that takes only a *testing.T, with the inputs and answers that it holds.
func testFunctionCases(t toolchain, filter *regexp.Regexp) ([]*testCase, error) {
	files, err := readTestFiles(t, filter)
	if err != nil {
		return nil, err
	}
	const virtual = `"` + load.Module + "/" + virtualDir
	standIns := strings.NewReplacer(`"testing"`, virtual+`/testing"`, `"fmt"`, virtual+`/fmt"`)
	var packages []sources
	var cases []*testCase
	var homes []int
	for i, f := range files {
		kernels := "package main\n" + kernelImport + standIns.Replace(`import "testing"`) + "\n"
		for fn := range f.functions {
			if strings.Join(typeNames(fn.Type.Params), ",") == "*testing.T" {
				kernels += fmt.Sprintf("//gouda:kernel\nfunc conformance%d(goudakernel.Thread) { %s(new(testing.T)) }\n", len(cases), fn.Name)
				cases, homes = append(cases, &testCase{Suite: testFunctionSuite, Name: f.name + ":" + fn.Name.Name}), append(homes, i)
			}
		}
		packages = append(packages, sources{"tests.go": standIns.Replace(f.text), "kernels.go": kernels})
	}
	loaded, err := t.load(packages)
	if err != nil {
		return nil, err
	}
	inParallel(len(cases), func(i int) {
		pkg := loaded[homes[i]]
		cases[i].compile(pkg, frontend.New(pkg), fmt.Sprint("conformance", i), true)
	})
	return cases, nil
}

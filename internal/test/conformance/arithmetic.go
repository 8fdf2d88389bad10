package main

import (
	"bytes"
	"encoding/gob"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/gouda-gpu/gouda/internal/compiler/frontend"
)

// The compiler's tests mostly call a function with constants, which a compiler
// that inlines everything folds away. This suite gives each function of numbers
// its arguments from a buffer, and compares with the same function built by gc.
const arithmeticSuite = "arithmetic, comparison and floating-point functions of cmd/compile"

var arithmeticFiles = regexp.MustCompile(`/(arith|cmp|fp|divbyzero|sqrt)\w*_test\.go$`)

// functionsPerKernel trades the cost of loading a module against that of compiling a large one.
const functionsPerKernel = 48

// function is a function of numbers, with calls of it and what gc made of them.
type function struct {
	Name    string
	Args    [][]uint64 // the words of each call
	Results [][]uint64 // likewise
	Panics  []string   // likewise; "" if it returned

	params, results []string
}

func arithmeticCases(t toolchain, filter *regexp.Regexp) (cases []*testCase, err error) {
	files, err := readTestFiles(t, filter)
	if err != nil {
		return nil, err
	}
	for _, f := range files {
		if !arithmeticFiles.MatchString(f.name) {
			continue
		}
		more, err := f.arithmeticCases(t)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", f.name, err)
		}
		cases = append(cases, more...)
	}
	return cases, nil
}

func (f testFile) arithmeticCases(t toolchain) (cases []*testCase, err error) {
	var candidates, accepted []function
	literals := literalsOf(f.syntax)
	for decl := range f.functions {
		fn := function{Name: decl.Name.Name, params: typeNames(decl.Type.Params), results: typeNames(decl.Type.Results)}
		if len(fn.results) > 0 && allNumbers(fn.params) && allNumbers(fn.results) {
			fn.Args = argumentsFor(fn.params, literals, convertsToInteger(decl))
			candidates = append(candidates, fn)
		}
	}
	alone, err := f.compileGroups(t, candidates, 1, false)
	if err != nil {
		return nil, err
	}
	for i, c := range alone {
		if c.Refused == "" {
			accepted = append(accepted, candidates[i])
		} else {
			c.Name, c.Calls = f.name+":"+candidates[i].Name, nil
			cases = append(cases, c)
		}
	}
	if err := f.runWithGo(accepted); err != nil {
		return nil, err
	}
	groups, err := f.compileGroups(t, accepted, functionsPerKernel, true)
	return append(cases, groups...), err
}

// compileGroups makes a kernel of each size functions.
func (f testFile) compileGroups(t toolchain, functions []function, size int, build bool) (cases []*testCase, err error) {
	if len(functions) == 0 {
		return nil, nil
	}
	var kernels strings.Builder
	kernels.WriteString("package main\n" + kernelImport)
	for group := range slices.Chunk(functions, size) {
		fmt.Fprintf(&kernels, `
//gouda:kernel strict
func conformance%d(t goudakernel.Thread, which []int32, args, results []uint64) {
	for i := range t.Range(len(which)) {
		in, out := args[i*%d:], results[i*%d:]
		switch which[i] {
`, len(cases), callWords, callWords)
		for i, fn := range group {
			fmt.Fprintf(&kernels, "case %d: call_%s(in, out)\n", i, fn.Name)
		}
		kernels.WriteString("}}}\n")
		cases = append(cases, &testCase{Suite: arithmeticSuite, Name: f.name, Calls: group})
	}
	loaded, err := t.load([]sources{{"tests.go": f.text, "calls.go": callers(functions), "kernels.go": kernels.String()}})
	if err != nil {
		return nil, err
	}
	front := frontend.New(loaded[0])
	inParallel(len(cases), func(i int) { cases[i].compile(loaded[0], front, fmt.Sprint("conformance", i), build) })
	return cases, nil
}

// reference is the program that makes the calls as ordinary Go.
const reference = `package main

import (
	"encoding/gob"
	"fmt"
	"os"
	"strings"
)

func main() {
	var functions []struct {
		Name          string
		Args, Results [][]uint64
		Panics        []string
	}
	if err := gob.NewDecoder(os.Stdin).Decode(&functions); err != nil {
		panic(err)
	}
	for i := range functions {
		fn := &functions[i]
		fn.Panics = make([]string, len(fn.Args))
		for j, in := range fn.Args {
			func() {
				defer func() {
					if p := recover(); p != nil {
						fn.Panics[j] = strings.TrimPrefix(fmt.Sprint(p), "runtime error: ")
					}
				}()
				fn.Results = append(fn.Results, make([]uint64, conformanceCallers[i].words))
				conformanceCallers[i].call(in, fn.Results[j])
			}()
		}
	}
	if err := gob.NewEncoder(os.Stdout).Encode(functions); err != nil {
		panic(err)
	}
}

var conformanceCallers = []struct {
	call  func(in, out []uint64)
	words int
}{
`

// runWithGo fills in the functions' results and panics.
func (f testFile) runWithGo(functions []function) (err error) {
	if len(functions) == 0 {
		return nil
	}
	dir, err := os.MkdirTemp("", "conformance")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	var table strings.Builder
	for _, fn := range functions {
		fmt.Fprintf(&table, "{call_%s, %d},\n", fn.Name, wordsOf(fn.results))
	}
	// -d=fmahash=n stops gc from fusing, which a strict kernel does not do either.
	cmd := exec.Command("go", "run", "-gcflags=-l -d=fmahash=n")
	for name, text := range (sources{"tests.go": f.text, "calls.go": callers(functions), "main.go": reference + table.String() + "}\n"}) {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			return err
		}
	}
	var in, out, complaints bytes.Buffer
	if err := gob.NewEncoder(&in).Encode(functions); err != nil {
		return err
	}
	cmd.Args = append(cmd.Args, "tests.go", "calls.go", "main.go")
	cmd.Dir, cmd.Stdin, cmd.Stdout, cmd.Stderr = dir, &in, &out, &complaints
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("go run: %w\n%s", err, &complaints)
	}
	var done []function
	if err := gob.NewDecoder(&out).Decode(&done); err != nil {
		return err
	}
	for i, fn := range done {
		functions[i].Results, functions[i].Panics = fn.Results, fn.Panics
	}
	return nil
}

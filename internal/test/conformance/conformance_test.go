package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/gouda-gpu/gouda/internal/test/kernelrun"
	"github.com/gouda-gpu/gouda/internal/test/testenv"
)

var interpreter = engine{"the PTX interpreter", kernelrun.Simulate, 0}

// fakeRoot returns a toolchain whose GOROOT holds only the given files.
func fakeRoot(t *testing.T, files sources) toolchain {
	testenv.Go(t)
	tools := toolchain{goroot: t.TempDir(), module: testenv.Root(t)}
	for name, text := range files {
		path := filepath.Join(tools.goroot, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o750); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return tools
}

func wantReport(t *testing.T, cases []*testCase, lines ...string) {
	t.Helper()
	var out strings.Builder
	if err := report(&out, interpreter.name, interpreter.judgeAll(cases), false); err == nil {
		t.Error("wrong cases gave no error")
	}
	for _, line := range lines {
		if !strings.Contains(out.String(), line) {
			t.Errorf("no %q in:\n%s", line, &out)
		}
	}
}

func TestProgramsAreJudged(t *testing.T) {
	const head = "// run\n\npackage main\n"
	cases, err := programCases(fakeRoot(t, sources{
		"test/good.go":     head + `func init() { print("a") }; func init() { print("b") }; func main() { println(1) }`,
		"test/good.out":    "ab1\n",
		"test/noisy.go":    head + `func main() { println("BUG") }`,
		"test/panics.go":   head + `func main() { panic("no") }`,
		"test/maps.go":     head + `func main() { _ = map[int]int{1: 2} }`,
		"test/early.go":    head + `var _ = f(); func f() int { panic("no") }; func main() {}`,
		"test/compiles.go": "// compile\n\npackage p\n",
	}), regexp.MustCompile(""))
	if err != nil {
		t.Fatal(err)
	}
	wantReport(t, cases, "1 passed, 2 refused, 2 wrong", "WRONG test/noisy.go", "WRONG test/panics.go", "1 refused: maps")
}

func TestFunctionsAreComparedWithGc(t *testing.T) {
	tools := fakeRoot(t, sources{"src/cmd/compile/internal/test/testdata/arith_test.go": `package main
import "testing"
func quotient(a, b int8) int8 { return a / b }
func scaled(z complex64, x float32) (complex64, bool) { return z * complex(x, 0), x < 0 }
func TestRight(t *testing.T) { if quotient(6, 3) != 2 { t.Errorf("bad") } }
func TestMistaken(t *testing.T) { if quotient(6, 3) != 3 { t.Errorf("bad") } }
`})
	tests, err := testFunctionCases(tools, regexp.MustCompile(""))
	if err != nil {
		t.Fatal(err)
	}
	wantReport(t, tests, "1 passed, 0 refused, 1 wrong", "TestMistaken")

	cases, err := arithmeticCases(tools, regexp.MustCompile(""))
	if err != nil {
		t.Fatal(err)
	}
	bundle := filepath.Join(t.TempDir(), "cases")
	cases[0].Calls[1].Results[7][0]++
	if err := saveCases(bundle, cases); err != nil {
		t.Fatal(err)
	}
	if cases, err = loadCases(bundle); err != nil {
		t.Fatal(err)
	}
	wantReport(t, cases, "1 passed, 0 refused, 1 wrong", "WRONG testdata/arith_test.go:scaled")
}

// The whole of GOROOT takes a minute; these are the oldest and broadest of its programs.
func TestSomeOfGosOwnPrograms(t *testing.T) {
	testenv.Go(t)
	testenv.Root(t)
	tools, err := findToolchain()
	if err != nil {
		t.Fatal(err)
	}
	if _, err := os.Stat(filepath.Join(tools.goroot, "test")); err != nil {
		t.Skip("this installation of Go has no test folder")
	}
	var out strings.Builder
	if err := run(&out, options{run: `^test/ken/`}); err != nil || !regexp.MustCompile(`: \d\d+ passed`).MatchString(out.String()) {
		t.Errorf("%v\n%s", err, &out)
	}
}

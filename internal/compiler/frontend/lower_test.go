package frontend_test

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/gouda-gpu/gouda/internal/compiler/frontend"
	"github.com/gouda-gpu/gouda/internal/compiler/ir"
	"github.com/gouda-gpu/gouda/internal/compiler/load"
	"github.com/gouda-gpu/gouda/internal/test/testenv"
)

func loadPackage(t *testing.T, pattern string, part load.Part) *load.Package {
	t.Helper()
	testenv.Go(t)
	testenv.Root(t)
	pkgs, err := load.Packages(load.Config{Tests: part != load.Main}, pattern)
	if err != nil {
		t.Fatal(err)
	}
	pkg := pkgs[slices.IndexFunc(pkgs, func(p *load.Package) bool { return p.Part == part })]
	if len(pkg.Errors) > 0 {
		t.Fatal(pkg.Errors)
	}
	return pkg
}

func TestRefusals(t *testing.T) {
	pkg := loadPackage(t, "./testdata/refused", load.Main)
	source, err := os.ReadFile("testdata/refused/refused.go")
	if err != nil {
		t.Fatal(err)
	}
	wanted := map[int][]*regexp.Regexp{}
	for i, line := range strings.Split(string(source), "\n") {
		_, patterns, _ := strings.Cut(line, "// want ")
		for _, quoted := range regexp.MustCompile("`([^`]*)`").FindAllStringSubmatch(patterns, -1) {
			wanted[i+1] = append(wanted[i+1], regexp.MustCompile(quoted[1]))
		}
	}
	compiler := frontend.New(pkg)
	for _, k := range pkg.Kernels {
		f, refusals := compiler.Lower(k.Instances[0], frontend.Options{})
		if (f == nil) != (len(refusals) > 0) {
			t.Errorf("%s: a function and %d refusals", k.Name, len(refusals))
		}
		for _, r := range refusals {
			line := r.Pos.Line
			at := slices.IndexFunc(wanted[line], func(pattern *regexp.Regexp) bool { return pattern.MatchString(r.Error()) })
			if at < 0 || !strings.HasSuffix(r.Pos.Filename, "refused.go") {
				t.Errorf("unexpected: %v", r)
				continue
			}
			wanted[line] = slices.Delete(wanted[line], at, at+1)
		}
	}
	for line, patterns := range wanted {
		for _, pattern := range patterns {
			t.Errorf("refused.go:%d: no refusal matches %q", line, pattern)
		}
	}
}

var ownTests *load.Package

// lowerAll lowers the kernels of this package's tests that have the given names.
func lowerAll(t *testing.T, names ...string) map[string]*ir.Func {
	if ownTests == nil {
		ownTests = loadPackage(t, ".", load.ExternalTest)
	}
	pkg, funcs := ownTests, map[string]*ir.Func{}
	for _, k := range pkg.Kernels {
		if slices.Contains(names, k.Name) {
			f, refusals := frontend.New(pkg).Lower(k.Instances[0], frontend.Options{})
			if f == nil {
				t.Fatal(refusals)
			}
			funcs[k.Name] = f
		}
	}
	if len(funcs) != len(names) {
		t.Fatalf("found %d of the kernels %v", len(funcs), names)
	}
	return funcs
}

func TestIteratorsAndCapturedVariablesCostNothing(t *testing.T) {
	counts := map[ir.Op]int{}
	f := lowerAll(t, "iterators")["iterators"]
	for v := range f.Values {
		counts[v.Op]++
	}
	// The one check and the one store are those of traces[n].
	if counts[ir.OpAlloca]+counts[ir.OpLoad] > 0 || counts[ir.OpCheck] > 1 || counts[ir.OpStore] != 1 {
		t.Errorf("state is left in memory or checked:\n%v", f)
	}
}

func TestLoweringIsDeterministic(t *testing.T) {
	names := []string{"closures", "interfaces", "largeValues", "tablesAndStrings", "panics"}
	first := lowerAll(t, names...)
	ownTests = nil // so that loading is repeated too
	second := lowerAll(t, names...)
	for _, name := range names {
		if first[name].String() != second[name].String() {
			t.Errorf("%s differs from one run to the next", name)
		}
	}
}

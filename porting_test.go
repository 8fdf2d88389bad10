package gouda

import (
	"go/types"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/tools/go/packages"

	"github.com/gouda-gpu/gouda/internal/testenv"
)

// exists reports whether code is a predeclared name, pkg.Name or pkg.Type.Member.
func exists(scopes map[string]*types.Scope, code string) bool {
	parts := strings.Split(code, ".")
	if len(parts) == 1 {
		return types.Universe.Lookup(code) != nil
	}
	if scopes[parts[0]] == nil {
		return false
	}
	obj := scopes[parts[0]].Lookup(parts[1])
	for _, member := range parts[2:] {
		if obj != nil {
			obj, _, _ = types.LookupFieldOrMethod(obj.Type(), true, nil, member)
		}
	}
	return obj != nil && obj.Exported()
}

// In the porting tables, all code after the first column is Go.
func TestPortingTablesNameWhatExists(t *testing.T) {
	testenv.Go(t)
	root := testenv.Root(t)
	pkgs, err := packages.Load(&packages.Config{Mode: packages.NeedName | packages.NeedTypes, Dir: root},
		"./array", "./blas", "./compat/...", "./cuda", "./driver", "./gl", "./kernel/...", "./nccl", "./nvrtc", "./rand", "./sparse",
		"math", "math/bits")
	if err != nil {
		t.Fatal(err)
	}
	scopes := map[string]*types.Scope{}
	for _, p := range pkgs {
		if len(p.Errors) > 0 {
			t.Error(p.Errors)
		}
		scopes[p.Name] = p.Types.Scope()
	}
	for _, code := range []string{"Open", "cuda.Shut", "cuda.Stream.Wait", "nowhere.Open"} {
		if exists(scopes, code) {
			t.Errorf("%s was taken for a name that exists", code)
		}
	}

	page, err := os.ReadFile(filepath.Join(root, "docs", "porting.md"))
	if err != nil {
		t.Fatal(err)
	}
	checked := 0
	for i, line := range strings.Split(string(page), "\n") {
		row, isRow := strings.CutPrefix(line, "|")
		_, rest, _ := strings.Cut(row, "|")
		for j, code := range strings.Split(rest, "`") {
			if !isRow || j%2 == 0 || strings.HasPrefix(code, "//gouda:kernel") {
				continue
			}
			if checked++; !exists(scopes, code) {
				t.Errorf("docs/porting.md:%d: there is no %s", i+1, code)
			}
		}
	}
	if checked == 0 {
		t.Error("found no names to check")
	}
}

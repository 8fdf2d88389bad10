package opt_test

import (
	"flag"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/gouda-gpu/gouda/internal/abi"
	"github.com/gouda-gpu/gouda/internal/compiler/frontend"
	"github.com/gouda-gpu/gouda/internal/compiler/ir"
	"github.com/gouda-gpu/gouda/internal/compiler/opt"
	"github.com/gouda-gpu/gouda/internal/test/kerneltest"
)

var update = flag.Bool("update", false, `rewrite each golden file's "after", and make a missing "before" from its Go`)

// simplify has golden files too, though it is not in the list of passes.
const simplify = "simplify"

// A golden file shows one pass at work. docs/ir.md describes it.
type golden struct {
	*txtar.Archive
	pass     string
	level    opt.Level
	combined bool
	covered  bool     // the launcher chooses its grid
	needs    []string // passes whose findings this one uses
}

func passOf(file string) string {
	pass, _, _ := strings.Cut(filepath.Base(file), ".")
	return pass
}

func goldenFiles(t *testing.T) []string {
	files, err := filepath.Glob("testdata/*.txt")
	if err != nil {
		t.Fatal(err)
	}
	return files
}

func TestEachPassHasAGoldenFile(t *testing.T) {
	files := goldenFiles(t)
	for _, pass := range append(opt.PassNames(), simplify) {
		if !slices.ContainsFunc(files, func(file string) bool { return passOf(file) == pass }) {
			t.Errorf("there is no testdata/%s.txt; docs/ir.md says how to write one", pass)
		}
	}
}

func TestGoldenFiles(t *testing.T) {
	for _, file := range goldenFiles(t) {
		t.Run(strings.TrimSuffix(filepath.Base(file), ".txt"), func(t *testing.T) {
			g := readGolden(t, file)
			if g.section("before") == "" && *update {
				g.setSection("before", g.compileGo(t))
			}
			got := g.run(t)
			if *update {
				g.setSection("after", got)
				if err := os.WriteFile(file, txtar.Format(g.Archive), 0o600); err != nil {
					t.Fatal(err)
				}
			} else if got != g.section("after") {
				t.Errorf("%s has another \"after\"; if this is right, run the test with -update:\n%s", file, got)
			}
		})
	}
}

func readGolden(t *testing.T, file string) *golden {
	archive, err := txtar.ParseFile(file)
	if err != nil {
		t.Fatal(err)
	}
	g := &golden{Archive: archive, pass: passOf(file), level: opt.General}
	if len(archive.Comment) == 0 {
		t.Error("the file must begin by saying what it shows")
	}
	mustExist := func(pass string) {
		if !slices.Contains(opt.PassNames(), pass) {
			t.Fatalf("there is no pass %s", pass)
		}
	}
	if g.pass != simplify {
		mustExist(g.pass)
		g.level = max(g.level, opt.FirstLevel(g.pass))
	}
	for line := range strings.Lines(g.section("setup")) {
		switch key, value, _ := strings.Cut(strings.TrimSpace(line), " "); key {
		case "needs":
			mustExist(value)
			g.needs = append(g.needs, value)
		case "combined":
			g.combined = true
		case "covered":
			g.covered = true
		case "level":
			for g.level = opt.Plain; g.level.String() != value; g.level++ {
				if g.level == opt.Wide {
					t.Fatalf("there is no level %s", value)
				}
			}
		default:
			t.Fatalf("unknown setting %q", line)
		}
	}
	return g
}

func (g *golden) section(name string) string {
	for _, f := range g.Files {
		if f.Name == name {
			return string(f.Data)
		}
	}
	return ""
}

func (g *golden) setSection(name, text string) {
	g.Files = slices.DeleteFunc(g.Files, func(f txtar.File) bool { return f.Name == name })
	g.Files = append(g.Files, txtar.File{Name: name, Data: []byte(text)})
}

// compileGo returns the IR that the pipeline would hand the pass, without positions.
func (g *golden) compileGo(t *testing.T) string {
	const header = "package main\n\nimport \"github.com/gouda-gpu/gouda/kernel\"\n\n"
	pkg, err := kerneltest.LoadFiles(t, map[string]string{"k.go": header + g.section("go")})
	if err != nil {
		t.Fatal(err)
	}
	if len(pkg.Kernels) != 1 {
		t.Fatalf("the Go must have one kernel: %v", pkg.Errors)
	}
	k := pkg.Kernels[0]
	f, refusals := frontend.New(pkg).Lower(k.Instances[0], frontend.OptionsOf(k, ""))
	if f == nil {
		t.Fatal(refusals)
	}
	opt.NewVariant(f, g.level).RunUpTo(g.pass)
	for v := range f.Values {
		if v.Pos = nil; v.Site != nil {
			v.Site.File, v.Site.Line = "", 0
		}
	}
	renumber(f, 0, 0)
	return f.String()
}

// run returns what the pass makes of "before".
func (g *golden) run(t *testing.T) string {
	f, err := ir.Parse(g.section("before"))
	if err != nil {
		t.Fatalf("before: %v", err)
	}
	values, blocks := f.NumValues(), f.NumBlocks()
	v := opt.NewVariant(f, g.level)
	if v.Combined = g.combined; g.covered {
		v.Cover = []abi.Expr{}
	}
	for _, pass := range g.needs {
		v.Run(pass)
	}
	before, guards := v.Dump(), len(v.Guards)
	if g.pass == simplify {
		opt.Simplify(f)
	} else {
		v.Run(g.pass)
	}
	if err := v.Verify(); err != nil {
		t.Fatalf("%v\n%v", err, f)
	}
	if v.Dump() == before {
		t.Error("the pass changed nothing")
	}
	v.Guards = v.Guards[guards:]
	renumber(f, values, blocks)
	return v.Dump()
}

// renumber numbers the values and blocks from these on in the order that they
// are printed, so that the text does not depend on what a pass made and threw away.
func renumber(f *ir.Func, values, blocks int) {
	nextValue, nextBlock := values, blocks
	for _, b := range f.Blocks {
		if b.ID >= blocks {
			b.ID, nextBlock = nextBlock, nextBlock+1
		}
		for _, v := range b.Values {
			if v.ID >= values && v.Type != ir.Void {
				v.ID, nextValue = nextValue, nextValue+1
			}
		}
	}
}

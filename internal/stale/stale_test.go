package stale

import (
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"strings"
	"testing"
	"time"

	"github.com/gouda-gpu/gouda/internal/abi"
	"github.com/gouda-gpu/gouda/internal/abi/fingerprint"
)

// tree writes files into a new folder, and returns that with a program built from its part "app".
func tree(t *testing.T, files map[string]string, deps ...*debug.Module) (string, *program) {
	t.Helper()
	root := t.TempDir()
	for name, value := range map[string]string{"GOMODCACHE": filepath.Join(root, "cache"), "GOWORK": "", "GOFLAGS": "", "GOENV": "off"} {
		t.Setenv(name, value)
	}
	for name, text := range files {
		path := filepath.Join(root, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	return root, &program{
		built: time.Now().Add(time.Hour), starts: []string{filepath.Join(root, "app", "cmd")}, folders: map[scope]*folder{},
		info: debug.BuildInfo{Main: debug.Module{Path: "example.com/app"}, Deps: deps},
	}
}

func TestPackagesAreFoundWhereTheBuildTookThem(t *testing.T) {
	const app, dep = "module \"example.com/app\" // quoted\n", "example.com/Dep"
	const requires = app + "require (\n\t" + dep + " v1.9.0 // indirect\n)\n"
	for _, c := range []struct {
		what, want string
		files      map[string]string
		deps       []*debug.Module
	}{
		{"the cache", "cache/example.com/!dep@v1.2.0", map[string]string{"app/go.mod": requires}, []*debug.Module{{Path: dep, Version: "v1.2.0", Sum: "h1:"}}},
		{"a fork", "cache/example.com/fork@v0.1.0", nil, []*debug.Module{{Path: dep, Replace: &debug.Module{Path: "example.com/fork", Version: "v0.1.0"}}}},
		{"a folder", "local", map[string]string{"app/go.mod": app}, []*debug.Module{{Path: dep, Replace: &debug.Module{Path: "../local", Version: "(devel)"}}}},
		{"vendor", "app/vendor/" + dep, map[string]string{"app/go.mod": app, "app/vendor/modules.txt": ""}, []*debug.Module{{Path: dep, Version: "v1.2.0"}}},
		{"a folder, past vendor", "local", map[string]string{"app/go.mod": app, "app/vendor/modules.txt": ""},
			[]*debug.Module{{Path: dep, Replace: &debug.Module{Path: "../local", Version: "(devel)"}}, {Path: "other", Version: "v1.0.0", Sum: "h1:"}}},
		{"a workspace", "my dep", map[string]string{"app/go.mod": requires, "go.work": "use (\n./app\n\"./my dep\"\n)\n", "my dep/go.mod": "module " + dep}, nil},
		{"a test's cache", "cache/example.com/!dep@v1.9.0", map[string]string{"app/go.mod": requires + "replace " + dep + " v1.0.0 => ../old\n"}, nil},
		{"a test's folder", "local", map[string]string{"app/go.mod": requires + "replace " + dep + " => ../local\r\n"}, nil},
		{"the later of a workspace's versions", "cache/example.com/!dep@v1.10.0-rc.1", map[string]string{
			"app/go.mod": requires, "go.work": "use ./app\nuse ./other\n", "other/go.mod": "module other\nrequire " + dep + " v1.10.0-rc.1\n"}, nil},
	} {
		t.Run(c.what, func(t *testing.T) {
			files := map[string]string{c.want + "/sub/sub.go": ""}
			for name, text := range c.files {
				files[name] = text
			}
			root, p := tree(t, files, c.deps...)
			if got, want := p.locate(&Kernel{}, dep+"/sub"), filepath.Join(root, c.want, "sub"); got != want {
				t.Errorf("got %q, want %q", got, want)
			}
		})
	}
}

const first, second = "func a() {\n\tone()\n}\n", "func b() {\n\ttwo()\n}\n"

// compiled returns a kernel of a program built with -trimpath, that reached a and b in k.go.
func compiled() *Kernel {
	then := fingerprint.NewPackage("app", []*fingerprint.File{fingerprint.Scan("k.go", []byte("package app\n"+first+second))}, false)
	source, row := abi.Source{Package: "example.com/app", Name: "app", Files: []string{"k.go"}}, abi.File{Name: "k.go"}
	for _, name := range []string{"a", "b"} {
		d := then.Find(name)[0]
		source.Reached = append(source.Reached, abi.Name{Name: name, Hashes: []string{d.Hash(nil)}})
		row.Declarations = append(row.Declarations, abi.Listed{Key: d.Hash(nil), Lines: d.Lines()})
	}
	return &Kernel{Package: source.Package, Folder: source.Package, Sources: []abi.Source{source}, Generated: "this version", Table: abi.Table{row}}
}

func TestPositionsFollowTheirDeclarations(t *testing.T) {
	_, p := tree(t, map[string]string{
		"app/go.mod": "module example.com/app", "app/gouda_gen_ptx.go": "this version",
		"app/k.go": "package app\n" + strings.Replace(first, "\tone", "\t// why\n\n\tone", 1), "app/new.go": "package app\n" + second,
	})
	moved, err := p.check(compiled())
	if a, b := moved[abi.Position{File: "k.go", Line: 3}], moved[abi.Position{File: "k.go", Line: 6}]; err != nil ||
		a != (abi.Position{File: "k.go", Line: 5}) || b != (abi.Position{File: "new.go", Line: 3}) {
		t.Errorf("got %v, %v", moved, err)
	}
}

func TestOnlyTheProgramsOwnSourceMakesItStale(t *testing.T) {
	for generated, want := range map[string]string{"this version": "b is gone from package example.com/app; run go generate", "another checkout": ""} {
		_, p := tree(t, map[string]string{"app/go.mod": "module example.com/app", "app/gouda_gen_ptx.go": generated, "app/k.go": "package app\n" + first})
		if _, err := p.check(compiled()); (err == nil) != (want == "") || err != nil && err.Error() != want {
			t.Errorf("beside the files of %s: got %v, want %q", generated, err, want)
		}
	}
}

func TestACopyOfAPackageIsComparedWithItsOwnSource(t *testing.T) {
	defer func(old string) { startFolder = old }(startFolder)
	for _, original := range []string{"example.com/app", "example.com/renamed", "github.com/gouda-gpu/gouda/examples/saxpy"} {
		root, p := tree(t, map[string]string{
			"app/go.mod": "module example.com/app", "app/gouda_gen_ptx.go": "this version", "app/k.go": "package app\n" + first + second,
			"app/copy/gouda_gen_ptx.go": "this version", "app/copy/k.go": "package app\n" + first,
		})
		startFolder = filepath.Join(root, "app/copy")
		for _, folder := range []string{startFolder, ".", "example.com/app/copy", "example.com/app@v1.0.0/copy"} {
			k := compiled()
			k.Package, k.Sources[0].Package, k.Folder = original, original, filepath.FromSlash(folder)
			if _, err := p.check(k); err == nil {
				t.Errorf("an edit in %s, a copy of %s, went unnoticed", folder, original)
			}
		}
	}
}

func TestGoudasOwnFolderIsKnown(t *testing.T) {
	_, file, _, _ := runtime.Caller(0)
	if k := (Kernel{Package: "github.com/gouda-gpu/gouda/array", Folder: filepath.Join(file, "../../../array")}); !k.isInGouda() {
		t.Errorf("%s is taken for a copy", k.Folder)
	}
}

package main

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gouda-gpu/gouda/internal/compiler/load"
	"github.com/gouda-gpu/gouda/internal/test/testenv"
)

// A module is a user's module in a temporary folder. It takes gouda from this
// source tree, and the rest from the module cache.
type module struct {
	t   *testing.T
	dir string
}

// newModule writes files, in which GOUDA stands for gouda's import path.
func newModule(t *testing.T, folder string, files map[string]string) module {
	t.Helper()
	testenv.Go(t)
	root := module{t, testenv.Root(t)}
	t.Setenv("GOPROXY", "off")
	t.Setenv("GOWORK", "")
	t.Setenv("GOGC", "400") // for faster builds
	m := module{t, filepath.Join(t.TempDir(), folder)}
	own := strings.NewReplacer("module "+load.Module, "module example.com/user", "./cmd/gouda", "GOUDA/cmd/gouda").Replace(root.read("go.mod"))
	m.write("go.mod", fmt.Sprintf("%s\nrequire GOUDA v0.0.0\n\nreplace GOUDA => %q\n", own, root.dir))
	m.write("go.sum", root.read("go.sum"))
	for name, text := range files {
		m.write(name, text)
	}
	return m
}

func (m module) must(err error) {
	m.t.Helper()
	if err != nil {
		m.t.Fatal(err)
	}
}

func (m module) read(name string) string {
	m.t.Helper()
	text, err := os.ReadFile(filepath.Join(m.dir, name))
	m.must(err)
	return string(text)
}

func (m module) write(name, text string) {
	m.t.Helper()
	path := filepath.Join(m.dir, name)
	m.must(os.MkdirAll(filepath.Dir(path), 0o777))
	m.must(os.WriteFile(path, []byte(strings.ReplaceAll(text, "GOUDA", load.Module)), 0o666))
}

// edit replaces each old text, which must be there, by the new one that follows it.
func (m module) edit(name string, pairs ...string) {
	m.t.Helper()
	text := m.read(name)
	for i := 0; i < len(pairs); i += 2 {
		if !strings.Contains(text, pairs[i]) {
			m.t.Fatalf("%s lacks %q", name, pairs[i])
		}
		text = strings.Replace(text, pairs[i], pairs[i+1], 1)
	}
	m.write(name, text)
}

// goCommand runs the go command, which must succeed, and returns its output.
func (m module) goCommand(args ...string) string {
	m.t.Helper()
	out, err := m.tryGo(args...)
	if err != nil {
		m.t.Fatalf("go %s: %v\n%s", strings.Join(args, " "), err, out)
	}
	return out
}

func (m module) tryGo(args ...string) (string, error) {
	cmd := exec.Command(testenv.Go(m.t), args...)
	cmd.Dir = m.dir
	out, err := cmd.CombinedOutput()
	return string(out), err
}

// gen runs gouda gen in this process, and returns what it printed. It must end with the given status.
func (m module) gen(status int, args ...string) string {
	m.t.Helper()
	home, err := os.Getwd()
	m.must(err)
	m.t.Chdir(m.dir)
	defer m.t.Chdir(home) // from where the next module finds the source tree
	var out strings.Builder
	if got := run(append([]string{"gen"}, args...), &out, &out); got != status {
		m.t.Fatalf("gouda gen %s: status %d, want %d\n%s", strings.Join(args, " "), got, status, &out)
	}
	return filepath.ToSlash(out.String())
}

// generated returns the contents of the generated files, by path.
func (m module) generated() map[string]string {
	m.t.Helper()
	files := map[string]string{}
	m.must(fs.WalkDir(os.DirFS(m.dir), ".", func(path string, entry fs.DirEntry, err error) error {
		if path == "vendor" {
			return fs.SkipDir
		}
		if err == nil && strings.HasPrefix(entry.Name(), "gouda_gen") {
			files[path] = m.read(path)
		}
		return err
	}))
	return files
}

func expectAll(t *testing.T, got string, wants ...string) {
	t.Helper()
	for _, want := range wants {
		if !strings.Contains(got, want) {
			t.Errorf("%q is not in:\n%s", want, got)
		}
	}
}

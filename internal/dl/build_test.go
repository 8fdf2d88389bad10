//go:build (linux || windows) && (amd64 || arm64) && !nogpu

package dl

import (
	"cmp"
	_ "embed"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gouda-gpu/gouda/internal/test/testenv"
)

//go:embed testdata/library.c
var librarySource string

// compile makes a shared library at path, with $GOUDA_TEST_CC or gcc.
func compile(t *testing.T, path, source string, flags ...string) string {
	t.Helper()
	cc := testenv.Tool(t, cmp.Or(os.Getenv("GOUDA_TEST_CC"), "gcc"))
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		t.Fatal(err)
	}
	cmd := exec.Command(cc, append([]string{"-shared", "-fPIC", "-o", path, "-x", "c", "-", "-x", "none"}, flags...)...)
	cmd.Stdin = strings.NewReader(source)
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return path
}

// build makes the test library in a folder of its own. Where there is no
// compiler, $GOUDA_TEST_LIBRARY may name one that was built with no flags.
func build(t *testing.T, flags ...string) string {
	t.Helper()
	if path := os.Getenv("GOUDA_TEST_LIBRARY"); path != "" && len(flags) == 0 {
		return path
	}
	// Windows cannot delete a loaded library, which t.TempDir would count as a failure.
	dir, err := os.MkdirTemp("", "gouda-dl") //nolint:usetesting // see above
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	return compile(t, filepath.Join(dir, "library.dll"), librarySource, flags...)
}

// driverAt returns a driver that is looked for at paths only.
func driverAt(t *testing.T, paths ...string) *Library {
	t.Setenv("GOUDA_DRIVER", "")
	return newDriver(func() []string { return paths })
}

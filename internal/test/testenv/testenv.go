// Package testenv finds the outside tools that some tests need, and says how thorough tests should be.
//
// A test that lacks its tool is skipped, so that "go test" needs only Go.
// Where $CI is set it fails instead, so that no check can lapse unseen.
package testenv

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

// Thorough reports whether to try all of a slow sweep, as when $CI is set, or only a fixed sample.
// Call it from a test: go test's cache does not see a variable that is read before the tests start.
func Thorough() bool { return os.Getenv("CI") != "" }

// SkipUnlessThorough ends a slow test of a scale or a limit, or a subtest that is not in the sample.
func SkipUnlessThorough(t testing.TB) {
	t.Helper()
	if !Thorough() {
		t.Skip("slow, so it runs only where $CI is set")
	}
}

// Missing ends a test that cannot run without what.
func Missing(t testing.TB, what string) {
	t.Helper()
	if os.Getenv("CI") != "" {
		t.Fatalf("%s is missing, and $CI is set", what)
	}
	t.Skipf("%s is missing", what)
}

// Tool returns the path of a program on $PATH or in $CUDA_HOME/bin.
func Tool(t testing.TB, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if home := os.Getenv("CUDA_HOME"); err != nil && home != "" {
		path, err = exec.LookPath(filepath.Join(home, "bin", name))
	}
	if err != nil {
		Missing(t, name)
	}
	return path
}

// Go returns the path of the go command.
func Go(t testing.TB) string {
	t.Helper()
	return Tool(t, "go")
}

// Root returns the folder of gouda's go.mod. A test binary that was copied
// out of the source tree has none.
func Root(t testing.TB) string {
	t.Helper()
	dir, err := os.Getwd()
	if err != nil {
		t.Fatal(err)
	}
	for {
		mod, _ := os.ReadFile(filepath.Join(dir, "go.mod"))
		if words := strings.Fields(string(mod)); len(words) > 1 && words[1] == "github.com/gouda-gpu/gouda" {
			return dir
		}
		parent := filepath.Dir(dir)
		if parent == dir {
			Missing(t, "the source tree")
		}
		dir = parent
	}
}

// CUDAInclude returns the toolkit's folder that holds cuda.h.
func CUDAInclude(t testing.TB) string {
	t.Helper()
	return filepath.Dir(CUDAFile(t, "include/cuda.h"))
}

// CUDAFile returns the path of a file of the CUDA toolkit, such as
// "lib/stubs/libcuda.so". The toolkit is $CUDA_HOME, or the one whose ptxas is
// on $PATH.
func CUDAFile(t testing.TB, name string) string {
	t.Helper()
	home := os.Getenv("CUDA_HOME")
	if home == "" {
		home = filepath.Dir(filepath.Dir(Tool(t, "ptxas")))
	}
	target := "x86_64-linux"
	if runtime.GOARCH == "arm64" {
		target = "sbsa-linux"
	}
	for _, dir := range []string{filepath.Join(home, "targets", target), home} {
		path := filepath.Join(dir, filepath.FromSlash(name))
		if _, err := os.Stat(path); err == nil {
			return path
		}
	}
	Missing(t, name+" of the CUDA toolkit in "+home)
	return ""
}

// MissingLibrary ends a test whose shared library gave err. Only on Linux, and
// in a build that loads libraries, does $CI make that a failure.
func MissingLibrary(t testing.TB, err error) {
	t.Helper()
	if runtime.GOOS == "linux" && !strings.Contains(err.Error(), "nogpu") && os.Getenv("CI") != "" {
		t.Fatal(err)
	}
	t.Skip(err)
}

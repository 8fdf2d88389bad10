//go:build (amd64 || arm64) && !nogpu

package dl

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestDriverComesFromTheSystemFolderOnly(t *testing.T) {
	decoy, err := os.ReadFile(build(t))
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	write(t, filepath.Join(dir, "nvcuda.dll"), string(decoy))
	t.Chdir(dir)
	t.Setenv("PATH", dir)
	t.Setenv("GOUDA_DRIVER", "")
	if path, err := newDriver(driverCandidates).Load(); err == nil && !strings.HasSuffix(strings.ToLower(path), `\system32\nvcuda.dll`) {
		t.Errorf("loaded %s", path)
	}
}

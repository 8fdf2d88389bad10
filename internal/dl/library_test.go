//go:build (linux || windows) && (amd64 || arm64) && !nogpu

package dl

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func write(t *testing.T, path, content string) string {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(content), 0o644)); err != nil {
		t.Fatal(err)
	}
	return path
}

func wantLoadError(t *testing.T, l *Library, notFound bool, words ...string) {
	t.Helper()
	_, err := l.Load()
	if err == nil || errors.Is(err, ErrNotInstalled) != notFound {
		t.Fatalf("got %v; want an error, with ErrNotInstalled %v", err, notFound)
	}
	for _, word := range words {
		if !strings.Contains(err.Error(), word) {
			t.Errorf("%q does not say %q", err, word)
		}
	}
	if _, callErr := (&Proc{Library: l, Symbol: "any"}).Call(nil); !errors.Is(callErr, err) {
		t.Errorf("a call gave %v", callErr)
	}
}

func wantPath(t *testing.T, l *Library, want string) {
	t.Helper()
	if path, err := l.Load(); path != want || err != nil {
		t.Errorf("loaded %q, %v; want %q", path, err, want)
	}
}

func TestNoDriverListsThePlacesTried(t *testing.T) {
	missing, empty := filepath.Join(t.TempDir(), "missing"), write(t, filepath.Join(t.TempDir(), "empty"), "")
	wantLoadError(t, driverAt(t, missing, empty), true, missing, empty+" (an empty file)", "GOUDA_DRIVER", "install")
}

func TestStubIsPassedOver(t *testing.T) {
	stub, real := build(t, "-DSTATUS=34"), build(t)
	wantPath(t, driverAt(t, stub, real), real)
	wantLoadError(t, driverAt(t, stub), true, stub, "stub")
}

func TestBrokenDriverIsNotAMissingOne(t *testing.T) {
	damaged, real := write(t, filepath.Join(t.TempDir(), "damaged"), strings.Repeat("not a library", 99)), build(t)
	wantLoadError(t, driverAt(t, damaged), false, damaged)
	wantPath(t, driverAt(t, damaged, real), real)
}

func TestDriverThatWillNotDo(t *testing.T) {
	wantLoadError(t, driverAt(t, build(t, "-DVERSION=11080")), false, "CUDA 11.8", "12.0 or later")
	wantLoadError(t, driverAt(t, build(t, "-DSTATUS=803")), false, "803")
	wantLoadError(t, driverAt(t, build(t, "-DcuDriverGetVersion=other")), false, "lacks cuDriverGetVersion")
}

func TestVariableNamesTheOnlyCandidate(t *testing.T) {
	real, missing := build(t), filepath.Join(t.TempDir(), "missing")
	l := driverAt(t, missing)
	t.Setenv("GOUDA_DRIVER", real)
	wantPath(t, l, real)

	l = driverAt(t, real)
	t.Setenv("GOUDA_DRIVER", missing)
	wantLoadError(t, l, false, missing, "GOUDA_DRIVER")
}

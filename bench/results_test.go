package main

import (
	"io"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/gouda-gpu/gouda/internal/test/testenv"
)

func TestTheDocsShowTheSavedResults(t *testing.T) {
	root, made := testenv.Root(t), t.TempDir()
	read := func(dir, name string) []byte {
		data, err := os.ReadFile(filepath.Join(dir, name))
		if err != nil {
			t.Fatal(err)
		}
		return data
	}
	names := []string{"README.md", "docs/performance.md", "docs/performance.svg"}
	if err := os.Mkdir(filepath.Join(made, "docs"), 0o777); err != nil {
		t.Fatal(err)
	}
	for _, name := range names {
		if err := os.WriteFile(filepath.Join(made, name), read(root, name), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	if err := run([]string{"-load", filepath.Join(root, "bench", "results.json"), "-docs", filepath.Join(made, "docs")}, io.Discard); err != nil {
		t.Fatal(err)
	}
	for _, name := range names {
		if !slices.Equal(read(root, name), read(made, name)) {
			t.Errorf("%s is out of date: run go run ./bench -load bench/results.json -docs docs", name)
		}
	}
}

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
	docs := filepath.Join(root, "docs")
	if err := os.WriteFile(filepath.Join(made, "performance.md"), read(docs, "performance.md"), 0o666); err != nil {
		t.Fatal(err)
	}
	if err := run([]string{"-load", filepath.Join(root, "bench", "results.json"), "-docs", made}, io.Discard); err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"performance.md", "performance.svg"} {
		if !slices.Equal(read(docs, name), read(made, name)) {
			t.Errorf("docs/%s is out of date: run go run ./bench -load bench/results.json -docs docs", name)
		}
	}
}

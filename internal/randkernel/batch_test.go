package randkernel_test

import (
	"bytes"
	"encoding/gob"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/gouda-gpu/gouda/internal/abi"
	"github.com/gouda-gpu/gouda/internal/compiler/load"
	"github.com/gouda-gpu/gouda/internal/kerneltest"
	"github.com/gouda-gpu/gouda/internal/randkernel"
	"github.com/gouda-gpu/gouda/internal/testenv"
)

// A trial is a compiled kernel, and what Go says that it must do.
type trial struct {
	Seed  uint64
	Forms [2]*abi.Kernel // unoptimised and optimised
	Cases []randkernel.Case
}

// buildTrials compiles n kernels both with Go and with gouda.
func buildTrials(t *testing.T, first uint64, n int) []*trial {
	kernels := make([]*randkernel.Kernel, n)
	for i := range kernels {
		kernels[i] = randkernel.Generate(first + uint64(i))
	}
	cases := runCases(t, kernels)
	pkg, err := kerneltest.LoadFiles(t, randkernel.Files(kernels))
	if err != nil || len(pkg.Errors) > 0 {
		t.Fatal(err, pkg)
	}
	loaded := map[string]*load.Kernel{}
	for _, k := range pkg.Kernels {
		loaded[k.Name] = k
	}
	var trials []*trial
	for i, k := range kernels {
		compiled, err := kerneltest.Compile(pkg, loaded[k.Name], loaded[k.Name].Instances[0])
		if err != nil {
			t.Errorf("seed %d: %.2000v", k.Seed, err)
			continue
		}
		trials = append(trials, &trial{k.Seed, [2]*abi.Kernel{compiled.Plain, compiled.Optimised}, cases[i]})
	}
	return trials
}

// runCases has Go choose and run each kernel's cases.
func runCases(t *testing.T, kernels []*randkernel.Kernel) [][]randkernel.Case {
	in := gob.NewDecoder(bytes.NewReader(runProgram(t, randkernel.Files(kernels))))
	cases := make([][]randkernel.Case, len(kernels))
	for i := range cases {
		if err := in.Decode(&cases[i]); err != nil {
			t.Fatal(err)
		}
	}
	return cases
}

// runProgram builds and runs the files' program, and returns its output.
func runProgram(t *testing.T, files map[string]string) []byte {
	dir, root := t.TempDir(), testenv.Root(t)
	write := func(name string, data []byte) string {
		if err := os.WriteFile(filepath.Join(dir, name), data, 0o600); err != nil {
			t.Fatal(err)
		}
		return filepath.Join(dir, name)
	}
	replace := map[string]string{}
	for name, text := range files {
		replace[filepath.Join(root, kerneltest.VirtualDir, name)] = write(name, []byte(text))
	}
	overlay, err := json.Marshal(struct{ Replace map[string]string }{replace})
	if err != nil {
		t.Fatal(err)
	}
	// Without its optimiser gc is quicker, and a plainer reading of the source.
	cmd := exec.CommandContext(t.Context(), testenv.Go(t), "run", "-gcflags=-N -l",
		"-overlay", write("overlay.json", overlay), kerneltest.VirtualDir)
	var stderr bytes.Buffer
	cmd.Dir, cmd.Stderr, cmd.Env = root, &stderr, append(os.Environ(), "GOAMD64=v1")
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%v\n%s", err, &stderr)
	}
	return out
}

package harness

import (
	"crypto/sha256"
	_ "embed"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"
)

//go:embed peer.h
var peerHeader string

// A Source is a file of CUDA C++ peers, written as peer.h describes, or what Twins returns.
type Source struct {
	Text  string
	Flags []string // for nvcc, such as "-lcublas"
	cubin bool     // only kernels, with no host code
}

// Compile returns the path of src as a shared library or a cubin, for an architecture such as sm_90.
// It runs nvcc only if the folder cache does not hold that file yet.
func (src Source) Compile(cache, arch string) (string, error) {
	kind, suffix := []string{"-shared", "-Xcompiler=-fPIC", "-Xlinker=-s"}, "so"
	if src.cubin {
		kind, suffix = []string{"-cubin"}, "cubin"
	}
	flags := slices.Concat([]string{"-O3", "-std=c++17", "-arch=" + arch}, kind, src.Flags)
	key := sha256.Sum256(fmt.Appendf(nil, "%q %q %q", flags, peerHeader, src.Text))
	path, err := filepath.Abs(filepath.Join(cache, fmt.Sprintf("%s-%x.%s", arch, key[:8], suffix)))
	if err != nil {
		return "", err
	}
	if _, err := os.Stat(path); err == nil {
		return path, nil
	}
	nvcc, err := exec.LookPath("nvcc")
	if err != nil {
		if nvcc, err = exec.LookPath(filepath.Join(os.Getenv("CUDA_HOME"), "bin", "nvcc")); err != nil {
			return "", errors.New("the C++ peers need nvcc, which is neither on PATH nor in $CUDA_HOME/bin")
		}
	}
	if err := os.MkdirAll(cache, 0o777); err != nil {
		return "", err
	}
	dir, err := os.MkdirTemp(cache, "build")
	if err != nil {
		return "", err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	for name, text := range map[string]string{"peer.h": peerHeader, "peers.cu": src.Text} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666); err != nil {
			return "", err
		}
	}
	// conda keeps NCCL beside the toolkit, where nvcc does not look.
	prefix := filepath.Dir(filepath.Dir(nvcc))
	flags = append(flags, "-Xcompiler=-idirafter,"+filepath.Join(prefix, "include"), "-L"+filepath.Join(prefix, "lib"))
	cmd := exec.Command(nvcc, append([]string{"peers.cu", "-o", "compiled"}, flags...)...)
	cmd.Dir = dir
	if out, err := cmd.CombinedOutput(); err != nil {
		return "", fmt.Errorf("nvcc: %w\n%s", err, out)
	}
	return path, os.Rename(filepath.Join(dir, "compiled"), path)
}

// CompileAll compiles the C++ of suites, all at once, and returns the paths.
func CompileAll(suites []Suite, cache, arch string) ([]string, error) {
	paths, errs := make([]string, len(suites)), make([]error, len(suites))
	var wg sync.WaitGroup
	for i, suite := range suites {
		if suite.Source.Text == "" {
			continue
		}
		wg.Go(func() {
			if paths[i], errs[i] = suite.Source.Compile(cache, arch); errs[i] != nil {
				errs[i] = fmt.Errorf("%s: %w", suite.Name, errs[i])
			}
		})
	}
	wg.Wait()
	return slices.DeleteFunc(paths, func(path string) bool { return path == "" }), errors.Join(errs...)
}

package harness

import (
	"crypto/sha256"
	_ "embed"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

//go:embed peer.h
var peerHeader string

// A Source is a file of CUDA C++ peers, written as peer.h describes.
type Source struct {
	Text  string
	Flags []string // for nvcc, such as "-lcublas"
}

// Compile returns the path of src as a shared library for an architecture such as sm_90.
// It runs nvcc only if the folder cache does not hold that library yet.
func (src Source) Compile(cache, arch string) (string, error) {
	flags := append([]string{"-O3", "-std=c++17", "-arch=" + arch, "-shared", "-Xcompiler=-fPIC", "-Xlinker=-s"}, src.Flags...)
	key := sha256.Sum256(fmt.Appendf(nil, "%q %q %q", flags, peerHeader, src.Text))
	path, err := filepath.Abs(filepath.Join(cache, fmt.Sprintf("%s-%x.so", arch, key[:8])))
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
	cmd := exec.Command(nvcc, append([]string{"peers.cu", "-o", "peers.so"}, flags...)...)
	cmd.Dir = dir
	if out, err := cmd.CombinedOutput(); err != nil {
		return "", fmt.Errorf("nvcc: %w\n%s", err, out)
	}
	return path, os.Rename(filepath.Join(dir, "peers.so"), path)
}

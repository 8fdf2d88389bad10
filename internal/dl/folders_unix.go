//go:build !windows

package dl

import (
	"path/filepath"
	"runtime"
	"slices"
)

func driverCandidates() []string {
	multiarch := "/usr/lib/x86_64-linux-gnu"
	if runtime.GOARCH == "arm64" {
		multiarch = "/usr/lib/aarch64-linux-gnu"
	}
	return inFolders(slices.Concat(
		// On WSL a Linux driver may be installed too; it loads, and sees no GPU.
		[]string{"/usr/lib/wsl/lib", loaderPath},
		// The loader stops at its first match, which may have been the stub.
		envFolders("LD_LIBRARY_PATH"),
		[]string{
			multiarch, "/usr/lib64",
			"/run/opengl-driver/lib",                           // NixOS
			"/usr/local/nvidia/lib64", "/usr/local/nvidia/lib", // containers
			multiarch + "/nvidia/current", // Debian
			multiarch + "/tegra",          // Jetson
		},
	), "libcuda.so.1")
}

func vendorFolders(wheels []string) []string {
	pythons := envFolders("VIRTUAL_ENV", "CONDA_PREFIX")
	for _, dir := range pythonFolders() {
		pythons = append(pythons, filepath.Dir(dir))
	}
	pythons = slices.Concat(pythons, inFolders(envFolders("HOME"), ".local"), []string{"/usr/local", "/usr"})
	libs := []string{"lib64", "lib", "targets/*-linux/lib"}
	return slices.Concat(
		[]string{loaderPath},
		existing(envFolders("CUDA_HOME", "CUDA_PATH", "CONDA_PREFIX"), libs...),
		wheelFolders(existing(pythons, "lib/python3*/*-packages"), wheels, "lib"),
		[]string{"/usr/local/cuda/lib64"},
		existing([]string{"/usr/local", "/opt"}, "cuda/lib64", "cuda-1[23]*/lib64"),
	)
}

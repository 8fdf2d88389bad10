package dl

import (
	"slices"

	"golang.org/x/sys/windows"
)

// driverCandidates names the system folder only: old copies of the driver lie
// about in programs' folders and on PATH.
func driverCandidates() []string {
	system, err := windows.GetSystemDirectory()
	if err != nil {
		return nil
	}
	return inFolders([]string{system}, "nvcuda.dll")
}

func vendorFolders(wheels []string) []string {
	sites := existing(append(envFolders("VIRTUAL_ENV", "CONDA_PREFIX"), pythonFolders()...), "Lib/site-packages")
	return slices.Concat(
		existing(envFolders("CUDA_HOME", "CUDA_PATH"), "bin", "bin/x64"),
		existing(envFolders("CONDA_PREFIX"), "Library/bin", "Library/bin/x64", "bin"),
		wheelFolders(sites, wheels, "bin"),
		wheelFolders(sites, wheels, "bin/x86_64"),
		envFolders("PATH"),
	)
}

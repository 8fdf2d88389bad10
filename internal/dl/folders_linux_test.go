//go:build (amd64 || arm64) && !nogpu

package dl

import (
	"path/filepath"
	"slices"
	"testing"

	"github.com/gouda-gpu/gouda/internal/test/testenv"
)

func TestToolkitStubIsRecognised(t *testing.T) {
	wantLoadError(t, driverAt(t, testenv.CUDAFile(t, "lib/stubs/libcuda.so")), true, "stub")
}

func TestLoaderMissIsNotFound(t *testing.T) {
	wantLoadError(t, driverAt(t, "libgouda-absent.so.1"), true, "libgouda-absent.so.1")
}

func TestMissingDependencyIsBroken(t *testing.T) {
	dependency := compile(t, filepath.Join(t.TempDir(), "libgone.so"), "int companion(void) { return 1; }", "-Wl,-soname,libgone.so")
	wantLoadError(t, driverAt(t, build(t, "-DNEEDS", dependency)), false, "libgone.so")
}

func TestDriverPlaces(t *testing.T) {
	t.Setenv("LD_LIBRARY_PATH", "/stubs:relative::/real")
	got := driverCandidates()
	if want := inFolders([]string{"/usr/lib/wsl/lib", loaderPath, "/stubs", "/real"}, "libcuda.so.1"); !slices.Equal(got[:4], want) {
		t.Errorf("the search begins %q, want %q", got[:4], want)
	}
	for _, dir := range []string{"/run/opengl-driver/lib", "/usr/local/nvidia/lib64"} {
		if !slices.Contains(got, dir+"/libcuda.so.1") {
			t.Errorf("%s is not searched", dir)
		}
	}
}

var demo = vendor{
	name: "cuDEMO", env: "GOUDA_DEMO", landmark: "greeting", wheel: "demo", conda: "libdemo",
	linux:      []string{"libdemo.so.13", "libdemo.so.12"},
	companions: []string{"../../helper/lib/libhelper.so.1?"},
}

func TestVendorLibraryIsFoundWhereItIsInstalled(t *testing.T) {
	for _, c := range []struct{ variable, file string }{
		{"CUDA_HOME", "lib64/libdemo.so.12"},
		{"CONDA_PREFIX", "lib/libdemo.so.13"},
		{"CONDA_PREFIX", "targets/x86_64-linux/lib/libdemo.so.13"},
		{"VIRTUAL_ENV", "lib/python3.12/site-packages/nvidia/demo/lib/libdemo.so.12"},
		{"VIRTUAL_ENV", "lib/python3.13/site-packages/nvidia/cu13/lib/libdemo.so.13"},
		{"HOME", ".local/lib/python3.9/site-packages/nvidia/cu13/lib/libdemo.so.13"},
		{"PYTHONPATH", "nvidia/demo/lib/libdemo.so.12"},
	} {
		t.Run(c.variable, func(t *testing.T) {
			root := filepath.Join(t.TempDir(), "odd [näme]")
			path := compile(t, filepath.Join(root, c.file), librarySource)
			t.Setenv(c.variable, root)
			wantPath(t, demo.library(), path)
		})
	}
}

func TestWheelFindsItsCompanion(t *testing.T) {
	root := t.TempDir()
	helper := compile(t, root+"/nvidia/helper/lib/libhelper.so.12", "int companion(void) { return 1; }", "-Wl,-soname,libhelper.so.12")
	path := compile(t, root+"/nvidia/demo/lib/libdemo.so.12", librarySource, "-DNEEDS", helper)
	t.Setenv("PYTHONPATH", root)
	wantPath(t, demo.library(), path)
}

func TestVendorVersionSuitsTheDriver(t *testing.T) {
	if for12, for13 := demo.candidates(true)[0], demo.candidates(false)[0]; for12 != "libdemo.so.12" || for13 != "libdemo.so.13" {
		t.Errorf("first choices: %s and %s", for12, for13)
	}
}

func TestAnOldGPUGetsCUDA12sLibrary(t *testing.T) {
	sameName := demo
	sameName.linux, sameName.since13 = []string{"libdemo.so.12"}, versionTest{"getProperty", 12, 6}
	install := func(variable, minor string) string {
		root := t.TempDir()
		t.Setenv(variable, root)
		return compile(t, root+"/lib/libdemo.so.12", librarySource+"int getProperty(int which, int *v) { *v = which ? "+minor+" : 12; return 0; }")
	}
	defer openedOldGPU.Store(false)
	for13 := install("CUDA_HOME", "6")
	NoteGPU(7, 0)
	only := sameName.library()
	if wantPath(t, only, for13); only.LoadFor(7, 5) != nil || only.LoadFor(7, 0) == nil {
		t.Errorf("CUDA 13's library gave %v for 7.5, and %v for 7.0", only.LoadFor(7, 5), only.LoadFor(7, 0))
	}
	for12, chosen := install("CONDA_PREFIX", "5"), sameName.library()
	if wantPath(t, chosen, for12); chosen.LoadFor(7, 0) != nil {
		t.Error(chosen.LoadFor(7, 0))
	}
}

func TestMissingVendorLibrarySaysWhatToDo(t *testing.T) {
	root := t.TempDir()
	write(t, root+"/lib/other", "")
	t.Setenv("CONDA_PREFIX", root)
	wantLoadError(t, demo.library(), true, "cuDEMO", root+"/lib/libdemo.so.12", "libdemo.so.13", "conda-forge's libdemo", "pip", "GOUDA_DEMO")
}

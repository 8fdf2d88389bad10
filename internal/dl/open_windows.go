//go:build (amd64 || arm64) && !nogpu

package dl

import (
	"path/filepath"

	"golang.org/x/sys/windows"
)

// open looks for the library's own imports beside it and in the system folder,
// never on PATH or in the working folder.
func open(path string) (uintptr, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return 0, err
	}
	handle, err := windows.LoadLibraryEx(path, 0, windows.LOAD_LIBRARY_SEARCH_DLL_LOAD_DIR|windows.LOAD_LIBRARY_SEARCH_SYSTEM32)
	return uintptr(handle), err
}

func release(handle uintptr) { _ = windows.FreeLibrary(windows.Handle(handle)) }

// lookup returns 0 for a symbol that is missing.
func lookup(handle uintptr, name string) uintptr {
	address, _ := windows.GetProcAddress(windows.Handle(handle), name)
	return address
}

// locate returns the library's file, which on Windows is the one asked for.
func locate(_, _ uintptr, asked string) string { return asked }

//go:build (amd64 || arm64) && !nogpu

package dl

import (
	"os"
	"runtime"
	"strings"
	"unsafe"

	"github.com/ebitengine/purego"
)

func open(path string) (uintptr, error) {
	runtime.LockOSThread() // dlerror's text belongs to the thread
	defer runtime.UnlockOSThread()
	handle, err := purego.Dlopen(path, purego.RTLD_NOW|purego.RTLD_LOCAL)
	if err == nil {
		return handle, nil
	}
	// The loader tells only in words whether it missed the library itself or
	// something that the library needs. The second wording is musl's.
	switch text := err.Error(); {
	case strings.HasPrefix(text, path+": cannot open shared object file: No such file"),
		strings.Contains(text, "library "+path+": No such file"):
		return 0, errNoFile
	case strings.HasSuffix(text, path+": file too short") && isEmpty(strings.TrimSuffix(text, ": file too short")):
		return 0, errEmpty
	}
	return 0, err
}

func isEmpty(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Size() == 0
}

func release(handle uintptr) { _ = purego.Dlclose(handle) }

// lookup returns 0 for a symbol that is missing.
func lookup(handle uintptr, name string) uintptr {
	address, _ := purego.Dlsym(handle, name)
	return address
}

// locate returns the file that the loader chose, given a symbol in it.
func locate(_, symbol uintptr, asked string) string {
	dladdr := lookup(purego.RTLD_DEFAULT, "dladdr")
	var info struct {
		file *byte
		_    [3]uintptr
	}
	args := struct {
		symbol uintptr
		info   unsafe.Pointer
	}{symbol, unsafe.Pointer(&info)}
	if dladdr == 0 || invoke(newPlan(hostConvention, dladdr, "i i"), unsafe.Pointer(&args), nil) == 0 {
		return asked
	}
	return GoString(info.file)
}

package dl

import (
	"errors"
	"fmt"
	"sync/atomic"
	"unsafe"
)

// CUDA 13's libraries need a CUDA 13 driver, and hold no code for GPUs before compute capability 7.5.
// Some have the same file name as CUDA 12's, so only their version tells them apart.

// A versionTest says how to ask a library for its version, and which is the first of CUDA 13.
type versionTest struct {
	getProperty  string // takes a libraryPropertyType, and where to store its value
	major, minor int32
}

var openedOldGPU atomic.Bool

func predatesCUDA13(major, minor int) bool { return 10*major+minor < 75 }

// NoteGPU makes later searches prefer libraries that serve a GPU of this compute capability.
func NoteGPU(major, minor int) {
	if predatesCUDA13(major, minor) {
		openedOldGPU.Store(true)
	}
}

func needsCUDA12() bool {
	if openedOldGPU.Load() {
		return true
	}
	if Driver.once.Do(Driver.search); Driver.err != nil {
		return false
	}
	version, _ := driverVersion(Driver.handle)
	return version < 13000
}

// LoadFor is Load, but fails if the library holds no code for a GPU of this compute capability.
func (l *Library) LoadFor(major, minor int) error {
	path, err := l.Load()
	if err == nil && predatesCUDA13(major, minor) && l.isCUDA13() {
		return &tooNewError{l, path, major, minor}
	}
	return err
}

func (l *Library) isCUDA13() bool {
	if l.since13.getProperty == "" {
		return false
	}
	const majorVersion, minorVersion = 0, 1
	getProperty := Proc{Library: l, Symbol: l.since13.getProperty, Params: "i i"}
	property := func(which uint64) (value int32) {
		args := struct {
			which uint64
			value *int32
		}{which, &value}
		_, _ = getProperty.Call(unsafe.Pointer(&args)) // with no answer it counts as older
		return value
	}
	major := property(majorVersion)
	return major > l.since13.major || major == l.since13.major && property(minorVersion) >= l.since13.minor
}

// errCUDA13 is why a file is passed over for as long as others are left to try.
var errCUDA13 = errors.New("it is CUDA 13's")

// refuseCUDA13 refuses CUDA 13's library, which has just been opened.
func (l *Library) refuseCUDA13(handle uintptr) error {
	opened := &Library{handle: handle, since13: l.since13}
	if opened.once.Do(func() {}); opened.isCUDA13() {
		return errCUDA13
	}
	return nil
}

type tooNewError struct {
	library      *Library
	path         string
	major, minor int
}

func (e *tooNewError) Error() string {
	return fmt.Sprintf("%s at %s is CUDA 13's, which holds no code for a GPU of compute capability %d.%d; for CUDA 12, %s, or set %s to its file",
		e.library.Name, e.path, e.major, e.minor, e.library.install, e.library.Env)
}

func (*tooNewError) Is(target error) bool { return target == ErrNotInstalled }

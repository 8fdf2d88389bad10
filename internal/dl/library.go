// Package dl finds NVIDIA's shared libraries and calls their functions,
// without cgo.
//
// It loads libraries on Linux and Windows, on amd64 and arm64. Elsewhere, and
// under the nogpu build tag, every library is not found.
package dl

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
)

// ErrNotInstalled is matched by the error for a library that is not installed. A
// library that is installed and broken gives an error that does not match it.
var ErrNotInstalled = errors.New("library not found")

// A Library is a shared library that is opened on first use and stays open.
type Library struct {
	Name string // as people write it: "cuBLAS"
	Env  string // the environment variable that names its file outright

	install    string                     // how to get it
	landmark   string                     // a symbol that every version has
	candidates func() []string            // files to try, best first
	companions []string                   // patterns, relative to its folder, of libraries that it needs
	vet        func(handle uintptr) error // refuses a file that opened but will not do
	since13    versionTest

	once    sync.Once
	handle  uintptr
	path    string
	err     error
	standIn atomic.Pointer[StandIn]
}

// An Attempt is a place where a library was looked for in vain.
type Attempt struct {
	Path string
	Err  error // matches ErrNotInstalled unless the file there is broken
}

// A LoadError says why a library could not be loaded.
type LoadError struct {
	Library *Library
	Tried   []Attempt
}

// errNoFile is the usual outcome of an attempt, and not worth printing.
var errNoFile = absence("no such file")

// An absence is a reason to count a candidate as not being there.
type absence string

func (a absence) Error() string      { return string(a) }
func (absence) Is(target error) bool { return target == ErrNotInstalled }

// Is reports whether target is ErrNotInstalled and no attempt met a broken file.
func (e *LoadError) Is(target error) bool {
	for _, a := range e.Tried {
		if !errors.Is(a.Err, ErrNotInstalled) {
			return false
		}
	}
	return target == ErrNotInstalled
}

func (e *LoadError) Error() string {
	if unavailable != "" {
		return fmt.Sprintf("%s not found: %s", e.Library.Name, unavailable)
	}
	var b strings.Builder
	if e.Is(ErrNotInstalled) && e.Library.Env == "" {
		fmt.Fprintf(&b, "%s not found", e.Library.Name)
	} else if e.Is(ErrNotInstalled) {
		fmt.Fprintf(&b, "%s not found; %s, or set %s to its file", e.Library.Name, e.Library.install, e.Library.Env)
	} else {
		fmt.Fprintf(&b, "%s cannot be loaded", e.Library.Name)
	}
	separator := "; tried "
	for _, a := range e.Tried {
		b.WriteString(separator + a.Path)
		if !errors.Is(a.Err, errNoFile) {
			fmt.Fprintf(&b, " (%v)", a.Err)
		}
		separator = ", "
	}
	return b.String()
}

// Load opens the library if that has not been tried yet, and returns its path.
func (l *Library) Load() (path string, err error) {
	if s := l.standIn.Load(); s != nil {
		return (*s).Load()
	}
	l.once.Do(l.search)
	return l.path, l.err
}

func (l *Library) search() {
	failure := &LoadError{Library: l}
	if unavailable != "" {
		l.err = failure
		return
	}
	if path := os.Getenv(l.Env); path != "" {
		if err := l.try(path, l.vet); err != nil {
			// Whoever names a file wants that file, so its absence is a fault.
			failure.Tried = []Attempt{{path, errors.New("named by " + l.Env + ": " + err.Error())}}
			l.err = failure
		}
		return
	}
	seen, vet, lastResort := map[string]bool{}, l.vet, ""
	if l.since13.getProperty != "" && needsCUDA12() {
		vet = l.refuseCUDA13
	}
	for _, path := range l.candidates() {
		if seen[path] {
			continue
		}
		seen[path] = true
		err := l.try(path, vet)
		if err == nil {
			return
		}
		if errors.Is(err, errCUDA13) {
			lastResort = cmp.Or(lastResort, path) // it may still serve another GPU
		}
		failure.Tried = append(failure.Tried, Attempt{path, err})
	}
	if lastResort == "" || l.try(lastResort, nil) != nil {
		l.err = failure
	}
}

// try opens path. A path with no folder is left to the system's loader.
func (l *Library) try(path string, vet func(handle uintptr) error) error {
	if filepath.Base(path) != path {
		info, err := os.Stat(path)
		if err != nil {
			return errNoFile
		}
		if info.Size() == 0 {
			return errEmpty
		}
		l.openCompanions(filepath.Dir(path))
	}
	handle, err := open(path)
	if err != nil {
		return err
	}
	landmark := lookup(handle, l.landmark)
	if landmark == 0 {
		err = fmt.Errorf("it lacks %s", l.landmark)
	} else if vet != nil {
		err = vet(handle)
	}
	if err != nil {
		// Left open, it would answer to its name when other libraries ask for it.
		release(handle)
		return err
	}
	l.handle, l.path = handle, locate(handle, landmark, path)
	return nil
}

// Container runtimes leave empty files where they once mounted the driver.
var errEmpty = absence("an empty file")

// openCompanions serves folders that the system's loader does not search. A
// companion that fails is reported by the library that needs it.
func (l *Library) openCompanions(dir string) {
	for _, pattern := range l.companions {
		for _, path := range glob(dir, pattern) {
			_, _ = open(path)
		}
	}
}

package devtest

import (
	"errors"
	"testing"
	"unsafe"

	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/internal/dl"
	"github.com/gouda-gpu/gouda/internal/test/testenv"
)

// EachWith is [Each] for a test that needs a vendor library on a GPU, which must then be a real one.
func EachWith(t *testing.T, library *dl.Library, f func(*testing.T, *cuda.Device)) {
	t.Helper()
	Each(t, func(t *testing.T, dev *cuda.Device) {
		if Simulated(dev) {
			t.Skip(library.Name, "needs a real GPU")
		}
		if dev.IsGPU() {
			Need(t, library)
		}
		f(t, dev)
	})
}

// Need ends the test, as [testenv.Missing] does, unless the library is installed.
func Need(t *testing.T, library *dl.Library) {
	t.Helper()
	if _, err := library.Load(); errors.Is(err, dl.ErrNotInstalled) {
		testenv.Missing(t, library.Name)
	}
}

// Uninstall makes the library seem missing until the test ends.
func Uninstall(t *testing.T, library *dl.Library) {
	t.Cleanup(library.Replace(missing{&dl.LoadError{Library: library}}))
}

type missing struct{ err error }

func (m missing) Load() (string, error)                         { return "", m.err }
func (m missing) Call(*dl.Proc, unsafe.Pointer) (uint64, error) { return 0, m.err }
